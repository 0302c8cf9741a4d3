"""`sweep --later` goes by sender."""

import pytest

from mailfilter.cli.numbered import parse_numbers
from mailfilter.errors import MailfilterError
from tests.support.kinds import mailing
from tests.support.owner import SEEN


@pytest.fixture
def owner(new_owner, dovecot):
    owner = new_owner(dovecot, starter="shipped")
    owner.configure(account={"folders": {"later": "Later"}})
    return owner


def old_issues(owner, shop, unread, read=0, folder="INBOX"):
    flags = [()] * unread + [[SEEN]] * read
    return [owner.put(mailing(owner.letters, f"news@{shop}.example"), folder, one, 20) for one in flags]


def rows(output):
    return [line.split() for line in output.splitlines() if "%" in line]


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [("1 3", {1, 3}), ("1,3", {1, 3}), (" 1, 3. ", {1, 3}), ("2-4", {2, 3, 4}), ("4 - 3;1", {1, 3, 4})],
)
def test_ways_to_type_numbers(typed, numbers):
    assert parse_numbers(typed, 5) == numbers


@pytest.mark.parametrize("typed", ["0", "6", "1-99999999", "1 x", "-1", "1-", "1.5", "²", "9" * 5000])
def test_what_is_no_number_of_the_list(typed):
    with pytest.raises(MailfilterError):
        parse_numbers(typed, 5)


def test_senders_whom_the_owner_reads_are_left_out(owner):
    ignored = old_issues(owner, "ignored", unread=3, read=1) + old_issues(owner, "deleted", unread=1)
    read = old_issues(owner, "read", unread=1, read=3) + old_issues(owner, "archived", unread=1)
    old_issues(owner, "archived", unread=0, read=3, folder="Archive")
    old_issues(owner, "deleted", unread=0, read=3, folder="Trash")
    output = owner.cli("sweep", "--later", "--yes").output
    assert rows(output) == [
        ["1", "4", "25%", "news@ignored.example"],
        ["2", "1", "0%", "news@deleted.example"],
    ]
    assert "Left out 2 senders" in output
    assert (owner.messages("Later"), owner.messages("INBOX")) == (ignored, read)
    assert "Moved 5 messages" in owner.cli("sweep", "--later", "--read-too", input="y\n").output


def test_a_long_list_is_paged_and_kept_senders_stay_for_good(owner, letters):
    issues = [old_issues(owner, f"shop{number:02}", unread=1)[0] for number in range(1, 26)]
    preview = owner.cli("sweep", "--later", "--dry-run").output
    assert len(rows(preview)) == 20 and "and 5 more" in preview
    assert len(rows(owner.cli("sweep", "--later", "--dry-run", "--list-all").output)) == 25

    output = owner.cli("sweep", "--later", input="first\n26\nm\n2-22\n25\ny\n").output
    assert "first is not a number" in output and "from 1 to 25" in output and len(rows(output)) == 25
    assert owner.messages("Later") == [issues[0], issues[22], issues[23]]

    kept, swept = (owner.put(mailing(letters, f"news@shop{number}.example")) for number in ("02", "01"))
    owner.run_once()
    assert (owner.where(kept), owner.where(swept)) == (["INBOX"], ["Later"])
    assert len(owner.messages("INBOX")) == 23  # so many at once are no slip, and no note says so
    assert owner.cli("senders").output.count("stay in the inbox") == 22
    assert "no mailings" in owner.cli("sweep", "--later", "--yes").output
    assert owner.lessons() == (0, 0)

    owner.move(kept, "INBOX", "Later")
    following = owner.put(mailing(letters, "news@shop02.example"))
    owner.run_once()
    assert owner.where(following) == ["Later"]


@pytest.mark.parametrize("typed", ["", "\n", "1\nn\n", "1\n", "what\n"])
def test_without_a_yes_nothing_is_moved_or_kept(owner, typed):
    issues = old_issues(owner, "one", unread=2) + old_issues(owner, "other", unread=1)
    assert "Nothing was moved" in owner.cli("sweep", "--later", input=typed).output
    assert owner.messages("INBOX") == issues
    assert "3 mailings would move" in owner.cli("sweep", "--later", "--dry-run").output
