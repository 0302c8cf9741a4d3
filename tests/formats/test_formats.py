"""What releases stored. Each folder was written by the one that brought its format, and never changes."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from mailfilter.account.history.records import rebuild_meanings
from mailfilter.account.meaning.message import meaning_of
from mailfilter.config.load import parse_settings
from mailfilter.mail.envelope import read_envelope
from mailfilter.model.file import load_model
from mailfilter.model.fit import fit
from mailfilter.store.memos import ModelInForce, Traffic, Upkeep
from mailfilter.store.shared_lists import read_shared_lists
from mailfilter.store.state import open_store

CONFIG = "state_dir: state\naccounts: [{host: 127.0.0.1, user: owner@example.org, password: secret}]"


@pytest.fixture
def unpack(tmp_path):
    """unpack(format) gives the account's folder, and the identity of the message that was rescued."""

    def unpacked(number):
        shutil.copytree(Path(__file__).with_name(str(number)), tmp_path, dirs_exist_ok=True)
        settings = parse_settings(CONFIG, tmp_path / "config.yaml")
        folder = settings.account_dir(settings.accounts[0])
        (folder / "model.joblib").chmod(0o600)
        return folder, read_envelope((tmp_path / "rescued.eml").read_bytes()).identity

    return unpacked


@pytest.mark.parametrize(
    ("number", "spam", "ham"), [(1, 9, 15), (2, 10, 17), (3, 9, 16), (4, 9, 17), (5, 9, 17)]
)
def test_the_state_opens_with_all_its_lessons_and_decisions(unpack, number, spam, ham):
    folder, rescued = unpack(number)
    with open_store(folder) as store:
        assert store.lessons.counts() == {"spam": spam, "ham": ham}
        assert store.lessons.corrections() == {"spam": 1, "ham": 1}
        assert store.journal.decision(rescued).verdict == "spam"
        assert store.memos.get(ModelInForce).levels["spam_count"] == spam
        assert fit(list(store.lessons.all().values())).calibration.calibrated


@pytest.mark.parametrize("number", [1, 2, 3, 4, 5])
def test_the_migrated_records_mean_what_was_stored(unpack, number):
    with open_store(unpack(number)[0]) as store:
        stored = store.db.rows("SELECT identity, evidence, label, is_correction, is_blocking FROM messages")
        for identity, *conclusions in stored:
            it = meaning_of(store.messages.records([identity])[identity])
            assert [it.evidence, it.label, it.is_correction, it.is_blocking] == conclusions


def shape_of(store):
    tables = store.db.column("SELECT name FROM sqlite_master WHERE type = 'table'")
    columns = {(table, *row[1:]) for table in tables for row in store.db.rows(f"PRAGMA table_info({table})")}
    others = store.db.column("SELECT sql FROM sqlite_master WHERE type != 'table' AND sql IS NOT NULL")
    return columns, {" ".join(sql.split()) for sql in others}


@pytest.mark.parametrize("number", [1, 2, 3, 4, 5])
def test_a_migrated_database_has_the_shape_of_a_new_one(unpack, number):
    folder, _ = unpack(number)
    with open_store(folder) as migrated, open_store(folder, "empty") as new:
        assert shape_of(migrated) == shape_of(new)


@pytest.mark.parametrize("number", [1, 2, 3])
def test_working_out_the_meanings_anew_loses_no_lesson(unpack, number):
    with open_store(unpack(number)[0]) as store:
        assert store.memos.get(Upkeep).has_stale_meanings
        before = store.lessons.all(), store.corrections.since(0)
        rebuild_meanings(store)
        assert (store.lessons.all(), store.corrections.since(0)) == before


def test_the_fourth_format_keeps_its_placings_sweeps_and_shared_lists(unpack):
    folder, _ = unpack(4)
    with open_store(folder) as store:
        assert [one.folder for one in store.corrections.since(0) if one.folder] == ["Receipts"]
        assert sum(bool(one.sweep) for one in store.journal.moved(0)) == 1
        assert store.sent.was_answered_briefly("pest@far.example")
    assert read_shared_lists(folder.parent) == {"shop.example": "allow"}


def test_the_fifth_format_keeps_what_a_carer_has_junked(unpack):
    folder, _ = unpack(5)
    [carers_folder] = folder.parent.glob("carer@*")
    with open_store(carers_folder) as carers, open_store(folder) as wards:
        [note] = carers.scam_notes.junked()
        [scam] = wards.scams.told_in(note)
        assert (wards.scams.heeded(0), wards.scams.junked_for(note)) == ({note}, [scam])
        assert wards.journal.find(scam)[0].is_correction


def test_the_model_file_gives_the_same_score(unpack):
    folder, rescued = unpack(1)
    with open_store(folder) as store:
        features = store.lessons.all()[rescued].features
    assert load_model(folder / "model.joblib").decide(features).score == pytest.approx(-1.8132, abs=1e-3)


def test_the_first_formats_notes_become_records_and_its_subjects_lose_their_codes(unpack):
    folder, rescued = unpack(1)
    notes = {"new_names": {"Junk": "Bin", "Lists": "Groups"}, "renamed_junk": ["Bin"]}
    with closing(sqlite3.connect(folder / "state.db")) as database, database:
        database.executemany(
            "INSERT INTO notes VALUES (?, ?)", [(k, json.dumps(v)) for k, v in notes.items()]
        )
        database.execute("UPDATE messages SET subject = 'Use 481516' WHERE identity = ?", [rescued])
    with open_store(folder) as store:
        assert store.folders.renames() == {"Junk": ("Bin", True), "Lists": ("Groups", False)}
        assert (store.memos.get(Upkeep).has_baseline, store.memos.get(Traffic).size) == (True, 41424)
        assert store.journal.find(rescued)[0].subject == "Use ######"
    assert b"481516" not in (folder / "state.db").read_bytes()


def test_the_second_format_keeps_its_lists_holds_and_returns(unpack):
    with open_store(unpack(2)[0]) as store:
        assert store.lists.entries() == {"shop.example": "allow"}
        assert [blocker.address for blocker in store.placings.in_folder("block")] == ["news@club.example"]
        assert len(store.messages.doubted_in("Phishing")) == 2
        assert store.tallies.tally(0, 2**33).returned == 1


def test_the_third_format_keeps_its_blocks_allowances_and_categories(unpack):
    folder, rescued = unpack(3)
    with open_store(folder) as store:
        assert [one.address for one in store.placings.in_folder("block")] == ["news@club.example"]
        assert [one.address for one in store.placings.in_folder("allow")] == ["ann@client.example"]
        decision = load_model(folder / "model.joblib").decide(store.lessons.all()[rescued].features)
        assert decision.category is store.journal.decision(rescued).category


def test_the_first_format_learns_whom_the_owners_messages_went_to(unpack):
    folder, _ = unpack(1)
    rows = [("own_message", "<1@example.org>", 5), ("recipient", "ann@far.example", 5)]
    with closing(sqlite3.connect(folder / "state.db")) as database, database:
        database.executemany("INSERT INTO sent VALUES (?, ?, ?)", rows)
    with open_store(folder) as store:
        assert store.sent.answered(["<1@example.org>"]) == (5, False, ("ann@far.example",))
