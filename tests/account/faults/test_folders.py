"""Folders by any name, and folders that change under us."""

import pytest

from tests.support.owner import SEEN
from tests.support.providers import Server, rewritten
from tests.support.servers import Dovecot, wait_for


def assert_is_junk_folder(owner, name):
    owner.move(owner.junk(name), name, "INBOX")
    owner.run_once()
    assert owner.corrections() == (0, 1)


@pytest.mark.parametrize("name", ["Spam", "junk", "Spam Email", "Junk E-mail", "Indésirables", "Спам"])
def test_junk_is_found_by_its_name(proxied, bare_dovecot, name):
    owner = proxied(server=bare_dovecot)
    owner.imap.create_folder(name)
    assert_is_junk_folder(owner, name)
    assert owner.proxy.sent("CREATE") == []


@pytest.mark.parametrize("name", ["A&B", "2024", "[Old] mail", "100% *", 'say "no" \\ twice', "NIL"])
def test_an_awkward_name_works_for_junk_and_for_a_rescue(proxied, bare_dovecot, name):
    owner = proxied(server=bare_dovecot)
    for folder in (name, f"{name}{name}"):
        owner.imap.create_folder(folder)
    owner.configure(account={"folders": {"junk": name}})
    owner.put(owner.letters.ham(), f"{name}{name}")
    owner.move(owner.junk(name), name, f"{name}{name}")
    owner.run_once()
    assert owner.corrections() == (0, 1)


@pytest.mark.parametrize("flag", ["Junk", "junk"])
def test_the_flag_outranks_the_name(proxied, bare_dovecot, flag):
    provider = Server()
    provider.folders = {flag: "Unwanted"}
    owner = proxied(provider, server=bare_dovecot)
    provider.furnish(owner)
    owner.imap.create_folder("Junk")
    assert_is_junk_folder(owner, "Unwanted")


def test_trash_is_found_by_its_name(proxied, bare_dovecot):
    owner = proxied(server=bare_dovecot)
    owner.imap.create_folder("Corbeille")
    owner.move(owner.junk(), "Junk", "Corbeille")
    owner.run_once()
    assert owner.corrections() == (0, 0)


def test_junk_is_created_and_subscribed_when_there_is_none(proxied, bare_dovecot):
    owner = proxied(server=bare_dovecot)
    assert_is_junk_folder(owner, "Junk")
    assert "Junk" in [name for _, _, name in owner.imap.list_sub_folders()]


def test_a_server_that_keeps_all_folders_under_the_inbox(proxied):
    with Dovecot(special=(), prefix="INBOX.") as server:
        assert_is_junk_folder(proxied(server=server), "INBOX.Junk")

        owner = proxied(server=server)
        for name in ("INBOX.Spam", "INBOX.Spam.Old", "INBOX.Trash"):
            owner.imap.create_folder(name)
        for target in ("INBOX.Spam.Old", "INBOX.Trash"):
            owner.move(owner.junk("INBOX.Spam"), "INBOX.Spam", target)
        assert_is_junk_folder(owner, "INBOX.Spam")


@pytest.mark.parametrize("folders", [["INBOX"], ["Junk"], ["INBOX", "Junk", "Archive"]], ids=" ".join)
def test_a_new_uidvalidity_keeps_the_lessons_and_causes_no_lesson_and_no_move(owner, letters, folders):
    first, missed, kept = owner.keep(), owner.keep(), owner.keep(letters.ham(sender="a@later.example"))
    rescued, caught = owner.junk(), owner.junk()
    owner.move(missed, "INBOX", "Junk")
    owner.move(rescued, "Junk", "INBOX")
    owner.delete(first, "INBOX")
    owner.run_once()
    tally = owner.tally()

    owner.renumber(*folders)
    owner.configure(block=[*owner.settings["block"], "later.example"])
    owner.run_once()
    assert owner.tally() == tally
    assert (set(owner.messages("INBOX")), set(owner.messages("Junk"))) == ({kept, rescued}, {missed, caught})

    owner.move(caught, "Junk", "INBOX")
    owner.junk()
    assert owner.corrections() == (1, 2)


def test_a_new_uidvalidity_in_the_middle_of_a_pass(owner, proxy, letters):
    gone = owner.keep()
    spam, good = owner.put(letters.blocked()), owner.put(letters.ham())
    owner.delete(gone, "INBOX")
    # The good message gets the UID that the spam had when it was scored.
    proxy.before("SELECT", lambda: owner.renumber("INBOX"), folder="INBOX")
    owner.run_once(exit_code=None)
    owner.run_once()
    assert (owner.where(good), len(owner.where(spam)), owner.corrections()) == (["INBOX"], 1, (0, 0))


