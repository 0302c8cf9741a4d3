from tests.support.owner import SEEN


def test_sweep_previews_then_moves_only_old_unread_spam(owner, letters):
    spam = owner.put(letters.blocked(subject="Old offer"), age_days=50)
    others = [owner.put(letters.blocked(), flags=[SEEN], age_days=50), owner.put(letters.ham(), age_days=50)]
    owner.run_once()
    assert "Old offer" in owner.cli("sweep", input="").output
    assert "no spam" in owner.cli("sweep", "--yes", "--since", "30d").output
    assert owner.messages("Junk") == []
    assert "Moved 1 message" in owner.cli("sweep", input="y\n").output
    assert (owner.messages("Junk"), owner.messages("INBOX"), owner.corrections()) == ([spam], others, (0, 0))
