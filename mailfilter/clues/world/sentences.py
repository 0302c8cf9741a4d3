"""Say in a sentence what a clue of this group found in a message."""

from mailfilter.clues.wording import DISGUISED
from mailfilter.clues.world.answers import Answer, linked_to, naming, sent_from, signed_too_by
from mailfilter.clues.world.claims import brand_in
from mailfilter.clues.world.looks import Look
from mailfilter.clues.world.repute import REPUTABLE, Repute, repute_of
from mailfilter.clues.world.source import Source, source_of
from mailfilter.mail.domains import registered_domain
from mailfilter.mail.message import Message

_DESCRIBED = {
    Repute.FAMOUS: "one of the best-known domains",
    Repute.KNOWN: "a well-known domain",
    Repute.FREE_MAIL: "a mail service where anyone can have an address",
    Repute.RELAY: "a service that passes on the mail sent to an alias",
    Repute.BULK_MAILER: "a service that sends mail for others",
    Repute.UNKNOWN: "a domain that nobody knows",
    Repute.SHORTENER: "a shortener that hides where a link leads",
    Repute.FREE_HOSTING: "a place that anyone can use",
    Repute.THROW_AWAY: "a cheap domain that nobody knows",
}
_SENTENCES = {
    DISGUISED: "Some of its text is disguised.",
    Answer.FROM_HOME: "It came from your own domain.",
    Answer.FAILED_CHECK: "It claims to come from {domain}, but your provider found that untrue.",
    Answer.CLAIMS_OWNER: "It claims to come from your own address, but came from outside without proof.",
    Answer.CALL_BACK: "It names a brand, a sum and a number to call, but came from {source}.",
    Answer.LIKE_A_FORGERY: "It claims to come from {domain}, without proof, and links to an obscure site.",
    Answer.OWN_LINKS: "All of its links lead to {domain}, the sender's own domain.",
    Answer.MASKED_LINK: "A link shows a well-known site, but leads somewhere else.",
    Answer.FITTING_NAME: "The sender's name fits its domain, {domain}.",
    Answer.BRAND_IN_NAME: "The name says {named}, but it came from {source}.",
    Answer.BRAND_IN_SUBJECT: "The subject says {mentioned}, but it came from {source}.",
    Answer.GOOD_SENDERS_NAME: "You know the name {name}, but not from {domain}.",
    Answer.OWNERS_DOMAIN_IN_NAME: "The name shows your own domain, but it came from {source}.",
    Answer.REPLIES_ELSEWHERE: "Replies would go to another domain, {reply}.",
    Answer.REPLIES_TO_FREE_MAIL: "Replies would go to another address, at {reply}.",
    Answer.ADDRESS_IN_SUBJECT: "The subject repeats the address that it was sent to.",
    Answer.TO_NOBODY: "It names no recipient.",
    Answer.TO_OTHERS: "It is not addressed to you.",
    Answer.IN_THREAD: "It answers an earlier message.",
    Answer.UNDECLARED_BULK: "It is bulk mail, but lacks the header that lets a mail program unsubscribe you.",
    Look.DECORATED_NAME: "The sender's name is decorated with symbols.",
    Look.OTHER_DOMAIN_AS_NAME: "The name shows another domain, but it came from {source}.",
    Look.RANDOM_TAG: "The name or the subject has a random tag, which spam adds to make each copy differ.",
    Look.RESPELLED: "A word in the name or the subject is respelled to fool filters.",
    Look.ADDRESS_FROM_NAME: "A program made the sender's address from its name.",
    Look.RANDOM_ADDRESS: "The sender's address looks machine-made.",
    Look.RANDOM_DOMAIN: "Its domain, {domain}, looks machine-made.",
    Look.FORGED_DOMAIN: "It claims to come from {domain}, but your provider found that untrue.",
    Look.DECORATED_SUBJECT: "The subject is decorated with a run of symbols.",
    Look.SHOUTED_SUBJECT: "The subject is all in capitals.",
    Look.NO_SUBJECT: "It has no subject.",
    Look.PICTURE_ONLY: "It has pictures, and hardly any text.",
    Look.HIDDEN_TEXT: "Much of its text is hidden from you.",
    Look.INSECURE_LINK: "It has an unencrypted link to an obscure site.",
    Look.RANDOM_LINK: "It links to a domain that looks like random letters.",
    Look.LINK_WITH_OWNER: "A link would hand your address to an obscure site.",
    Look.DISPOSABLE_BUTTON: "A button leads to a throw-away site.",
    Look.FOREIGN_BUTTONS: "Every button leads to an obscure site that is not the sender's.",
    Look.BRAND_AS_BAIT: "It opens with a brand's name, but links only to obscure sites.",
}


def in_words(token: str, message: Message) -> str:
    """Empty for a token that says nothing of note. It may quote the message, so it is not safe as markup."""
    if not token.startswith(("world:", "look:")):
        return ""
    source = source_of(message)
    is_about_sender = token in (
        sent_from(source.repute),
        *(naming(source.repute, is_named=it) for it in (True, False)),
    )
    if is_about_sender and source.has_failed:
        return _SENTENCES[Answer.FAILED_CHECK].format(domain=source.domain)
    if source.has_own_domain and source.repute not in REPUTABLE:
        if token == naming(source.repute, is_named=True):
            return f"It calls itself what its domain is called, {source.domain}."
        if token == naming(source.repute, is_named=False):
            return f"Apart from links and addresses, nothing in it is named like its domain, {source.domain}."
    described = f"{source.domain}, {_DESCRIBED[source.repute]}" if source.domain else "no proper address"
    if source.has_failed:
        described = f"somebody who only pretends to be {source.domain}"
    if is_about_sender:
        verb = "really came" if source.is_signed else "claims, without proof, to come"
        return f"It {verb if source.repute in REPUTABLE else 'came'} from {described}."
    return _about_another_host(token, source) or _SENTENCES.get(token, "").format(
        name=source.name,
        domain=source.domain,
        source=described,
        named=brand_in(source.name),
        mentioned=brand_in(message.envelope.subject),
        reply=source.reply_host,
    )


def _about_another_host(token: str, source: Source) -> str:
    linked = sorted(host for host in source.linked_hosts if registered_domain(host) != source.domain)
    for hosts, token_for, verb in (
        (linked, linked_to, "links to"),
        (source.other_signers(), signed_too_by, "is also signed by"),
    ):
        for host in hosts:
            if token == token_for(repute := repute_of(host)):
                return f"It {verb} {registered_domain(host)}, {_DESCRIBED[repute]}."
    return ""
