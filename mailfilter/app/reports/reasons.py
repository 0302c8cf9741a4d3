"""Say why a message got its verdict, in a few plain sentences. Pure."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from mailfilter.clues.keys import GROUP_SHIFT
from mailfilter.clues.world.answers import WARNINGS, sent_from
from mailfilter.clues.world.looks import Look
from mailfilter.clues.world.repute import DISPOSABLE
from mailfilter.clues.world.sentences import in_words
from mailfilter.domain.decision import Clue, Decision, Rule
from mailfilter.language import ENGLISH, Language, translatable
from mailfilter.mail.message import Message

MOST_SENTENCES = 5
SLIGHTEST_WEIGHT = 0.05
_ALARMING = WARNINGS.union(map(sent_from, DISPOSABLE), Look)  # no owner would take these for good signs

RULES = {
    Rule.BLOCKED: translatable("The sender is on your block list."),
    Rule.ALLOWED: translatable("The sender is on your allow list."),
    Rule.OWN_MAIL: translatable("It really comes from your own address."),
    Rule.REPLY: translatable("It answers a message of yours."),
    Rule.CORRESPONDENT: translatable("You write to this sender, and it really comes from them."),
    Rule.RESCUED_SENDER: translatable("You rescued a message from this sender."),
    Rule.REGULAR_SENDER: translatable("You keep this sender's mail, and this came the same way."),
    Rule.COPIED_SENDER: translatable(
        "You keep this sender's mail. The junked mail that it resembles was someone else's."
    ),
    Rule.ANOTHER_KIND: translatable(
        "Only this sender's mailings were junked, and this is a message of another kind."
    ),
    Rule.JUNKED_SENDER: translatable("You junked several like it from this sender."),
    Rule.NEAR_COPY: translatable("It is nearly the same as a message that you junked."),
    Rule.FORGED: translatable(
        "You keep this sender's real mail, and your provider found that this is not theirs."
    ),
    Rule.HOUSEHOLD: translatable("Someone in your household junked this message, or one nearly the same."),
    Rule.CARER: translatable("The person who looks after this mailbox junked it."),
}
_TRUSTED = translatable("The recipient keeps this sender's mail.")
RULES_FOR_CARER = {
    Rule.BLOCKED: translatable("The recipient has blocked this sender."),
    Rule.ALLOWED: translatable("The recipient has allowed this sender."),
    Rule.OWN_MAIL: translatable("It really comes from the recipient's own address."),
    Rule.REPLY: translatable("It answers a message that the recipient wrote."),
    Rule.CORRESPONDENT: translatable("The recipient writes to this sender, and it really comes from them."),
    Rule.RESCUED_SENDER: translatable("A message from this sender was rescued from Junk before."),
    Rule.REGULAR_SENDER: _TRUSTED,
    Rule.COPIED_SENDER: _TRUSTED,
    Rule.ANOTHER_KIND: RULES[Rule.ANOTHER_KIND],
    Rule.JUNKED_SENDER: translatable("Several like it from this sender were junked before."),
    Rule.NEAR_COPY: translatable("It is nearly the same as a message that was junked before."),
    Rule.FORGED: translatable("It poses as a sender whom the recipient knows, but it is forged."),
    Rule.HOUSEHOLD: RULES[Rule.HOUSEHOLD],  # the carer is of the same household
    Rule.CARER: RULES[Rule.CARER],
}
# The owner's word for each Group of clues, in the order of the groups.
THEMES = (
    "wording",
    "wording",
    "wording",
    "sender",
    "headers",
    "layout",
    "domains and form",
    "domains and form",
)
# Tokens are a stored format, so those that read badly are reworded here.
_REWORDED = {
    r"subject:0 in 4 letters.*": "few capitals in the subject",
    r"subject:[1-4] in 4 letters.*": "many capitals in the subject",
    r"style:0 in 16 words.*": "few words in capitals",
    r"style:\S+ in 16 words.*": "many words in capitals",
    r"form:sent by (.*)@": r"sender's address begins with \1",
    # An address literal, such as [192.0.2.1], is cut up in these as if it were a domain.
    r"from:\*\.\S*[][]\S* (.*)": r"from: a bare network address \1",
    r"address:(?:ends in|domain with) .*[][].*": "sender's address ends in a bare network address",
    r"(?:id:|date:ends like|address:starts like).*": "a habit of the program that wrote its headers",
}
_KIND_NAMES = {
    "": "the word “{}”",
    "pair": "the words “{}”",
    "capitals": "“{}” in capitals",
    "number": "a number like {}",
    "subject": "in the subject: {}",
    "relay": "handed over by {}",
    "auth": "your provider's check: {}",
    "name": "in the sender's name: {}",
    "header": "has the header {}",
    **dict.fromkeys(["agreement", "world", "form", "look", "style"], "{}"),
}


class Reason(NamedTuple):
    sentence: str
    weight: float | None  # what it added to the score; None for a rule, which overrides the score


def readable(token: str) -> str:
    """A clue's name in the table of `explain --clues`."""
    for pattern, name in _REWORDED.items():
        if match := re.fullmatch(pattern, token):
            return match.expand(name)
    if ":" not in token:
        return f"the word “{token}”"
    kind, _, value = token.partition(":")
    template = _KIND_NAMES.get(kind, f"{kind}: {{}}")
    return template.replace("{}", value)


