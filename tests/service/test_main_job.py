"""One day of an owner, through every library. CI also runs it at the floors and on the newest Python."""

import itertools
import json
import subprocess

from click.testing import CliRunner

from mailfilter.cli.main import COMMANDS, mailfilter
from tests.support.owner import MAILFILTER
from tests.support.servers import wait_for


def run(*arguments):
    result = subprocess.run([*MAILFILTER, *map(str, arguments)], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


def test_the_daemon_sorts_and_learns_and_the_commands_show_it(owner, letters):
    owner.configure(starter="shipped", poll_seconds=0.5)
    owner.file_history()
    owner.run_once()
    daemon = owner.start_daemon()
    good, spams = owner.put(letters.ham()), [owner.put(letters.spam()) for _ in range(2)]
    for spam in spams:
        owner.wait_until_in(spam, "Junk", 60)
    owner.move(spams[0], "Junk", "INBOX")
    wait_for(lambda: owner.corrections() == (0, 1), 60)
    assert owner.user in owner.cli("status", "--check").output
    assert daemon.stop() == 0
    assert "Junk" in owner.cli("history").output
    owner.cli("check")
    owner.cli("undo", "--since", "1d")
    assert [owner.where(raw) for raw in (good, *spams)] == [["INBOX"]] * 3


def test_a_starter_is_trained_and_classifies(tmp_path):
    table, model, message = tmp_path / "table.csv", tmp_path / "model.joblib", tmp_path / "message.eml"
    words = ["".join(letters) for letters in itertools.permutations("abcde")][:30]
    rows = (f"ham,Café {word}? Bring the minutes\nspam,Win {word} prizes and claim cash\n" for word in words)
    table.write_bytes("".join(rows).encode("cp1252"))
    message.write_bytes(b"Subject: Win\nContent-Type: text/html\n\n<p>Win prizes and claim cash")
    assert "30 spam" in run("train", table, "--output", model)
    assert json.loads(run("classify", "--json", "--model", model, message))["score"] > 0
    assert run("evaluate", table)


def test_every_command_has_help():
    assert all(name in run("--help") for name in ("setup", "status"))
    for name in COMMANDS:
        assert "Examples:" in CliRunner().invoke(mailfilter, [name, "--help"], catch_exceptions=False).output
