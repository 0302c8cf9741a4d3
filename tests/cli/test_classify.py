import gzip
import json
import os
import subprocess
import sys
import time

import pytest
from click.testing import CliRunner

from mailfilter.cli.main import mailfilter
from mailfilter.clues.keys import extract
from mailfilter.clues.tokens import tokenize
from mailfilter.config.load import load_settings
from mailfilter.domain.lesson import Evidence, Lesson
from mailfilter.mail.message import read_message
from mailfilter.model.file import SHIPPED_STARTER, save_model
from mailfilter.model.fit import fit
from mailfilter.store.state import MODEL_NAME, open_store
from tests.support.letters import Letters

SEPARATOR = b"From a@example.org Mon Mar  3 10:00:00 2025\n"
ACCOUNT = "  - {{name: {0}, host: imap.example.org, user: {0}@example.org, password: secret}}\n"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.delenv("MAILFILTER_CONFIG", raising=False)
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def contrary_model():
    """It takes spam for good mail and the reverse, which tells it from the starter."""
    letters = Letters(seed=2)
    mail = [(read_message(make()), make == letters.ham) for make in (letters.ham, letters.spam) * 60]
    return fit(
        [
            Lesson(
                extract(tokenize(m)),
                Evidence.JUNKED if is_spam else Evidence.RESCUED,
                m.envelope.sender,
                time.time(),
            )
            for m, is_spam in mail
        ]
    )


def classify(*arguments, stdin=None):
    return CliRunner().invoke(mailfilter, ["classify", *map(str, arguments)], stdin, catch_exceptions=False)


def rows(result):
    return [line.split("\t") for line in result.stdout.splitlines()]


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def configure(folder, *names):
    text = f"state_dir: {folder}/state\naccounts:\n" + "".join(map(ACCOUNT.format, names))
    path = write(folder / "config.yaml", text.encode())
    path.chmod(0o600)
    return path


def test_the_starter_needs_no_config(tmp_path, letters):
    write(tmp_path / "a.eml", letters.spam("lottery", subject="You have WON $2,500,000"))
    write(tmp_path / "b.eml", letters.ham("work", subject="Agenda"))
    result = classify("a.eml", "b.eml")
    assert result.exit_code == 0
    assert [(verdict, name, subject) for verdict, _, name, subject in rows(result)] == [
        ("spam", "a.eml", "You have WON $2,500,000"),
        ("ham", "b.eml", "Agenda"),
    ]


def test_every_source_gives_the_same_score_in_a_stable_order(tmp_path, letters):
    raw = letters.ham()
    for name in ("folder/b.eml", "folder/a/c.eml", "Maildir/new/2", "Maildir/cur/1:2,S", "Maildir/tmp/3"):
        write(tmp_path / name, raw)
    write(tmp_path / "mbox", (SEPARATOR + raw.replace(b"\r", b"") + b"\n") * 2)
    found = rows(classify("mbox", "-", "folder", "Maildir", stdin=raw))
    names = ["mbox:1", "mbox:2", "-", "folder/a/c.eml", "folder/b.eml", "Maildir/cur/1:2,S", "Maildir/new/2"]
    assert [row[2] for row in found] == names
    assert len({row[1] for row in found}) == 1


def test_standard_input_is_the_default(letters):
    assert [row[2] for row in rows(classify(stdin=(SEPARATOR + letters.ham()) * 2))] == ["-:1", "-:2"]


@pytest.mark.parametrize("arguments", [[""], ["--model", "m.joblib", "--account", "home"]])
def test_misuse_is_refused(arguments):
    assert classify(*arguments).exit_code == 2


def test_texts():
    prize, lunch = rows(
        classify("--text", "WINNER! Claim your free cash prize now", "--text", "See you at lunch")
    )
    assert float(prize[1]) > 0 > float(lunch[1])
    assert lunch[2:] == ["--text", "See you at lunch"]


def test_a_terminal_also_shows_the_category():
    screen, terminal = os.openpty()
    with os.fdopen(screen, "rb", buffering=0) as shown, os.fdopen(terminal, "wb") as output:
        command = [sys.executable, "-m", "mailfilter", "classify", "--text", "See you at lunch"]
        subprocess.run(command, stdout=output, check=True)
        category = json.loads(classify("--json", *command[-2:]).stdout)["category"]
        assert shown.readline().decode().endswith(f"\tSee you at lunch\t{category}\r\n")


