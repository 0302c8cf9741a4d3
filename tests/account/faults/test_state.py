"""The state folder: damage, a newer release's files, a second daemon, and who may read it."""

import os
import resource
import sqlite3
import stat
import time
from contextlib import closing
from pathlib import Path

import pytest

from mailfilter.store.state import open_store
from tests.support.disasters import sigkill, strike
from tests.support.servers import wait_for


@pytest.fixture
def taught(proxied):
    owner = proxied()
    owner.file_history(ham=100, spam=50)
    owner.run_once()
    return owner


@pytest.mark.parametrize(
    "damage",
    [Path.unlink, lambda path: path.write_bytes(path.read_bytes()[:200]), lambda path: path.chmod(0o666)],
    ids=["lost", "cut short", "world-writable"],
)
def test_the_model_is_rebuilt_from_the_lessons(taught, letters, damage):
    damage(taught.state_file("model.joblib"))
    spam = taught.put(letters.spam("lottery"))
    assert "rebuilding" in taught.run_once().output
    assert (taught.lessons(), taught.where(spam)) == ((50, 100), ["Junk"])
    assert stat.S_IMODE(taught.state_file("model.joblib").stat().st_mode) == 0o600


def test_the_daemon_outlives_a_full_disk_and_moves_nothing_unrecorded(owner, proxy, letters):
    daemon = owner.start_daemon()
    wait_for(proxy.is_idling)
    roomy = resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, (0, resource.RLIM_INFINITY))
    connections, spam = len(proxy.links), owner.put(letters.blocked())
    wait_for(lambda: len(proxy.links) > connections)  # it has failed, and starts over
    assert owner.where(spam) == ["INBOX"]

    resource.prlimit(daemon.pid, resource.RLIMIT_FSIZE, roomy)
    owner.wait_until_in(spam, "Junk")
    assert (daemon.stop(), owner.corrections()) == (0, (0, 0))


def test_a_kill_between_a_lesson_and_its_model(taught):
    model = taught.state_file("model.joblib")
    before = model.read_bytes()
    taught.move(taught.messages("INBOX")[0], "INBOX", "Junk")
    number = 0
    while taught.corrections() == (0, 0):
        assert strike(taught, sigkill, "after commit", number).step
        number += 1
    assert model.read_bytes() == before
    taught.run_once()
    assert model.read_bytes() != before


def test_a_world_writable_starter_is_refused(taught, tmp_path):
    starter = tmp_path / "starter.joblib"
    starter.write_bytes(taught.state_file("model.joblib").read_bytes())
    starter.chmod(0o666)
    taught.configure(starter=str(starter))
    result = taught.run_once(exit_code=None)
    assert result.exit_code
    assert "chmod" in result.output


def overwrite(path, offset):
    content = path.read_bytes()
    path.write_bytes(content[:offset] + b"\xa5" * (len(content) - offset))


def make_newer(path):
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 999")


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda path: overwrite(path, 0), ["damaged", "backup"]),
        (lambda path: overwrite(path, 8192), ["damaged", "backup"]),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), ["damaged", "backup"]),
        (make_newer, ["newer", "upgrade"]),
    ],
    ids=["header", "tables", "cut short", "newer"],
)
def test_an_unusable_database_is_refused_and_left_as_it_is(owner, letters, damage, words):
    owner.move(owner.keep(), "INBOX", "Junk")
    owner.run_once()
    database = owner.state_file("state.db")
    damage(database)
    content, spam = database.read_bytes(), owner.put(letters.blocked())

    result = owner.run_once(exit_code=None)

    assert result.exit_code
    assert [word for word in ["state.db", *words] if word not in result.output.lower()] == []
    assert (database.read_bytes(), owner.where(spam)) == (content, ["INBOX"])


def test_a_second_daemon_is_refused_until_the_first_is_dead(owner, proxy, letters):
    first = owner.start_daemon()
    wait_for(proxy.is_idling)
    connections = len(proxy.links)
    second = owner.run_once(exit_code=None)
    assert second.exit_code
    assert str(first.pid) in second.output
    assert len(proxy.links) == connections

    first.kill()
    owner.junk()


def test_the_state_is_private_and_holds_no_secret_and_no_body(taught, letters):
    missed = taught.keep(letters.ham(body="The safe opens with xylophonequartz."))
    taught.move(missed, "INBOX", "Junk")
    taught.run_once()
    paths = [taught.state_dir, *taught.state_dir.rglob("*")]
    assert {"state.db", "model.joblib"} <= {path.name for path in paths}
    assert [path for path in paths if stat.S_IMODE(path.stat().st_mode) & 0o077] == []
    content = b"".join(path.read_bytes() for path in paths if path.is_file())
    assert b"xylophonequartz" not in content
    assert taught.password.encode() not in content


def test_an_emptied_database_is_not_taken_for_a_new_one(taught):
    taught.state_file("state.db").write_bytes(b"")
    assert "is damaged" in taught.run_once(exit_code=1).output
    assert taught.state_file("state.db").read_bytes() == b""
    taught.state_file("state.db").unlink()
    taught.run_once()
    assert taught.lessons() == (50, 100)


def test_a_kill_while_the_seal_is_renewed_is_no_restore(tmp_path, monkeypatch):
    def touch_and_die(path, _mode):
        time.sleep(0.02)  # change times are coarse
        os.utime(path)
        raise SystemExit

    with open_store(tmp_path / "account") as store:
        store.renew_seal()
        monkeypatch.setattr(Path, "touch", touch_and_die)
        with pytest.raises(SystemExit):
            store.renew_seal()
    monkeypatch.undo()
    with open_store(tmp_path / "account") as store:
        assert not store.may_be_restored()
