"""What the weekly note says of Later, newsletters and misses, and in whose language, on Dovecot."""

import re
from gettext import NullTranslations

import pytest
from selectolax.lexbor import LexborHTMLParser

from mailfilter.language import Language
from tests.app.test_notes import notes, sections, text_of
from tests.support.letters import BLOCKED
from tests.support.owner import SEEN

OFFER = "Read this week's stories and discover our new offers. Unsubscribe from this newsletter."


def mailing(letters, shop, subject="This week"):
    headers = {"List-Unsubscribe": f"<https://{shop}.example/u>"}
    return letters.write(f"{shop} <news@{shop}.example>", subject, OFFER, headers=headers, is_signed=True)


def weekly_note(owner):
    owner.configure({"digest": "weekly"})
    owner.run_once()
    [note] = notes(owner)
    return note


def test_later_and_a_filing_folder_are_told_by_sender_and_capped(owner, letters):
    owner.imap.create_folder("Books")
    owner.configure({"folders": {"later": "Reading", "filing": ["Books"]}}, starter="shipped")
    owner.run_once()
    first = owner.put(mailing(letters, "books"))
    owner.run_once()
    owner.move(first, "Reading", "Books")
    owner.run_once()
    owner.put(mailing(letters, "books", "New novels"))
    for shop in "abcdefghij":
        owner.put(mailing(letters, f"shop{shop}"))
    for number in (1, 2, 3):
        owner.put(mailing(letters, "shopz", f"This week, issue {number}"))
    note = weekly_note(owner)
    text, found = text_of(note), sections(note)
    assert note["Subject"] == "Nothing needs your attention."
    assert found["NEW IN “BOOKS”"] == ["books (news at books·example): 1"] and "New novels" in text
    assert len(found["NEW IN “READING”"]) == 8 and "And 3 more senders." in text
    assert "shopz·example): 3\n  This week, issue 3\n  This week, issue 2\n\n" in text
    assert text.index("“Reading”: 13") < text.index("“Books”: 1") < text.index("In figures")


def test_one_opening_in_forty_does_not_hide_a_newsletter(owner, letters):
    for shop, issues, opened in (("dull", 40, 1), ("liked", 6, 2)):
        for number in range(issues):
            owner.put(mailing(letters, shop), "INBOX", [SEEN] * (number < opened), 9)
    owner.run_once()
    owner.put(letters.blocked())
    note = weekly_note(owner)
    assert sections(note)["NEWSLETTERS THAT YOU RARELY OPEN"] == ["dull (news at dull·example): 40"]
    assert "Opened: 1 of 40" in text_of(note)


def test_only_what_we_left_in_the_inbox_as_good_is_missed(owner, letters):
    owner.configure({"folders": {"later": "Later"}}, starter="shipped")
    never_judged = owner.put(letters.ham("work"), "INBOX", [SEEN], 9)
    owner.run_once()
    in_later, kept = owner.put(mailing(letters, "shop")), owner.put(letters.ham("personal"))
    owner.run_once()
    for raw, folder in ((in_later, "Later"), (never_judged, "INBOX"), (kept, "INBOX")):
        owner.move(raw, folder, "Junk")
    owner.run_once()
    status = owner.status()
    assert (status["corrections"]["spam"], status["week"]["missed"], status["counted"]["missed"]) == (3, 1, 1)
    assert "Spam missed: 1\n" in text_of(weekly_note(owner))


def test_junking_doubtful_mail_is_no_miss(owner, letters, doubt_everything):
    doubt_everything()
    doubtful = owner.put(letters.spam())
    owner.run_once()
    owner.move(doubtful, "INBOX", "Junk")
    owner.run_once()
    status = owner.status()
    assert (status["corrections"]["spam"], status["week"]["missed"], status["counted"]["missed"]) == (1, 0, 0)


def test_the_advice_is_a_move_between_the_real_folders_and_it_works(owner, letters):
    owner.imap.create_folder("Müll")
    owner.configure({"folders": {"junk": "Müll", "allow": "Erlauben"}})
    raw = owner.put(letters.ham("personal", sender=f"ann@{BLOCKED}", is_signed=True))
    text = text_of(weekly_note(owner))
    assert "to “Erlauben”" in text and "“Müll”" in text and not re.search("Junk|command", text)
    owner.move(raw, "Müll", "Erlauben")
    owner.run_once()
    assert owner.sorts(letters.ham("personal", sender=f"ann@{BLOCKED}", is_signed=True)) == ["INBOX"]


class Marking(NullTranslations):
    """Puts its language's code in place of every word, and adds markup that must be escaped."""

    def __init__(self, code):
        super().__init__()
        self.code = code

    def gettext(self, text):
        return re.sub(r"\b(?<!\{)[A-Za-z]+\b", self.code, text) + "<i>"

    def ngettext(self, singular, plural, count):
        return self.gettext(plural)


@pytest.mark.parametrize(("looked_after_by", "code"), [(None, "fr"), ("sam", "de")])
def test_every_word_is_in_the_readers_language(
    new_owner, dovecot, letters, monkeypatch, looked_after_by, code
):
    monkeypatch.setattr("mailfilter.language._translations", Marking)
    carer, mum = new_owner(dovecot), new_owner(dovecot)
    hers = mum.account | {"name": "Mum", "language": "fr", "digest": "weekly", "folders": {"later": "Later"}}
    if looked_after_by:
        hers["looked_after_by"] = looked_after_by
    own = carer.account | {"name": "sam", "language": "de", "digest": "weekly"}
    carer.configure(accounts=[own, hers], starter="shipped", block=[BLOCKED])
    carer.run_once()
    mum.put(mailing(letters, "x", "1"))
    mum.put(letters.blocked(subject="2"))
    mum.put(letters.ham("personal", subject="3"), "Junk")
    carer.run_once()
    [note] = notes(carer if looked_after_by else mum)
    page = LexborHTMLParser(note.get_body(["html"]).get_content())
    assert (page.css_first("html").attributes["lang"], page.css("i")) == (code, [])
    ours = [line for line in text_of(note).splitlines() if " at " not in line]
    words = set(re.findall(r"[^\W\d]{2,}", " ".join([note["Subject"], *ours])))
    months = set(" ".join(Language(code).date(day * 86400) for day in range(0, 365, 14)).split())
    assert words - months - {"Mum", "Junk", "Later"} == {code}
    assert ("news at x·example" in text_of(note)) == (not looked_after_by)
