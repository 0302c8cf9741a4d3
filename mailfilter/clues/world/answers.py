"""The tokens of this group, and which of them are warnings. They are a stored format."""

from enum import StrEnum

from mailfilter.clues.wording import DISGUISED
from mailfilter.clues.world.repute import DISPOSABLE, Repute


class Answer(StrEnum):
    FROM_HOME = "world:sent from your own domain"
    FAILED_CHECK = "world:failed the check of its domain"
    CLAIMS_OWNER = "world:claims your address, but came from outside without proof"
    NOT_FORGED = "world:shows no sign of forgery"
    LIKE_A_FORGERY = "world:not authenticated, from a known domain, with a link to an obscure one"

    NO_OTHER_SIGNER = "world:no other signer"

    NO_LINKS = "world:no links"
    OWN_LINKS = "world:links only to its sender"
    MASKED_LINK = "world:a link shows a known site and leads to an obscure one"
    CALL_BACK = "world:a brand, a sum and a phone number, from a domain that is not the brand's"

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


def sent_from(repute: Repute) -> str:
    return f"world:sent from {repute}"


def naming(repute: Repute, *, is_named: bool) -> str:
    """The token for whether a sender of this repute calls itself what its domain is called."""
    return f"world:{'names' if is_named else 'does not name'} its domain, {repute}"


def signed_too_by(repute: Repute) -> str:
    return f"world:also signed by {repute}"


def linked_to(repute: Repute) -> str:
    return f"world:links to {repute}"


def _all_answers() -> frozenset[str]:
    answers = {DISGUISED, *Answer}
    for repute in Repute:
        answers.add(sent_from(repute))
        answers.add(linked_to(repute))
        answers.add(signed_too_by(repute))
        answers.add(naming(repute, is_named=True))
        answers.add(naming(repute, is_named=False))
    return frozenset(answers)


ANSWERS = _all_answers()
_ABOUT_SIGNATURES = {
    Answer.FAILED_CHECK,
    Answer.NOT_FORGED,
    Answer.LIKE_A_FORGERY,
    Answer.NO_OTHER_SIGNER,
    *(signed_too_by(repute) for repute in Repute),
}
# What a starter learns. Not signatures: data sets differ in whether those were checked at all.
SIGNS = sorted(ANSWERS - _ABOUT_SIGNATURES)
WARNINGS = frozenset(
    {
        *(naming(repute, is_named=False) for repute in DISPOSABLE),
        *(linked_to(repute) for repute in DISPOSABLE),
        linked_to(Repute.SHORTENER),
        Answer.CLAIMS_OWNER,
        Answer.MASKED_LINK,
        Answer.CALL_BACK,
        Answer.BRAND_IN_NAME,
        Answer.OWNERS_DOMAIN_IN_NAME,
        Answer.REPLIES_TO_FREE_MAIL,
        Answer.ADDRESS_IN_SUBJECT,
        Answer.UNDECLARED_BULK,
        DISGUISED,
    }
)
