"""Later and the filing folders."""

import time
from dataclasses import replace

import pytest

from mailfilter.account.judge.judge import Judge
from tests.support.kinds import NEWS, SHOP, code, mailing, notice, receipt, reset
from tests.support.letters import BLOCKED, message_id
from tests.support.owner import ANSWERED, FLAGGED, SEEN, STYLES

FOLDERS = {"later": "Later", "filing": ["Receipts"]}


def set_up(owner, **account):
    owner.imap.create_folder("Receipts")
    owner.configure(account={"folders": FOLDERS} | account)
    return owner


@pytest.fixture
def newcomer(new_owner, dovecot):
    return set_up(new_owner(dovecot, block=[BLOCKED], settle_hours=0))


@pytest.fixture
def owner(newcomer):
    newcomer.run_once()
    return newcomer


def lands(owner, *messages):
    for raw in messages:
        owner.put(raw)
    owner.run_once()
    return [" and ".join(name for name in owner.where(raw) if "All Mail" not in name) for raw in messages]


def test_only_mailings_go_by_themselves(owner, letters):
    owner.configure(account={"mark_read": True})
    offer = {"List-Unsubscribe": "<https://bookshop.example/u>"}
    news, answer = mailing(letters), mailing(letters, headers={"In-Reply-To": message_id(owner.send(SHOP))})
    others = receipt(letters, headers=offer), code(letters), letters.ham("personal", headers=offer), answer
    assert lands(owner, news, *others) == ["Later"] + ["INBOX"] * 4
    assert lands(owner, mailing(letters, f"news@{BLOCKED}")) == ["Junk"]
    assert owner.stored("Later")[0].flags == set()
    assert [one["category"] for one in owner.history() if one["moved_to"] == "Later"] == ["mailing"]
    assert owner.status()["moved"] == 1


def test_without_the_keys_nothing_changes(new_owner, dovecot, letters):
    owner = new_owner(dovecot)
    owner.imap.create_folder("Later")
    owner.put(mailing(letters), "Later")
    assert lands(owner, mailing(letters)) == ["INBOX"]


@pytest.mark.parametrize("style", STYLES)
def test_the_latest_move_says_where_the_next_goes_and_teaches_nothing(owner, letters, style):
    first, second, other = mailing(letters), mailing(letters), mailing(letters, "news@other.example")
    lands(owner, first)
    owner.move(first, "Later", "INBOX", style)
    assert lands(owner, second, other) == ["INBOX", "Later"]
    owner.move(second, "INBOX", "Later", style)
    assert lands(owner, mailing(letters), receipt(letters, sender=NEWS)) == ["Later", "INBOX"]
    owner.flag(other, SEEN, folder="Later")
    owner.run_once()
    assert owner.lessons() == (0, 0)


def test_archiving_and_deleting_change_no_routing(owner, letters):
    lands(owner, archived := mailing(letters), deleted := mailing(letters))
    owner.move(archived, "Later", "Archive")
    owner.move(deleted, "Later", "Trash")
    assert lands(owner, mailing(letters)) == ["Later"]


def test_moves_between_later_and_junk_are_corrections(owner, letters):
    lands(owner, junked := mailing(letters))
    rescued = owner.put(mailing(letters, "news@other.example", subject="Spring"), "Junk")
    owner.run_once()
    owner.move(junked, "Later", "Junk")
    owner.move(rescued, "Junk", "Later")
    owner.run_once()
    assert owner.corrections() == (1, 1)


@pytest.mark.parametrize("flag", [FLAGGED, ANSWERED])
def test_a_valued_senders_mailings_stay_until_one_is_moved_in(owner, letters, flag):
    lands(owner, first := mailing(letters))
    owner.flag(first, flag, folder="Later")
    second = mailing(letters)
    assert lands(owner, second) == ["INBOX"]
    owner.move(second, "INBOX", "Later")
    assert lands(owner, mailing(letters)) == ["Later"]


@pytest.mark.parametrize("folder", ["Later", "Receipts"])
def test_no_letter_follows_another(newcomer, letters, folder):
    def letter(sender, **details):
        return letters.ham("personal", sender=sender, **details)

    newcomer.put(letter("bob@far.example", age_days=700), "Receipts", [SEEN], 700)
    newcomer.move(newcomer.keep(letter("ann@far.example")), "INBOX", folder)
    assert lands(newcomer, letter("ann@far.example"), letter("bob@far.example")) == ["INBOX"] * 2


def test_posts_follow_their_list_and_a_letter_from_the_same_writer_does_not(owner, letters):
    def from_ann(headers=None):
        return letters.ham("personal", sender="ann@far.example", headers=headers)

    to_list = {"List-Post": "<mailto:dev@lists.example>", "List-Id": "<dev.lists.example>"}
    owner.move(owner.keep(from_ann(to_list)), "INBOX", "Receipts")
    assert lands(owner, from_ann(to_list), from_ann()) == ["Receipts", "INBOX"]


