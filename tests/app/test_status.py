def test_status_counts_the_mistakes_and_says_when_they_exceed_the_budget(taught, letters):
    wanted, unwanted = letters.spam("lottery"), letters.ham("personal")
    good = [letters.ham("work") for _ in range(4)]
    assert taught.sorts(wanted, letters.spam("pills"), unwanted, *good) == ["Junk"] * 2 + ["INBOX"] * 5
    output = taught.cli("status", "--check").output
    assert "60 spam, 120 good" in output and "Over budget" not in output

    taught.move(wanted, "Junk", "INBOX")
    taught.move(unwanted, "INBOX", "Junk")
    taught.run_once()
    output, status = taught.cli("status").output, taught.status()
    assert "it wrongly junked 1 and missed 1, among 7 messages" in output
    assert "1 in 5 of the mail that you wanted was junked, and the budget is 1 in 1,000" in output
    assert status["counted"] == {"junked": 2, "rescued": 1, "kept": 5, "missed": 1}
    assert status["model"]["expected_ham_junked"] is status["model"]["expected_spam_missed"] is None


def test_status_check_fails_before_any_pass_and_creates_nothing(new_owner, dovecot):
    owner = new_owner(dovecot)
    assert "not running" in owner.cli("status", "--check", exit_code=1).output
    assert not owner.state_dir.exists()


def test_status_says_when_a_mass_gesture_is_held_back(taught):
    taught.imap.select_folder("INBOX")
    taught.imap.move(taught.imap.search("ALL")[:100], "Junk")
    taught.run_once()
    output = taught.cli("status").output
    assert "You moved 100 messages at once" in output and "This week: caught 0, misses not known" in output
