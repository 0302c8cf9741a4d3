"""`setup` and what a mailbox has already: a language, folders of its own, and SaneBox's."""

import pytest

from mailfilter.app.setup.system_language import system_language
from mailfilter.cli import terminal as prompts
from mailfilter.cli.setup import questions
from mailfilter.config import Folders, load_settings
from mailfilter.language import Language
from tests.app.onboarding.test_setup import QUIET, flags_of
from tests.support.kinds import code, mailing, receipt
from tests.support.owner import SEEN
from tests.support.servers import Dovecot

GERMAN = Language("de")


@pytest.fixture
def set_up(cli, monkeypatch):
    """With answers, it runs as on a terminal. Returns the account, and what was printed."""

    def run(owner, *flags, answers=None):
        for module in (prompts, questions):
            monkeypatch.setattr(module, "on_terminal", lambda: answers is not None)
        typed = "\n".join([owner.password, *(answers or ()), ""])
        owner.config.unlink()
        arguments = [*flags_of(owner), "--user", owner.user, *QUIET, "--config", owner.config, *flags]
        output = cli("setup", *arguments, input=typed)
        return load_settings(owner.config).accounts[0], output

    return run


def create(owner, *names):
    for name in names:
        owner.imap.create_folder(name)


@pytest.mark.parametrize(
    ("environment", "expected"),
    [
        ({}, "en"),
        ({"LANG": "de_AT.UTF-8"}, "de"),
        ({"LANG": "de_DE", "LC_ALL": "C.UTF-8"}, "en"),
        ({"LANG": "de_DE", "LC_MESSAGES": "fr_BE@euro", "LC_ALL": ""}, "fr"),
        ({"LC_ALL": "de_DE", "LANGUAGE": "ca:es:en"}, "es"),
        ({"LANG": "xx_YY"}, "en"),
    ],
)
def test_the_language_of_the_locale(environment, expected):
    assert system_language(environment) == Language(expected)


def test_an_unknown_language_is_refused_with_the_known_ones(cli):
    assert "de (German)" in cli("setup", "--language", "klingon", exit_code=2)


def test_without_the_service_it_still_asks_and_enter_takes_the_locale(owner, set_up, monkeypatch):
    monkeypatch.setenv("LANG", "de_DE.UTF-8")
    account, output = set_up(owner, answers=["klingon", "", "", "", ""])
    names = {name.lower(): GERMAN.gettext(name) for name in ("Later", "Unsure", "Block", "Allow")}
    assert account.folders == Folders(**names, filing=(f"{GERMAN.gettext('Filed')}/*",))
    assert account.language == GERMAN and "no notes in that language" in output


def test_yes_asks_nothing_on_a_terminal(owner, set_up):
    account, _ = set_up(owner, "--yes", "--language", "Deutsch", answers=[])
    assert (account.language, account.folders) == (GERMAN, Folders())


def test_folder_names_beyond_ascii(owner, set_up, letters, monkeypatch):
    names = {"later": "Później", "filing": "Classé"}
    monkeypatch.setattr("mailfilter.cli.setup.folders.usual_name", lambda role, _: names.get(role, role))
    set_up(owner, answers=["pl", "y", "n", "y"])
    owner.run_once()
    news = owner.put(mailing(letters))
    owner.run_once()
    assert owner.where(news) == ["Później"] and "Classé" in owner.folders()
    assert "later: Później" in owner.config.read_text()


def test_english_folders_are_reused_but_a_full_one_blocks_nobody_unasked(owner, set_up, letters):
    create(owner, "later", "Unsure", "Block", "Allow", "Filed", "Filed/Bills")
    owner.put(letters.ham(), "Block")
    owner.put(letters.ham(), "Allow")
    account, _ = set_up(owner, answers=["de", "", "", "", "y", "", ""])
    block = account.folders.block
    assert block in (GERMAN.gettext("Block"), "mailfilter block") and block != "Block"
    expected = Folders(later="later", unsure="Unsure", block=block, allow="Allow", filing=("Filed/*",))
    assert account.folders == expected


def test_the_owners_folders_are_offered_for_filing(owner, set_up):
    create(owner, "Receipts", "Bücher", "Work", "Snoozed", "@SaneTomorrow", "Trash/Old")
    account, output = set_up(owner, answers=["", "n", "n", "n", "4", "1,2"])
    assert account.folders == Folders(filing=("Bücher", "Receipts"))
    assert "from 1 to 3" in output


def test_a_mistyped_filing_folder_saves_nothing(owner, cli, home):
    create(owner, "Receipts")
    output = cli("setup", *flags_of(owner), *QUIET, "--filing", "Reciepts", input=owner.password, exit_code=1)
    assert "--filing: the server has no folder called Reciepts. Did you mean Receipts?" in output
    assert not home.exists()


def test_a_script_carries_on_from_sanebox_only_by_asking(owner, set_up):
    create(owner, "@SaneLater", "@SaneBlackHole")
    assert set_up(owner, "--later")[0].folders == Folders(later="Later")
    assert set_up(owner, "--sanebox")[0].folders == Folders(later="@SaneLater", block="@SaneBlackHole")


@pytest.mark.parametrize("prefix", ["", "INBOX."])
def test_it_carries_on_from_sanebox(new_owner, set_up, letters, caplog, prefix):
    def letter(name):
        return letters.ham("personal", sender=f"{name.title()} <{name}@{name}.example>")

    later, news, hole = (f"{prefix}@Sane{name}" for name in ("Later", "News", "BlackHole"))
    with Dovecot(prefix=prefix) as server:
        owner = new_owner(server)
        create(owner, later, news, hole)
        for number in range(25):  # as one move of the owner's, so many would be a slip
            owner.put(letter(f"pest{number}"), hole, [SEEN], 3)
            owner.put(mailing(letters, f"news@paper{number}.example"), news, [], 3)
            owner.put(letter(f"friend{number}"), later if number % 2 else news, [SEEN], 3)
        owner.put(mailing(letters, "news@pushy.example"), hole, [], 3)
        for raw in (mailing(letters), receipt(letters), code(letters)):
            owner.put(raw, later, [], 3)
        account, output = set_up(owner, answers=["", "", "", "n"])
        assert account.folders == Folders(
            later=later, filing=(news,), block=hole, unsure="Unsure", allow="Allow"
        )
        assert "Turn SaneBox off" in output
        owner.run_once()
        expected = {
            later: [mailing(letters), receipt(letters)],
            news: [mailing(letters, "news@paper7.example")],
            f"{prefix}Junk": [letter("pest3"), mailing(letters, "news@pushy.example")],
            "INBOX": [letter("friend1"), letter("friend2"), letter("paper7"), code(letters)],
        }
        for messages in expected.values():
            for raw in messages:
                owner.put(raw)
        owner.run_once()
        for folder, messages in expected.items():
            assert [raw in owner.messages(folder) for raw in messages] == [True] * len(messages), folder
        assert "moved to" in caplog.text and "held back" not in caplog.text


def test_it_asks_for_a_sent_folder_that_it_cannot_find(new_owner, set_up):
    with Dovecot(special=("Junk",)) as server:
        owner = new_owner(server)
        create(owner, "Bills", "Bidalita")
        account, output = set_up(owner, "--no-later", "--no-folders", answers=["", "1 2", "1", "n", "1"])
        assert account.folders == Folders(sent="Bidalita", filing=("Bills",))
        assert "one number only" in output

        account, output = set_up(owner)
        assert (account.folders, "folders.sent" in output) == (Folders(), True)
