"""Who counts as an impostor, and the one note that each gets."""

import json

import pytest

from mailfilter.app.notes import outbox, scams
from mailfilter.app.notes.impostors import Contacts
from mailfilter.clues.world.answers import Answer
from mailfilter.mail.envelope import read_envelope
from mailfilter.store.impostors import Contact
from tests.app.test_digest_mail import links_in
from tests.app.test_notes import notes, text_of
from tests.support.letters import OWNER
from tests.support.owner import SEEN

ANNA, BOB, OLIVE = "anna@millpottery.example", "bob.stone@gmail.com", "olive@oakjoinery.example"
CONTACTS = [
    Contact(ANNA, "Anna Berg", False),
    Contact(BOB, "", False),
    Contact(OLIVE, "Olive Owner", True),
    Contact("tom@acme.example", "Tom", False),
    Contact("help@office1.example", "Customer Support", False),
    Contact("eve@amazon.com", "Eve Müller | Amazon", False),
    Contact("notifications@forge.example", "Carl Coder", False),
    Contact("pay@scope.example", "", False),
]


def posed_as(letters, sender, category="letter", **headers):
    author = read_envelope(letters.write(sender, headers=headers)).author
    guise = Contacts(CONTACTS).guise_of(author, category)
    return guise and guise.contact.address


@pytest.mark.parametrize(
    ("sender", "usual"),
    [
        ("Anna Berg <ab77@gmail.com>", ANNA),
        ('"BERG, Dr. Anna" <x@other.example>', ANNA),
        ("Аnna Веrg <x@other.example>", ANNA),
        (f'"{ANNA}" <x@other.example>', ANNA),
        ("Bob Stone <bob.stone2@gmail.com>", BOB),
        ("bob.stone@gmai1.example", BOB),
        ("Olive Owner <boss@outlook.com>", OLIVE),
        ("it@oakjoinerv.example", OLIVE),
        ("Eve Muller <e@other.example>", "eve@amazon.com"),
        ("tom@acne.example", "tom@acme.example"),
        ("x@acrne.example", "tom@acme.example"),
        (f"x@{'ѕсоре'.encode('idna').decode()}.example", "pay@scope.example"),
        *[
            (f"Accounts <pay@{domain}>", ANNA)
            for domain in (
                *(
                    "millpotetry.example",
                    "millpotterys.example",
                    "milpottery.example",
                    "rni11p0ttery.example",
                ),
                *(
                    "mill-pottery.example",
                    "millpottery.co.uk",
                    "mail.millpottery.test",
                    "millpоttеry.example",
                ),
                "míllpöttery.example".encode("idna").decode(),
            )
        ],
    ],
)
def test_a_known_name_or_a_look_alike_domain_is_a_guise(letters, sender, usual):
    assert posed_as(letters, sender) == usual


@pytest.mark.parametrize(("category", "usual"), [("letter", ANNA), ("mailing", None)])
def test_an_unsubscribe_header_hides_no_look_alike_letter(letters, category, usual):
    offer = {"List-Unsubscribe": "<https://milpottery.example/u>"}
    assert posed_as(letters, "pay@milpottery.example", category, **offer) == usual


@pytest.mark.parametrize(
    ("sender", "details"),
    [
        (f"Anna Berg <{ANNA}>", {}),
        ("Anna Berg <a.berg@shop.millpottery.example>", {}),
        ("Anna <anna@other.example>", {}),
        ("Tom <tom@other.example>", {}),
        ("Anna Lind <anna@gmail.com>", {}),
        ("Customer Support <help@other.example>", {}),
        ("Carl Coder <carl@other.example>", {}),
        ("Robot for Anna Berg <bot@other.example>", {}),
        ("x@office2.example", {}),
        ("x@acne.example", {}),
        ("x@amazon.de", {}),
        ("x@gmall.example", {}),
        ("x@xn--.example", {}),
        ("x@xn--99999999.example", {}),
        ("Anna Berg <anna@other.example>", {"List-Post": "<mailto:clay@lists.example>"}),
        ("Anna Berg <anna_at_x@duck.com>", {}),
        ("Anna Berg via Signing <sign@other.example>", {}),
        ("Anna Berg <forms@other.example>", {"Reply-To": ANNA}),
        ("Anna Berg <no-reply@other.example>", {}),
        ("Anna Berg <jira@atlassian.com>", {"category": "notice"}),
    ],
)
def test_namesakes_neighbours_and_services_are_no_impostors(letters, sender, details):
    assert posed_as(letters, sender, **details) is None


