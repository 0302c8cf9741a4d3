"""The list of commands, which imports none of them."""

import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from mailfilter.cli.main import COMMANDS, mailfilter

LOADED = "import atexit, sys; atexit.register(lambda: print(*sys.modules, file=sys.stderr))"


def run(*arguments, **variables):
    program = f"{LOADED}; from mailfilter.cli.main import main; main()"
    command = [sys.executable, "-c", program, *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    return result.stdout, set(result.stderr.split())


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_with_examples(name):
    assert (
        f"mailfilter {name}" in CliRunner().invoke(mailfilter, [name, "-h"]).output.partition("Examples:")[2]
    )


def test_help_imports_no_command():
    output, modules = run("--help")
    assert all(name in output for name in COMMANDS)
    assert {name for name in modules if name.startswith("mailfilter.cli.")} == {"mailfilter.cli.main"}


def test_status_loads_no_heavy_library(owner):
    output, modules = run("status", "--config", owner.config)
    assert "not running" in output
    assert not modules & {"numpy", "imapclient", "keyring", "selectolax"}


@pytest.mark.parametrize(
    ("typed", "offered"), [("st", ["stop", "status"]), ("--v", ["--version"]), ("status --j", ["--json"])]
)
def test_a_shell_completes_commands_and_options(typed, offered):
    words = {"COMP_WORDS": f"mailfilter {typed}", "COMP_CWORD": str(len(typed.split()))}
    output, modules = run(_MAILFILTER_COMPLETE="bash_complete", **words)
    assert [line.removeprefix("plain,") for line in output.split()] == offered
    assert "numpy" not in modules
