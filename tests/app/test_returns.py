"""Mail that comes back from the host's Junk, as the commands show and reverse it."""


def test_a_return_is_foreseen_shown_explained_and_undone(owner, letters, history):
    owner.cli("allow", "ann@friends.example")
    raw = owner.put(letters.ham("personal", sender="ann@friends.example", is_signed=True), "Junk")
    assert "would move to INBOX (return from Junk): ann@" in owner.run_once("--dry-run").output
    assert owner.where(raw) == ["Junk"]

    owner.run_once()
    [event] = history()
    assert (owner.where(raw), event["returned"], event["moved_to"]) == (["INBOX"], True, "INBOX")
    assert "returned from Junk (allowed)" in owner.cli("history").output
    week = "This week: caught 0, misses not known (nothing was corrected), returned 1 from Junk"
    assert week in owner.cli("status").output.split("\n")[1]
    assert "It came straight to Junk" in owner.cli("explain", event["id"]).output

    assert "is back in Junk" in owner.cli("undo", event["id"]).output
    owner.run_once()
    assert (owner.where(raw), owner.status()["week"]["returned"]) == (["Junk"], 0)
    assert "returned from Junk (allowed), undone" in owner.cli("history").output
