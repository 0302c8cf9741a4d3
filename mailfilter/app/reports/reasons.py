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
from mailfilter.mail.message import Message

MOST_SENTENCES = 5
SLIGHTEST_WEIGHT = 0.05
_ALARMING = WARNINGS.union(map(sent_from, DISPOSABLE), Look)  # no owner would take these for good signs

RULES = {
    Rule.BLOCKED: "The sender is on your block list.",
    Rule.ALLOWED: "The sender is on your allow list.",
    Rule.OWN_MAIL: "It really comes from your own address.",
    Rule.REPLY: "It answers a message of yours.",
    Rule.CORRESPONDENT: "You write to this sender, and it really comes from them.",
    Rule.RESCUED_SENDER: "You rescued a message from this sender.",
    Rule.REGULAR_SENDER: "You keep this sender's mail, and this came the same way.",
    Rule.COPIED_SENDER: "You keep this sender's mail. The junked mail that it resembles was someone else's.",
    Rule.ANOTHER_KIND: "Only this sender's mailings were junked, and this is a message of another kind.",
    Rule.JUNKED_SENDER: "You junked several like it from this sender.",
    Rule.NEAR_COPY: "It is nearly the same as a message that you junked.",
    Rule.FORGED: "You keep this sender's real mail, and your provider found that this is not theirs.",
    Rule.HOUSEHOLD: "Someone in your household junked this message, or one nearly the same.",
}
THEMES = (
    "wording",
    "wording",
    "wording",
    "sender",
    "headers",
    "layout",
    "domains and form",
    "domains and form",
)  # by Group
# Tokens are a stored format, so those that read badly are reworded here.
_REWORDED = {
    r"subject:0 in 4 letters.*": "few capitals in the subject",
    r"subject:[1-4] in 4 letters.*": "many capitals in the subject",
    r"style:0 in 16 words.*": "few words in capitals",
    r"style:\S+ in 16 words.*": "many words in capitals",
    r"form:sent by (.*)@": r"sender's address begins with \1",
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
    for pattern, name in _REWORDED.items():
        if found := re.fullmatch(pattern, token):
            return found.expand(name)
    kind, _, value = token.partition(":") if ":" in token else ("", "", token)
    return _KIND_NAMES.get(kind, f"{kind}: {{}}").replace("{}", value)


def theme_of(clue: Clue) -> str:
    return THEMES[clue.key >> GROUP_SHIFT]


def theme_weights(decision: Decision) -> dict[str, float]:
    weights: dict[str, float] = defaultdict(float)
    for theme, weight in zip(THEMES, decision.group_weights, strict=False):
        weights[theme] += weight
    return weights


def reasons_for(decision: Decision, message: Message | None, names: Mapping[int, str]) -> list[Reason]:
    """A rule, then the signs that the owner can check, the weightiest first. `names` gives the tokens."""
    weights: dict[str, float] = defaultdict(float)
    for clue in decision.clues:
        token = names.get(clue.key, "")
        if message and (clue.weight > 0 or token not in _ALARMING) and (sentence := in_words(token, message)):
            weights[sentence] += clue.weight
    reasons = [Reason(*pair) for pair in weights.items() if abs(pair[1]) >= SLIGHTEST_WEIGHT]
    reasons.sort(key=lambda reason: -abs(reason.weight or 0))
    ruled = [Reason(RULES[Rule(decision.rule)], None)] if decision.rule else []
    return (ruled + reasons)[:MOST_SENTENCES]