def test_a_renamed_junk_is_found_again_by_its_flag(at_provider):
    provider = Server()
    owner = at_provider(provider)
    caught = owner.junk()
    owner.imap.select_folder("INBOX")
    owner.imap.rename_folder("Junk", "Unwanted")
    provider.folders = provider.folders | {"Junk": "Unwanted"}
    assert_is_junk_folder(owner, "Unwanted")
    assert owner.where(caught) == ["Unwanted"]


def test_renaming_junk_to_an_ordinary_name_rescues_nothing(proxied, bare_dovecot):
    owner = proxied(server=bare_dovecot)
    caught = owner.junk()
    owner.imap.select_folder("INBOX")
    owner.imap.rename_folder("Junk", "Kept for the record")
    owner.configure(settle_hours=0)
    new = owner.put(owner.letters.blocked())
    owner.run_once()
    owner.run_once()
    assert owner.where(new) in (["Junk"], ["Kept for the record"])
    assert (owner.where(caught), owner.lessons()[1]) == (["Kept for the record"], 0)


def test_a_deleted_junk_is_made_again_by_the_running_daemon(proxied, bare_dovecot, letters):
    owner = proxied(server=bare_dovecot)
    owner.junk()
    daemon = owner.start_daemon()
    wait_for(owner.proxy.is_idling)
    owner.imap.select_folder("INBOX")
    owner.imap.delete_folder("Junk")
    spam = owner.put(letters.blocked())
    wait_for(lambda: owner.where(spam) == ["Junk"])
    assert (daemon.stop(), owner.corrections()) == (0, (0, 0))


@pytest.mark.parametrize("command", ["UID MOVE", "UID (FETCH|SEARCH)"])
def test_junk_is_deleted_while_we_use_it(proxied, bare_dovecot, letters, command):
    owner = proxied(server=bare_dovecot)
    owner.junk()
    owner.put(letters.spam(), "Junk")
    owner.imap.select_folder("INBOX")
    spam = owner.put(letters.blocked())
    folder = "INBOX" if command == "UID MOVE" else "Junk"
    owner.proxy.before(command, lambda: owner.imap.delete_folder("Junk"), folder=folder)
    owner.run_once(exit_code=None)
    owner.run_once()
    assert (owner.where(spam), owner.corrections()) == (["Junk"], (0, 0))


@pytest.mark.parametrize(
    ("command", "folder"), [("LIST", None), ("EXAMINE|SELECT", "Junk"), ("UID (FETCH|SEARCH)", "Junk")]
)
def test_a_failed_listing_is_not_an_empty_folder(owner, proxy, letters, command, folder):
    copied = owner.junk()
    owner.imap.copy([owner.select(copied, "Junk").uid], "INBOX")
    owner.put(letters.spam(), "Junk")
    refusal = proxy.refuse(command, "NO [UNAVAILABLE] Try again later", folder=folder, times=None)
    owner.run_once(exit_code=None)
    assert (owner.corrections(), proxy.sent("CREATE")) == ((0, 0), [])
    proxy.rules.remove(refusal)
    owner.run_once()
    assert (owner.corrections(), owner.where(copied)) == ((0, 0), ["INBOX", "Junk"])


def test_a_folder_that_cannot_be_opened_does_not_stop_sorting(owner, proxy, letters):
    owner.imap.create_folder("Locked")
    owner.put(letters.ham(), "Locked", [SEEN])
    proxy.refuse('(STATUS|EXAMINE|SELECT) "?Locked', "NO [NOPERM] Permission denied", times=None)
    owner.junk()


def test_an_inbox_listed_in_another_case(proxied):
    owner = proxied(lambda command, forward: rewritten(forward(command), rb'(?<= )"?INBOX"?', b"Inbox"))
    assert_is_junk_folder(owner, "Junk")


@pytest.mark.parametrize("folders", [{"junk": "Trash"}, {"watch": ["Archive"]}, {"train_spam": "sent"}])
def test_a_folder_of_good_mail_is_refused_as_a_place_for_suspects(owner, letters, folders):
    owner.configure(account={"folders": folders})
    spam = owner.put(letters.blocked())
    assert "Name another folder" in owner.run_once(exit_code=1).output
    assert owner.where(spam) == ["INBOX"]


def test_the_config_follows_a_rename_and_outlives_a_deletion(owner, letters):
    owner.imap.create_folder("Lists")
    owner.configure(account={"folders": {"watch": ["lists"]}})
    owner.run_once()
    for old, new in (("Lists", "Groups"), ("Groups", "Clubs")):
        owner.imap.select_folder("INBOX")
        owner.imap.rename_folder(old, new)
        spam = owner.put(letters.blocked(), new)
        owner.run_once()
        assert (owner.where(spam), owner.status()["problem"]) == (["Junk"], None)

    owner.imap.select_folder("INBOX")
    owner.imap.delete_folder("Clubs")
    owner.junk()
    assert "no folder called lists" in owner.status()["problem"]
