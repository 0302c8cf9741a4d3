"""Commands reach as far as the owner meant, and no further."""

import shlex

from mailfilter.cli import corrections
from tests.support.kinds import mailing
from tests.support.letters import BLOCKED


def test_the_line_that_a_sweep_prints_undoes_that_sweep_alone(new_owner, dovecot, letters):
    owner = new_owner(dovecot, block=[BLOCKED])
    swept = owner.put(letters.blocked(age_days=20), age_days=20)
    line = owner.cli("sweep", "--yes").output.splitlines()[-1]
    later = owner.junk()
    owner.cli(*shlex.split(line)[1:])
    assert (owner.messages("INBOX"), owner.messages("Junk")) == ([swept], [later])


def test_undo_by_folder_leaves_junk_alone(new_owner, dovecot, letters):
    owner = new_owner(dovecot, starter="shipped", block=[BLOCKED])
    owner.configure(account={"folders": {"later": "Later"}})
    news, spam = owner.put(mailing(letters)), owner.junk()
    assert "There are moves into: Junk, Later" in owner.cli("undo", "--folder", "Latter").output
    owner.cli("undo", "--folder", "later")
    assert (owner.messages("INBOX"), owner.messages("Junk")) == ([news], [spam])


def test_a_large_undo_shows_its_counts_and_asks(new_owner, dovecot, letters, monkeypatch):
    owner = new_owner(dovecot, block=[BLOCKED])
    owner.sorts(*(letters.blocked() for _ in range(25)))
    monkeypatch.setattr(corrections, "on_terminal", lambda: True)
    refused = owner.cli("undo", "--since", "1h", input="n\n", exit_code=None)
    assert ("25 messages would go from Junk" in refused.output, owner.messages("INBOX")) == (True, [])
    owner.cli("undo", "--since", "1h", input="y\n")
    assert len(owner.messages("INBOX")) == 25


def test_allow_and_block_reach_an_account_that_is_added_later(new_owner, dovecot, letters):
    first, second = new_owner(dovecot), new_owner(dovecot)
    first.cli("block", "pest.example", "bore.example", "gone.example")
    first.cli("block", "--remove", "gone.example")
    first.cli("block", "mine.example", "--account", first.user)
    first.configure(accounts=[first.account, second.account])
    first.cli("block", "--remove", "bore.example", "--account", second.user)
    mail = [second.put(letters.ham(sender=f"a@{name}.example")) for name in ("pest", "bore", "gone", "mine")]
    first.run_once()
    assert second.messages("Junk") == mail[:1]
    assert "bore.example" in first.cli("block", "--account", first.user).output
