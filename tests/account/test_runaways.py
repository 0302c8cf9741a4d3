from tests.support.owner import SEEN


def test_five_rescues_in_twenty_moves_turn_sorting_cautious_until_a_later_model(taught, letters):
    moved = [taught.put(letters.blocked()) for _ in range(20)]
    taught.run_once()
    for count, message in enumerate(moved[:5], 1):
        taught.move(message, "Junk", "INBOX")
        if count >= 4:
            taught.run_once()
            assert taught.status()["model"]["cautious"] == (count == 5)
    taught.run_once()
    assert "cautious" in taught.cli("status").output
    taught.put(letters.ham(age_days=9), flags=[SEEN], age_days=9)
    taught.run_once()
    taught.run_once()
    assert not taught.status()["model"]["cautious"]


def test_an_import_moves_nothing_even_if_it_loses_the_dates(taught, letters):
    imported = [taught.put(letters.blocked(age_days=400), age_days=age) for age in (400, 0) * 60]
    new = taught.put(letters.blocked())
    assert "mailfilter sweep" in taught.run_once().output
    assert taught.messages("INBOX")[-120:] == imported
    assert taught.where(new) == ["Junk"]


def test_a_restored_junk_folder_is_not_the_owners_word(owner, letters):
    deleted = owner.put(letters.ham())
    owner.run_once()
    owner.delete(deleted, "INBOX")
    for _ in range(20):
        owner.put(letters.spam(age_days=40), "Junk", age_days=40)
    owner.run_once()
    assert (owner.corrections(), owner.status()["lessons"]["spam"]) == ((0, 0), 20)