def test_names_and_subjects_cannot_act_on_a_terminal(tmp_path):
    name = os.fsdecode(b"a\x1b[2J\n\t\xff.eml")
    write(
        tmp_path / "in" / name,
        b"From: a@b.example\nSubject: =?utf-8?q?x=1B]0;y=07=0Aspam=09=E2=80=AE?=\n\nhi",
    )
    assert [row[2:] for row in rows(classify("in"))] == [["in/a?[2J ?.eml", "x?]0;y? spam"]]
    line = classify("--json", "in").stdout.removesuffix("\n")
    assert line.isprintable()
    found = json.loads(line)
    assert list(found) == ["name", "verdict", "score", "sender", "subject", "category"]
    assert (found["name"], found["sender"]) == (f"in/{name}", "a@b.example")


def test_what_cannot_be_read_does_not_stop_the_rest(tmp_path, letters):
    write(tmp_path / "good.eml", letters.ham())
    (tmp_path / "empty").mkdir()
    result = classify("missing.eml", "empty", "good.eml")
    assert (result.exit_code, [row[2] for row in rows(result)]) == (1, ["good.eml"])
    assert result.stderr == "missing.eml: No such file or directory.\nempty: No messages in it.\n"


def test_a_fault_in_one_message_is_reported_without_its_text(tmp_path, monkeypatch):
    def fragile(message):
        if message.text == "private":
            raise ValueError(message.text)
        return {message.text}

    monkeypatch.setattr("mailfilter.clues.tokens.wording_runs", fragile)
    result = classify(write(tmp_path / "a", b"To: a\n\nprivate").name, write(tmp_path / "b", b"\nfine").name)
    assert (result.exit_code, len(rows(result))) == (1, 1)
    assert result.stderr == "a: Cannot be read as mail (ValueError).\n"


def test_a_model_file(tmp_path, letters, contrary_model):
    save_model(tmp_path / "own.joblib", contrary_model)
    assert rows(classify("--model", "own.joblib", stdin=letters.spam("lottery")))[0][0] == "ham"
    result = classify("--model", write(tmp_path / "damaged.joblib", b"x"), stdin=b"")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "damaged" in result.stderr


def test_an_account_uses_its_own_model_or_else_the_starter(tmp_path, letters, contrary_model):
    config = configure(tmp_path / "config" / "mailfilter", "home", "work")
    settings = load_settings(config)
    folder = settings.account_dir(settings.accounts[0])
    folder.mkdir(parents=True)
    save_model(folder / MODEL_NAME, contrary_model)
    spam = letters.spam("lottery")
    assert float(rows(classify("--account", "home", stdin=spam))[0][1]) < 0
    assert float(rows(classify("--config", config, "--account", "work", stdin=spam))[0][1]) > 0
    assert "--account: home, work" in classify(stdin=spam).stderr
    configure(config.parent, "home")
    assert float(rows(classify(stdin=spam))[0][1]) < 0


def test_bulk_work_keeps_the_order_and_the_scores(tmp_path, letters):
    mail = [letters.write(subject=f"Number {n}", body="free prize " * (n % 2)) for n in range(450)]
    write(tmp_path / "mbox", b"".join(SEPARATOR + raw for raw in mail))
    output = subprocess.check_output([sys.executable, "-m", "mailfilter", "classify", "mbox"], text=True)
    found = [line.split("\t") for line in output.splitlines()]
    assert [row[3] for row in found] == [f"Number {n}" for n in range(450)]
    assert found[-1][:2] == rows(classify(stdin=mail[-1]))[0][:2]


def test_a_compressed_file_is_named_and_the_rest_is_scored(tmp_path, letters):
    write(tmp_path / "mail" / "a.mbox.gz", gzip.compress(letters.ham()))
    write(tmp_path / "mail" / "b.eml", letters.ham())
    result = classify(tmp_path / "mail")
    assert (result.exit_code, len(rows(result))) == (1, 1)
    assert "a.mbox.gz: It is compressed" in result.stderr


@pytest.mark.parametrize("count", [1, 450], ids=["alone", "in workers"])
def test_an_accounts_rules_apply_but_not_to_a_model_file(tmp_path, letters, count):
    config = configure(tmp_path / "config" / "mailfilter", "home")
    config.write_text(config.read_text() + "block: [pest@example.org]\n")
    with open_store(load_settings(config).account_dir(load_settings(config).accounts[0])):
        pass
    for number in range(count):
        write(tmp_path / "mail" / str(number), letters.write("pest@example.org"))
    assert {row[0] for row in rows(classify(tmp_path / "mail"))} == {"spam"}
    assert "spam" not in {row[0] for row in rows(classify("--model", SHIPPED_STARTER, tmp_path / "mail"))}
