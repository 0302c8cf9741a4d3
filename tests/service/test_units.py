"""The units in systemd/, and the one that `service install` writes."""

import re
import shutil
import subprocess
from pathlib import Path

import pytest

from mailfilter.app.background.managers import Systemd

UNITS = Path(__file__).parents[2] / "systemd"
needs_systemd = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")


def analyze(tmp_path, *arguments, **env):
    env |= {"XDG_RUNTIME_DIR": str(tmp_path), "HOME": str(tmp_path)}
    command = [shutil.which("systemd-analyze"), *arguments]
    return subprocess.run(command, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


@needs_systemd
@pytest.mark.parametrize(
    ("scope", "name"), [("--user", "mailfilter.service"), ("--system", "mailfilter@.service")]
)
def test_units_verify(tmp_path, scope, name):
    result = analyze(tmp_path, scope, "verify", UNITS / name)
    assert result.returncode == 0
    assert "mailfilter" not in result.stdout


@needs_systemd
def test_the_system_unit_is_hardened(tmp_path):
    report = analyze(tmp_path, "security", "--offline=true", UNITS / "mailfilter@.service").stdout
    assert float(re.search(r"Overall exposure level for \S+ ([\d.]+)", report)[1]) <= 2.0


def test_the_user_unit_is_the_one_that_install_writes():
    written = Systemd().render(["/usr/bin/env", "mailfilter", "run"], {}).splitlines()
    packaged = (UNITS / "mailfilter.service").read_text().splitlines()
    assert written == [line for line in packaged if not line.startswith("Environment=PATH=")]


@needs_systemd
@pytest.mark.parametrize("name", ["plain", "my tools", "100%h é", "o'brien", 'a"b\\c', "$HOME", "two\nlines"])
def test_systemd_reads_odd_paths_back(tmp_path, name):
    program = tmp_path / name / "mailfilter"
    program.parent.mkdir()
    program.touch(0o755)
    unit = tmp_path / "mailfilter.service"
    unit.write_text(Systemd().render([str(program), "run"], {"XDG_STATE_HOME": str(program.parent)}))
    result = analyze(tmp_path, "--user", "verify", unit, SYSTEMD_LOG_LEVEL="debug")
    assert result.returncode == 0
    assert f"Environment: XDG_STATE_HOME={program.parent}\n" in result.stdout
    # It is printed as a shell would need it, and before $$ is expanded to $.
    shown = next(line for line in re.findall("Command Line: (.*)", result.stdout) if line.endswith(" run"))
    read_back = re.sub(r"\\(.)", lambda found: "\n" if found[1] == "n" else found[1], shown)
    assert str(program).replace("$", "$$") in read_back
