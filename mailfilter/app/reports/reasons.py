"""Say why a message got its verdict, in a few plain sentences. Pure."""

import re
from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

from mailfilter.clues.keys import GROUP_SHIFT, Group
from mailfilter.clues.world.sentences import in_words
from mailfilter.domain.decision import Clue, Decision
from mailfilter.domain.rule import Rule
from mailfilter.mail.message import Message

MOST_SENTENCES = 5
SLIGHTEST_WEIGHT = 0.05

RULES = {
    Rule.BLOCKED: "The sender is on your block list.",
    Rule.ALLOWED: "The sender is on your allow list.",
    Rule.OWN_MAIL: "It really comes from your own address.",
    Rule.REPLY: "It answers a message of yours.",
    Rule.CORRESPONDENT: "You write to this sender, and it really comes from them.",
    Rule.RESCUED_SENDER: "You rescued a message from this sender.",
    Rule.REGULAR_SENDER: "You keep this sender's mail, and this came the same way.",
    Rule.ANOTHER_KIND: "Only this sender's mailings were junked, and this is a message of another kind.",
    Rule.JUNKED_SENDER: "You junked several like it from this sender.",
    Rule.NEAR_COPY: "It is nearly the same as a message that you junked.",
    Rule.HOUSEHOLD: "Someone in your household junked this message, or one nearly the same.",
}
THEMES = {
    Group.WORDS: "wording",
    Group.PAIRS: "wording",
    Group.SUBJECT: "wording",
    Group.SENDER: "sender",
    Group.HEADERS: "headers",
    Group.LAYOUT: "layout",
    Group.WORLD: "domains and form",
}
# Tokens are a stored format, so those that read badly are reworded here.
_REWORDED = {
    r"subject:0 in 4 letters.*": "few capitals in the subject",
    r"subject:[12] in 4 letters.*": "many capitals in the subject",
    r"subject:[34] in 4 letters.*": "a subject mostly in capitals",
    r"subject:(\S+) characters": r"a subject of \1 characters",
    r"style:0 in 16 words.*": "few words in capitals",
    r"style:(\S+) in 16 words.*": r"capitals for \1 of every 16 words",
    r"form:sent by a code@": "sender's address does not begin with a word",
    r"form:sent by (.*)@": r"sender's address begins with “\1”",
    r"address:starts like (.*)": r"sender's address begins like \1 (a is any letter, 9 any digit)",
    r"(?:id:|date:ends like).*": "a habit of the program that wrote its headers",
    r"agreement:name (?!missing)(?:is )?(.*)": r"sender's name is \1",
    r"agreement:(.*) (in|outside) sender's domain": r"\1: \2 the sender's domain",
}
_KIND_NAMES = {
    "": "the word “{}”",
    "pair": "the words “{}”",
    "capitals": "“{}” in capitals",
    "number": "a number like {}",
    "mark": "the marks {}",
    "style": "text with {}",
    "subject": "in the subject: {}",
    "from": "from {}",
    "relay": "handed over by {}",
    "signer": "signed by {}",
    "auth": "your provider's check: {}",
    "name": "in the sender's name: {}",
    "address": "sender's address: {}",
    "agreement": "{}",
    "header": "has the header {}",
    "domain": "domain in {}",
    "to": "addressed to {}",
    "part": "has a part: {}",
    "mailer": "mail program: {}",
    "list": "mailing list {}",
    "date": "sender's clock: {}",
    "route": "travelled by {}",
    "link": "links: {}",
    "image": "pictures: {}",
    "html": "has the HTML element {}",
    "world": "{}",
    "form": "{}",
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
    return THEMES[Group(clue.key >> GROUP_SHIFT)]


def theme_weights(decision: Decision) -> dict[str, float]:
    weights: dict[str, float] = defaultdict(float)
    for theme, weight in zip(THEMES.values(), decision.group_weights, strict=False):
        weights[theme] += weight
    return weights


def reasons_for(decision: Decision, message: Message | None, names: Mapping[int, str]) -> list[Reason]:
    """A rule, then the signs that the owner can check, the weightiest first. `names` gives the tokens."""
    weights: dict[str, float] = defaultdict(float)
    for clue in decision.clues:
        if message and (sentence := in_words(names.get(clue.key, ""), message)):
            weights[sentence] += clue.weight
    reasons = [Reason(*pair) for pair in weights.items() if abs(pair[1]) >= SLIGHTEST_WEIGHT]
    reasons.sort(key=lambda reason: -abs(reason.weight or 0))
    ruled = [Reason(RULES[Rule(decision.rule)], None)] if decision.rule else []
    return (ruled + reasons)[:MOST_SENTENCES]
