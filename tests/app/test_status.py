def test_status_shows_the_expected_rates_and_their_evidence(taught):
    output = taught.cli("status", "--check").output
    assert "budget: 1 in 1,000), extrapolated from 120 held out" in output
    assert "60 spam, 120 good" in output


def test_status_check_fails_before_any_pass_and_creates_nothing(new_owner, dovecot):
    owner = new_owner(dovecot)
    assert "not running" in owner.cli("status", "--check", exit_code=1).output
    assert not owner.state_dir.exists()


def test_status_says_when_a_mass_gesture_is_held_back(taught):
    taught.imap.select_folder("INBOX")
    taught.imap.move(taught.imap.search("ALL")[:100], "Junk")
    taught.run_once()
    output = taught.cli("status").output
    assert "You moved 100 messages at once" in output and "This week: caught 0, missed 0" in output
