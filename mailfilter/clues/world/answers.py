"""The tokens of this group, and which way reason says that each points. They are a stored format."""

from enum import StrEnum

from mailfilter.clues.world.standing import DISPOSABLE, OBSCURE, REPUTABLE, Repute

QUESTION_COUNT = 8


class Answer(StrEnum):
    LIKE_A_FORGERY = "world:not authenticated, from a known domain, with a link to an obscure one"

    NO_OTHER_SIGNER = "world:no other signer"

    NO_LINKS = "world:no links"
    OWN_LINKS = "world:links only to its sender"
    MASKED_LINK = "world:a link shows a known site and leads to an obscure one"

    NO_CLAIM = "world:claims no known name"
    FITTING_NAME = "world:name fits the domain"
    BRAND_IN_NAME = "world:a brand's name, from a domain that is not its own"
    BRAND_IN_SUBJECT = "world:a brand in the subject, from a domain that is not its own"
    GOOD_SENDERS_NAME = "world:a good sender's name, from another domain"
    OWNERS_DOMAIN_IN_NAME = "world:your domain as its name, from another domain"

    REPLIES_HOME = "world:replies go to the sender"
    REPLIES_ELSEWHERE = "world:replies go to another domain"
    REPLIES_TO_FREE_MAIL = "world:replies go to another address, at a free mail service"

    ADDRESSED = "world:addressed as usual"
    ADDRESS_IN_SUBJECT = "world:your address in the subject"
    TO_NOBODY = "world:addressed to nobody"
    TO_OTHERS = "world:addressed to somebody else"

    UNPROMPTED = "world:starts a thread"
    IN_THREAD = "world:answers a message"
    UNDECLARED_BULK = "world:bulk mail from a throw-away address, with no header to unsubscribe"
    ONE_CLICK = "world:one click unsubscribes"


def sent_from(standing: Repute) -> str:
    return f"world:sent from {standing}"


def signed_by(standing: Repute, *, is_signed: bool = True) -> str:
    return f"world:{'' if is_signed else 'not '}authenticated, from {standing}"


def signed_too_by(standing: Repute) -> str:
    return f"world:also signed by {standing}"


def linked_to(standing: Repute) -> str:
    return f"world:links to {standing}"


# Notices go by Bcc, and ticket systems take replies elsewhere. Only an owner's own mail can tell how often.
HABITS = frozenset({Answer.REPLIES_ELSEWHERE, Answer.TO_NOBODY, Answer.TO_OTHERS})
# Good mail often shows these too.
MILD_WARNINGS = frozenset(
    {
        linked_to(Repute.UNKNOWN),
        Answer.LIKE_A_FORGERY,
        Answer.BRAND_IN_SUBJECT,
        Answer.GOOD_SENDERS_NAME,
        *HABITS,
    }
)
# What neither warns nor assures has no weight in a starter: above all an unknown domain, and free mail.
WARNINGS = MILD_WARNINGS | {
    *map(sent_from, DISPOSABLE),
    *map(linked_to, OBSCURE),
    Answer.MASKED_LINK,
    Answer.BRAND_IN_NAME,
    Answer.OWNERS_DOMAIN_IN_NAME,
    Answer.REPLIES_TO_FREE_MAIL,
    Answer.ADDRESS_IN_SUBJECT,
    Answer.UNDECLARED_BULK,
}
ASSURANCES = frozenset(
    {
        *map(sent_from, REPUTABLE),
        *map(signed_by, REPUTABLE),
        signed_too_by(Repute.BULK_MAILER),
        Answer.FITTING_NAME,
        Answer.IN_THREAD,
        Answer.ONE_CLICK,
    }
)