def theme_of(clue: Clue) -> str:
    return THEMES[clue.key >> GROUP_SHIFT]


def theme_weights(decision: Decision) -> dict[str, float]:
    """What the clues of each theme added to the score."""
    weights: dict[str, float] = defaultdict(float)
    for theme, weight in zip(THEMES, decision.group_weights, strict=False):
        weights[theme] += weight
    return weights


def reasons_for(
    decision: Decision,
    message: Message | None,
    names: Mapping[int, str],
    language: Language = ENGLISH,
    *,
    is_for_carer: bool = False,
) -> list[Reason]:
    """A rule, then the signs that the owner can check, the weightiest first. `names` gives the tokens."""
    reasons = _signs(decision, message, names, language, is_for_carer)
    if decision.rule:
        reasons.insert(0, Reason(_rule_in_words(Rule(decision.rule), language, is_for_carer), None))
    return reasons[:MOST_SENTENCES]


def main_reason(
    decision: Decision,
    message: Message | None,
    names: Mapping[int, str],
    language: Language = ENGLISH,
    *,
    is_spammy: bool,
    is_for_carer: bool = False,
) -> str:
    """The best reason to take the message for spam, or else for good mail. Never empty."""
    if decision.rule and (Rule(decision.rule).verdict == "spam") == is_spammy:
        return _rule_in_words(Rule(decision.rule), language, is_for_carer)
    for sentence, weight in _signs(decision, message, names, language, is_for_carer):
        speaks_for_spam = (weight or 0) > 0
        if speaks_for_spam == is_spammy:
            return sentence
    wording = theme_weights(decision)["wording"]
    if is_spammy and wording >= SLIGHTEST_WEIGHT:
        return language.gettext("Its wording resembles that of spam.")
    if not is_spammy and wording <= -SLIGHTEST_WEIGHT:
        return language.gettext("Its wording resembles that of good mail.")
    # Translators: Given as the reason for a verdict on an email, if there is no better one.
    return language.gettext("No single sign stands out.")


def _rule_in_words(rule: Rule, language: Language, is_for_carer: bool) -> str:
    return language.gettext(RULES_FOR_CARER[rule] if is_for_carer else RULES[rule])


def _signs(
    decision: Decision,
    message: Message | None,
    names: Mapping[int, str],
    language: Language,
    is_for_carer: bool,
) -> list[Reason]:
    """The clues that can be put in a sentence, the weightiest first."""
    if message is None:
        return []
    weights: dict[str, float] = defaultdict(float)
    for clue in decision.clues:
        token = names.get(clue.key, "")
        if clue.weight <= 0 and token in _ALARMING:
            continue
        if sentence := in_words(token, message, language, is_for_carer=is_for_carer):
            weights[sentence] += clue.weight
    signs = [
        Reason(sentence, weight) for sentence, weight in weights.items() if abs(weight) >= SLIGHTEST_WEIGHT
    ]
    return sorted(signs, key=lambda sign: -abs(sign.weight or 0))