def test_writing_to_a_sender_keeps_their_mailings_out_of_later(owner, letters):
    assert lands(owner, mailing(letters)) == ["Later"]
    time.sleep(1.1)  # the server dates mail to the second
    owner.send(NEWS)
    assert lands(owner, mailing(letters)) == ["INBOX"]


@pytest.mark.parametrize("folder", ["Later", "Receipts"])
@pytest.mark.parametrize("by_owner", [False, True])
def test_a_servers_rule_makes_no_place_but_a_move_that_we_did_not_see_does(owner, letters, folder, by_owner):
    first = owner.put(receipt(letters), "INBOX" if by_owner else folder)
    if by_owner:
        owner.move(first, "INBOX", folder)
    owner.run_once()
    assert lands(owner, receipt(letters)) == [folder if by_owner else "INBOX"]


def test_no_mail_follows_a_folder_into_a_trash_that_the_config_names(owner, letters):
    owner.imap.create_folder("Rubbish")
    owner.configure(account={"folders": FOLDERS | {"trash": "Rubbish"}})
    owner.run_once()
    owner.imap.rename_folder("Later", "Rubbish/Later")
    assert lands(owner, mailing(letters)) == ["Later"]


@pytest.mark.parametrize("how", ["--sender", "--since"])
def test_no_place_outlives_forget(owner, letters, how):
    owner.move(owner.keep(receipt(letters)), "INBOX", "Later")
    assert lands(owner, receipt(letters)) == ["Later"]
    owner.cli("forget", how, "orders@bookshop.example" if how == "--sender" else "1h")
    assert lands(owner, receipt(letters)) == ["INBOX"]


@pytest.mark.parametrize("folder", ["Later", "Receipts", "Unsure"])
def test_no_mail_follows_a_folder_into_the_trash(owner, letters, folder):
    owner.configure(account={"folders": FOLDERS | {"unsure": "Unsure"}})
    owner.move(owner.keep(receipt(letters)), "INBOX", "Receipts")
    owner.run_once()
    owner.imap.select_folder("INBOX")
    owner.imap.rename_folder(folder, f"Trash/{folder}")
    before = owner.messages(f"Trash/{folder}")
    news, bill = owner.put(mailing(letters)), owner.put(receipt(letters))
    owner.run_once(exit_code=None)
    assert (owner.where(news), owner.messages(f"Trash/{folder}")) == (["Later"], before)
    assert owner.where(bill) == ["INBOX" if folder == "Receipts" else "Receipts"]
    assert ("folders.filing" in owner.cli("check", exit_code=None).output) == (folder == "Receipts")


def test_a_code_does_not_follow_a_receipt_with_the_same_footer(owner, letters):
    owner.move(owner.keep(receipt(letters)), "INBOX", "Receipts")
    text = "Your code to confirm the payment for order 553002 is 482913."
    assert lands(owner, notice(letters, "Your code for order 553002", text)) == ["INBOX"]


@pytest.mark.parametrize("folder", ["Receipts", "Later"])
def test_a_receipt_brings_only_that_shops_receipts(owner, letters, folder):
    owner.move(owner.keep(receipt(letters)), "INBOX", folder)
    second, forged = receipt(letters, "One atlas and a fountain pen"), receipt(letters, is_signed=False)
    others = code(letters), reset(letters), receipt(letters, sender="orders@other.example")
    assert lands(owner, second, mailing(letters, SHOP), *others) == [folder, "Later"] + ["INBOX"] * 3
    assert lands(owner, forged) != [folder]
    owner.move(second, folder, "INBOX")
    assert lands(owner, receipt(letters)) == ["INBOX"]


def test_what_was_filed_before_counts_and_our_own_moves_do_not(newcomer, letters):
    old = newcomer.put(receipt(letters, age_days=400), "Receipts", age_days=400)
    newcomer.imap.create_folder("Later")
    newcomer.put(letters.ham("personal", sender="ann@far.example"), "Later")
    letter = letters.ham("personal", sender="ann@far.example")
    assert lands(newcomer, receipt(letters), letter) == ["Receipts", "INBOX"]
    newcomer.imap.create_folder("Taxes")
    newcomer.run_once()
    newcomer.move(old, "Receipts", "Taxes")
    assert lands(newcomer, receipt(letters)) == ["INBOX"]


