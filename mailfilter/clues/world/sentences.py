"""Say in a sentence what a clue of this group found in a message."""

from dataclasses import replace

from mailfilter.clues.wording import DISGUISED
from mailfilter.clues.world.answers import Answer, linked_to, naming, sent_from, signed_too_by
from mailfilter.clues.world.claims import brand_in
from mailfilter.clues.world.looks import Look
from mailfilter.clues.world.repute import REPUTABLE, Repute, repute_of
from mailfilter.clues.world.source import Source, source_of
from mailfilter.language import ENGLISH, Language, translatable
from mailfilter.mail.domains import registered_domain
from mailfilter.mail.literals import is_network_address, whole_host
from mailfilter.mail.message import Message

_DESCRIBED = {
    # Translators: Each "That is" follows a sentence that ends in a domain, such as "It links to a.example."
    Repute.FAMOUS: translatable("That is one of the best-known domains."),
    Repute.KNOWN: translatable("That is a well-known domain."),
    Repute.FREE_MAIL: translatable("That is a mail service where anyone can have an address."),
    Repute.RELAY: translatable("That is a service that passes on the mail sent to an alias."),
    Repute.BULK_MAILER: translatable("That is a service that sends mail for others."),
    Repute.UNKNOWN: translatable("That is a domain that nobody knows."),
    Repute.SHORTENER: translatable("That is a shortener that hides where a link leads."),
    Repute.FREE_HOSTING: translatable("That is a place that anyone can use."),
    Repute.THROW_AWAY: translatable("That is a cheap domain that nobody knows."),
}
_SENTENCES = {
    # Translators: In these reasons, "it" is an email. A {domain} is a name such as shop.example.
    DISGUISED: translatable("Some of its text is disguised."),
    Answer.FROM_HOME: translatable("It came from your own domain."),
    Answer.FAILED_CHECK: translatable(
        "It claims to come from {domain}, but the mail provider found that untrue."
    ),
    Answer.CLAIMS_OWNER: translatable(
        "It claims to come from your own address, but came from outside without proof."
    ),
    Answer.CALL_BACK: translatable("It names a brand, a sum and a number to call, but came from {domain}."),
    Answer.LIKE_A_FORGERY: translatable(
        "It claims to come from {domain}, without proof, and links to an obscure site."
    ),
    Answer.OWN_LINKS: translatable("All of its links lead to {domain}, the sender's own domain."),
    Answer.MASKED_LINK: translatable("A link shows a well-known site, but leads somewhere else."),
    Answer.FITTING_NAME: translatable("The sender's name fits its domain, {domain}."),
    Answer.BRAND_IN_NAME: translatable("The name says {brand}, but it came from {domain}."),
    Answer.BRAND_IN_SUBJECT: translatable("The subject says {subject_brand}, but it came from {domain}."),
    Answer.GOOD_SENDERS_NAME: translatable("You know the name {name}, but not from {domain}."),
    Answer.OWNERS_DOMAIN_IN_NAME: translatable("The name shows your own domain, but it came from {domain}."),
    # Translators: {reply} is a domain.
    Answer.REPLIES_ELSEWHERE: translatable("Replies would go to another domain, {reply}."),
    Answer.REPLIES_TO_FREE_MAIL: translatable("Replies would go to another address, at {reply}."),
    Answer.ADDRESS_IN_SUBJECT: translatable("The subject repeats the address that it was sent to."),
    Answer.TO_NOBODY: translatable("It names no recipient."),
    Answer.TO_OTHERS: translatable("It is not addressed to you."),
    Answer.IN_THREAD: translatable("It answers an earlier message."),
    Answer.UNDECLARED_BULK: translatable(
        "It is bulk mail, but lacks the header that lets a mail program unsubscribe."
    ),
    Look.DECORATED_NAME: translatable("The sender's name is decorated with symbols."),
    Look.OTHER_DOMAIN_AS_NAME: translatable("The name shows another domain, but it came from {domain}."),
    Look.RANDOM_TAG: translatable(
        "The name or the subject has a random tag, which spam adds to make each copy differ."
    ),
    Look.RESPELLED: translatable("A word in the name or the subject is respelled to fool filters."),
    Look.ADDRESS_FROM_NAME: translatable("A program made the sender's address from its name."),
    Look.RANDOM_ADDRESS: translatable("The sender's address looks machine-made."),
    Look.RANDOM_DOMAIN: translatable("Its domain, {domain}, looks machine-made."),
    Look.FORGED_DOMAIN: translatable(
        "It claims to come from {domain}, but the mail provider found that untrue."
    ),
    Look.DECORATED_SUBJECT: translatable("The subject is decorated with a run of symbols."),
    Look.SHOUTED_SUBJECT: translatable("The subject is all in capitals."),
    Look.NO_SUBJECT: translatable("It has no subject."),
    Look.PICTURE_ONLY: translatable("It has pictures, and hardly any text."),
    Look.HIDDEN_TEXT: translatable("Much of its text is hidden."),
    Look.INSECURE_LINK: translatable("It has an unencrypted link to an obscure site."),
    Look.RANDOM_LINK: translatable("It links to a domain that looks like random letters."),
    Look.LINK_WITH_OWNER: translatable("A link would hand your address to an obscure site."),
    Look.DISPOSABLE_BUTTON: translatable("A button leads to a throw-away site."),
    Look.FOREIGN_BUTTONS: translatable("Every button leads to an obscure site that is not the sender's."),
    Look.BRAND_AS_BAIT: translatable("It opens with a brand's name, but links only to obscure sites."),
}
# In place of the sentences that speak to the mailbox's owner.
_FOR_CARER: dict[str, str] = {
    Answer.FROM_HOME: translatable("It came from the recipient's own domain."),
    Answer.CLAIMS_OWNER: translatable(
        "It claims to come from the recipient's own address, but came from outside without proof."
    ),
    Answer.GOOD_SENDERS_NAME: translatable("The recipient knows the name {name}, but not from {domain}."),
    Answer.OWNERS_DOMAIN_IN_NAME: translatable(
        "The name shows the recipient's own domain, but it came from {domain}."
    ),
    Answer.TO_OTHERS: translatable("It is addressed to someone else."),
    Look.LINK_WITH_OWNER: translatable("A link would hand the recipient's address to an obscure site."),
}
# These set a claim against the domain that the message came from, so a word on that domain follows.
_ABOUT_SOURCE = {
    Answer.CALL_BACK,
    Answer.BRAND_IN_NAME,
    Answer.BRAND_IN_SUBJECT,
    Answer.OWNERS_DOMAIN_IN_NAME,
    Look.OTHER_DOMAIN_AS_NAME,
}
# Translators: It follows a sentence that ends in an IP address, such as "It links to 192.0.2.1."
_NETWORK_ADDRESS = translatable("That is a bare network address, with no name.")
_NO_ADDRESS = translatable("It came from no proper address.")


