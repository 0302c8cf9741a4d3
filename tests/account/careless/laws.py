"""The laws, as far as the mailbox and the history show them. Each is checked after every command."""

from collections import Counter
from dataclasses import dataclass

from tests.account.careless.cast import Grant, role_of


@dataclass
class Outcome:
    """What one command did."""

    mail: dict  # by its bytes
    before: list  # the copies on the server
    after: list
    folders: list
    history: list  # read only when mail has come, which most steps end with
    arrivals: list  # the mail that was delivered for this pass
    due_back: list  # the mail in Junk whose author has just gone into Allow
    is_undo: bool

    def moves(self):
        """(mail, the role of the folder that it left, that of its new one)"""
        sources = {copy.raw: copy.folder for copy in self.before}
        for copy in self.after:
            if copy.raw in self.mail and copy.folder != sources[copy.raw]:
                yield self.mail[copy.raw], role_of(sources[copy.raw]), role_of(copy.folder)

    def rules(self):
        """(new mail, the rule that decided on it)"""
        rules = {event["subject"]: event["rule"] for event in self.history if event["kind"] == "decision"}
        return [(mail, rules[mail.subject]) for mail in self.arrivals if mail.subject in rules]

    def role(self, mail):
        return next(role_of(copy.folder) for copy in self.after if copy.raw == mail.raw)


def mail_is_only_moved(outcome):
    before = Counter((copy.raw, copy.is_read) for copy in outcome.before)
    known = {raw for raw, _ in before}  # the rest are new notes of ours
    assert Counter((copy.raw, copy.is_read) for copy in outcome.after if copy.raw in known) == before


def letters_are_not_hidden(outcome):
    for mail, _, target in outcome.moves():
        assert mail.author.kind != "letter" or target not in ("Later", "Receipts"), mail


def allow_speaks_of_one_author(outcome):
    for mail, rule in outcome.rules():
        assert rule != "allowed" or Grant.ALLOW in mail.author.grants, mail


def an_allow_holds(outcome):
    rules = dict(outcome.rules())
    for mail in outcome.arrivals:
        if mail.author.is_allowed and not mail.was_suspect:
            assert rules.get(mail) == "allowed", mail
            assert outcome.role(mail) not in ("Junk", "Unsure"), mail


def junking_or_blocking_ends_an_allow(outcome):
    for mail, rule in outcome.rules():
        assert rule != "allowed" or mail.author.is_allowed is not False, mail


def allow_brings_mail_back(outcome):
    for mail in outcome.due_back:
        assert outcome.role(mail) == "INBOX", mail


def archiving_is_no_rescue(outcome):
    for mail, rule in outcome.rules():
        assert rule != "rescued sender" or Grant.RESCUE in mail.author.grants, mail


def snoozing_makes_no_regular_sender(outcome):
    for mail, rule in outcome.rules():
        assert rule != "regular sender" or Grant.REGULAR in mail.author.grants, mail


def only_trust_brings_mail_back(outcome):
    for mail, source, _ in outcome.moves():
        if source == "Junk" and not outcome.is_undo:
            assert Grant.RETURN in mail.author.grants, mail


def a_place_needs_a_move_that_is_not_forgotten(outcome):
    for mail, _, target in outcome.moves():
        if (mail.author.kind, target) in {
            ("notice", "Later"),
            ("notice", "Receipts"),
            ("mailing", "Receipts"),
        }:
            assert Grant.PLACE in mail.author.grants, mail


def nothing_goes_into_the_trash(outcome):
    before = {(copy.raw, copy.folder) for copy in outcome.before}
    for copy in outcome.after:
        assert role_of(copy.folder) != "Trash" or (copy.raw, copy.folder) in before, copy.folder


def our_folders_are_made_again(outcome):
    if not outcome.is_undo:
        assert {"Later", "Unsure", "Allow", "Block", "Junk"} <= set(map(role_of, outcome.folders))


def what_the_owner_placed_stays(outcome):
    for mail, _, target in outcome.moves():
        is_asked_for = mail.has_keyword or (outcome.is_undo and mail.was_moved_by_us)
        assert is_asked_for or not mail.is_placed, (mail, target)


def our_moves_are_no_corrections(outcome):
    corrected = {event["subject"] for event in outcome.history if event["kind"] == "correction"}
    for mail in outcome.mail.values():
        assert mail.is_touched or mail.subject not in corrected, mail


LAWS = (
    mail_is_only_moved,  # 1
    letters_are_not_hidden,  # 3
    allow_speaks_of_one_author,  # 5
    an_allow_holds,
    junking_or_blocking_ends_an_allow,
    allow_brings_mail_back,
    archiving_is_no_rescue,
    snoozing_makes_no_regular_sender,
    only_trust_brings_mail_back,
    a_place_needs_a_move_that_is_not_forgotten,
    nothing_goes_into_the_trash,  # 6
    our_folders_are_made_again,
    what_the_owner_placed_stays,  # 7
    our_moves_are_no_corrections,
)