def test_a_filing_folder_that_is_renamed_and_then_deleted(owner, letters):
    owner.move(owner.keep(receipt(letters)), "INBOX", "Receipts")
    owner.run_once()
    owner.imap.rename_folder("Receipts", "Bills")
    assert lands(owner, receipt(letters)) == ["Bills"]
    owner.imap.select_folder("INBOX")
    owner.imap.delete_folder("Bills")
    raw = owner.put(receipt(letters))
    owner.run_once(exit_code=None)
    assert (owner.where(raw), "folders.filing" in owner.problem()) == (["INBOX"], True)


def test_a_later_that_refuses_leaves_the_mail_and_says_so(proxied, letters):
    owner = set_up(proxied())
    owner.proxy.refuse("UID MOVE", "NO [OVERQUOTA] Full")
    raw = owner.put(mailing(letters))
    owner.run_once(exit_code=None)
    assert (owner.where(raw), "could not be moved" in owner.problem()) == (["INBOX"], True)


@pytest.mark.parametrize("folder", ["Receipts", "Later"])
def test_selecting_the_whole_inbox_makes_nothing_follow(owner, letters, folder):
    people = [f"friend{number}@far{number}.example" for number in range(6)]
    lands(owner, receipt(letters), *(letters.ham("personal", sender=one) for one in people))
    owner.move_all("INBOX", folder)
    assert lands(owner, receipt(letters), letters.ham("personal", sender=people[0])) == ["INBOX"] * 2
    assert owner.status()["held_back"] == 7


def test_emptying_later_into_the_inbox_changes_no_routing(owner, letters):
    senders = [f"news@club{number}.example" for number in range(12)]
    assert set(lands(owner, *(mailing(letters, one) for one in senders))) == {"Later"}
    owner.move_all("Later", "INBOX")
    assert lands(owner, mailing(letters, senders[0])) == ["Later"]


def test_dry_run_watch_only_and_undo(newcomer, letters):
    owner = newcomer
    owner.put(receipt(letters), "Receipts")
    moved = [owner.put(mailing(letters)), owner.put(receipt(letters))]
    lines = owner.run_once("--dry-run").output.splitlines()
    for folder, sender in (("Later", "news@"), ("Receipts", "orders@")):
        assert any(folder in line and sender in line for line in lines), lines
    assert "Later" not in owner.folders()

    owner.run_once()
    owner.flag(moved[0], SEEN, folder="Later")
    assert "Put back 2 messages" in owner.cli("undo", "--since", "1h").output
    assert lands(owner, mailing(letters), receipt(letters)) == ["Later", "Receipts"]
    assert (sorted(owner.messages("INBOX")), owner.corrections()) == (sorted(moved), (0, 0))

    owner.configure(account={"watch_only": True})
    assert lands(owner, mailing(letters), receipt(letters)) == ["INBOX"] * 2


def test_a_sweep_takes_old_mailings_read_or_not(newcomer, letters):
    def old(raw, *flags):
        return newcomer.put(raw, flags=flags, age_days=20)

    going = [old(mailing(letters)), old(mailing(letters), SEEN)]
    staying = [old(mailing(letters, "news@other.example"), SEEN, FLAGGED), old(receipt(letters))]
    assert "2 mailings would move" in newcomer.cli("sweep", "--later", "--dry-run").output
    assert "Later" not in newcomer.folders()
    assert "Moved 2 messages" in newcomer.cli("sweep", "--later", "--yes").output
    assert (newcomer.messages("Later"), newcomer.messages("INBOX")) == (going, staying)
    newcomer.cli("undo", "--since", "1h")
    assert "no mailings" in newcomer.cli("sweep", "--later", "--yes").output


def test_a_doubtful_mailing_goes_to_later_and_a_doubtful_letter_to_unsure(owner, letters, monkeypatch):
    decide = Judge.apply_rules
    monkeypatch.setattr(Judge, "apply_rules", lambda *given: replace(decide(*given), verdict="unsure"))
    owner.configure(account={"folders": FOLDERS | {"unsure": "Unsure"}})
    assert lands(owner, mailing(letters), letters.ham("personal")) == ["Later", "Unsure"]


def test_a_code_follows_no_notice_without_one(owner, letters):
    def alert(text):
        return notice(letters, "Your account", f"There is news in your account. {text}")

    owner.move(owner.keep(alert("See your statement.")), "INBOX", "Receipts")
    assert lands(owner, alert("See your invoice."), alert("Enter 739104.")) == ["Receipts", "INBOX"]


@pytest.mark.parametrize("key", ["later", "filing", "allow"])
@pytest.mark.parametrize("folder", ["Trash", "Trash/Old", "Junk"])
def test_no_good_mail_is_sent_to_trash_or_junk(newcomer, key, folder):
    newcomer.configure(account={"folders": {key: folder}})
    assert "Name another folder" in newcomer.run_once(exit_code=1).output
