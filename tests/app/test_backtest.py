import json

from tests.support.owner import SEEN


def test_backtest_lists_the_doubtful_and_writes_nothing(new_owner, dovecot, letters):
    owner = new_owner(dovecot)
    owner.file_history(ham=160, spam=80)
    owner.put(letters.spam("lottery", subject="WINNER left in the inbox"), flags=[SEEN])
    before = owner.snapshot()
    [report] = json.loads(owner.cli("backtest", "--json").stdout)["accounts"]
    assert (report["ham"], report["spam"]) == (81, 40)
    assert report["spam_missed"] < 20
    assert report["doubtful"][0]["subject"] == "WINNER left in the inbox"
    output = owner.cli("backtest").output
    assert 0 < output.index("A score of 0 is even odds") < output.index("WINNER left in the inbox")
    assert (owner.snapshot(), owner.state_dir.exists()) == (before, False)


def test_backtest_lists_spam_in_the_inbox_that_is_old_or_unread(new_owner, dovecot, letters):
    owner = new_owner(dovecot)
    owner.put(letters.spam("lottery", subject="WINNER old", age_days=28), flags=[SEEN], age_days=28)
    owner.put(letters.spam("lottery", subject="WINNER unread", age_days=27), age_days=27)
    owner.file_history(ham=160, spam=80)
    owner.put(letters.ham("work"))
    [report] = json.loads(owner.cli("backtest", "--json").stdout)["accounts"]
    listed = {
        one["subject"] for one in report["doubtful"] if (one["label"], one["verdict"]) == ("ham", "spam")
    }
    assert listed == {"WINNER old", "WINNER unread"}
    assert (report["ham"], report["ham_junked"]) == (81, 0)