@pytest.fixture
def known(new_owner, dovecot, letters):
    """Before the first run."""
    owner = new_owner(dovecot)
    owner.configure({"digest": "weekly"})
    owner.put(letters.write(f"Olive Owner <{OWNER}>", to=ANNA, headers={"Received": None}), "Sent", [SEEN], 9)
    owner.put(letters.write(f"Anna Berg <{ANNA}>", age_days=8), "INBOX", [SEEN], 8)
    return owner


def warnings(owner):
    return [note for note in notes(owner) if "really from" in note["Subject"]]


def test_each_impostor_gets_one_note_at_once_and_stays(known, letters):
    known.put(letters.write("Anna Berg <old@other.example>", age_days=2), age_days=2)
    known.run_once()
    assert warnings(known) == []
    for _ in range(2):
        known.keep(
            letters.write("Anna Berg <anna@mill-pottery.example>", "Pay at www.evil.example, 0800 123")
        )
        [note] = warnings(known)
    text = text_of(note)
    assert "Anna Berg" in note["Subject"] and links_in(text) == []
    assert "from: anna at mill-pottery·example" in text and "is: anna at millpottery·example" in text

    known.put(letters.write("Olive Owner <boss@gmail.com>"))
    known.put(letters.write("Anna Berg <junked@other.example>"), "Junk")
    known.cli("allow", "new.example")
    known.put(letters.write("Anna Berg <anna@new.example>"))
    known.run_once("--dry-run")
    assert len(warnings(known)) == 1
    known.run_once()
    assert [note["Subject"].endswith("from you?") for note in warnings(known)] == [False, True]


def test_mail_that_the_owner_opened_first_gets_its_note(known, letters):
    known.run_once()
    known.put(letters.write("Anna Berg <ab@gmail.com>"), "INBOX", [SEEN], age_days=-2 / 86400)
    known.run_once()
    assert len(warnings(known)) == 1


@pytest.mark.parametrize("is_delivered", [False, True])
def test_a_kill_neither_loses_nor_repeats_the_note(known, letters, monkeypatch, is_delivered):
    def killed(server, note, deliver=outbox.deliver):
        if is_delivered or b"really from" not in note:
            deliver(server, note)
        if b"really from" in note:
            raise OSError("killed")

    known.run_once()
    known.put(letters.write("Anna Berg <ab@gmail.com>"))
    with monkeypatch.context() as patch:
        patch.setattr(outbox, "deliver", killed)
        known.run_once(exit_code=1)
    known.run_once()
    known.run_once()
    assert len(warnings(known)) == 1


def test_a_day_has_a_limit(known, letters):
    for number in range(scams.NOTES_A_DAY + 2):
        known.put(letters.write(f"Anna Berg <ab{number}@gmail.com>"))
    known.run_once()
    known.run_once()
    assert len(warnings(known)) == scams.NOTES_A_DAY


def test_a_known_name_alone_junks_no_letter_even_after_junked_impostors(taught, letters):
    taught.send(ANNA)
    taught.put(letters.ham("work", sender=f"Anna Berg <{ANNA}>", age_days=8), "INBOX", [SEEN], 8)
    taught.run_once()
    for number in range(8):
        taught.correct(letters.ham("receipt", sender=f"Anna Berg <anna@fake{number}.example>"))
    letter = letters.ham("personal", sender="Anna Berg <anna@newjob.example>")
    report = json.loads(taught.cli("explain", "--json", "--clues", 1000, input=letter).stdout)
    [weight] = [clue["weight"] for clue in report["clues"] if clue["token"] == Answer.GOOD_SENDERS_NAME]
    assert report["verdict"] != "spam" and weight < report["threshold"]


@pytest.mark.parametrize("sender", ["Tom <tom@q.example>", "Tom <tom@mi.example>", "user@[192.0.2.1]"])
def test_a_very_short_domain_resembles_nobodys(known, letters, sender):
    known.run_once()
    known.put(letters.write(sender))
    known.run_once()
    assert warnings(known) == []