def in_words(
    token: str, message: Message, language: Language = ENGLISH, *, is_for_carer: bool = False
) -> str:
    """Empty for a token that says nothing of note. It may quote the message, so it is not safe as markup."""
    if not token.startswith(("world:", "look:")):
        return ""
    source = _with_whole_literals(source_of(message))
    about_host = _about_sender(token, source, language) or _about_another_host(token, source, language)
    if about_host:
        return about_host
    if token not in _SENTENCES:
        return ""
    if token in _ABOUT_SOURCE and not source.domain:
        return language.gettext(_NO_ADDRESS)
    text = _FOR_CARER[token] if is_for_carer and token in _FOR_CARER else _SENTENCES[token]
    sentence = language.gettext(
        text,
        name=source.name,
        domain=source.domain,
        brand=brand_in(source.name),
        subject_brand=brand_in(message.envelope.subject),
        reply=source.reply_host,
    )
    if token not in _ABOUT_SOURCE:
        return sentence
    if source.has_failed:
        forged = language.gettext("Even that address is forged.")
        return f"{sentence} {forged}"
    return _with_repute(sentence, source.domain, source.repute, language)


def _with_whole_literals(source: Source) -> Source:
    """For showing only. The clues take `[192.0.2.1]` for a name, whose domain would be `2.1]`."""
    message = source.message
    if is_network_address(source.host):
        source = replace(source, domain=whole_host(f"{source.mailbox}@{source.host}", message))
    if is_network_address(source.reply_host):
        source = replace(source, reply_host=whole_host(message.envelope.author.behind, message))
    return source


def _about_sender(token: str, source: Source, language: Language) -> str:
    """Empty unless the token tells of the sender's repute."""
    named = naming(source.repute, is_named=True)
    unnamed = naming(source.repute, is_named=False)
    if token not in (sent_from(source.repute), named, unnamed):
        return ""
    domain = source.domain
    if source.has_failed:
        return language.gettext(_SENTENCES[Answer.FAILED_CHECK], domain=domain)
    if not domain:
        return language.gettext(_NO_ADDRESS)
    is_reputable = source.repute in REPUTABLE
    if source.has_own_domain and not is_reputable:
        if token == named:
            return language.gettext("It calls itself what its domain is called, {domain}.", domain=domain)
        if token == unnamed:
            return language.gettext(
                "Apart from links and addresses, nothing in it is named like its domain, {domain}.",
                domain=domain,
            )
    if not is_reputable:
        sentence = language.gettext("It came from {domain}.", domain=domain)
    elif source.is_signed:
        sentence = language.gettext("It really came from {domain}.", domain=domain)
    else:
        sentence = language.gettext("It claims, without proof, to come from {domain}.", domain=domain)
    return _with_repute(sentence, domain, source.repute, language)


def _about_another_host(token: str, source: Source, language: Language) -> str:
    """Empty unless the token tells of a host that the message links to, or that signed it."""
    for host in sorted(source.foreign_hosts):
        if token == linked_to(repute_of(host)):
            sentence = language.gettext("It links to {domain}.", domain=registered_domain(host))
            return _with_repute(sentence, host, repute_of(host), language)
    for host in source.other_signers():
        if token == signed_too_by(repute_of(host)):
            sentence = language.gettext("It is also signed by {domain}.", domain=registered_domain(host))
            return _with_repute(sentence, host, repute_of(host), language)
    return ""


def _with_repute(sentence: str, host: str, repute: Repute, language: Language) -> str:
    description = _NETWORK_ADDRESS if is_network_address(host) else _DESCRIBED[repute]
    return f"{sentence} {language.gettext(description)}"
