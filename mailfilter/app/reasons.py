"""Say why a message got its verdict, in a few plain sentences. Pure."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mailfilter.clues.groups import Group
from mailfilter.clues.keys import GROUP_SHIFT
from mailfilter.domain.decision import Clue, Decision
from mailfilter.mail.message import Message
from mailfilter.text import counted

MOST_SENTENCES = 5
SLIGHTEST_WEIGHT = 0.05

RULES = {
    "blocked": "The sender is on your block list.",
    "allowed": "The sender is on your allow list.",
    "reply": "It answers a message of yours.",
    "correspondent": "You write to this sender, and it really comes from them.",
    "rescued sender": "You rescued a message from this sender.",
    "regular sender": "You keep this sender's mail, and this came the same way.",
    "junked sender": "You junked several like it from this sender.",
    "near copy": "It is nearly the same as a message that you junked.",
}
THEMES = {
    Group.WORDS: "wording",
    Group.PAIRS: "wording",
    Group.SUBJECT: "wording",
    Group.SENDER: "sender",
    Group.HEADERS: "headers",
    Group.LAYOUT: "layout",
    Group.WORLD: "reputation",
}
# How a theme's sentence goes, given what the message is like.
_LIKENESSES = {
    "wording": "Worded like {}",
    "sender": "Its sender's name and address are like those of {}",
    "headers": "Addressed and sent in the same way as {}",
    "layout": "Its links and layout are like those of {}",
    "reputation": "Its domains are about as well known as those of {}",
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
    "id": "made by software with the pattern {}",
    "mailer": "mail program: {}",
    "list": "mailing list {}",
    "date": "sender's clock: {}",
    "route": "travelled by {}",
    "link": "links: {}",
    "image": "pictures: {}",
    "html": "has the HTML element {}",
    "world": "{}",
}


class Reason(NamedTuple):
    sentence: str
    weight: float | None  # what it added to the score; None for a rule, which overrides the score


def readable(token: str) -> str:
    kind, _, value = token.partition(":") if ":" in token else ("", "", token)
    return _KIND_NAMES.get(kind, f"{kind}: {{}}").replace("{}", value)


def theme_of(clue: Clue) -> str:
    return THEMES[Group(clue.key >> GROUP_SHIFT)]


def theme_weights(decision: Decision) -> dict[str, float]:
    """Of all its clues. A decision stored by release 0.1 has only its strongest to go by."""
    shares = [(THEMES[Group(group)], weight) for group, weight in enumerate(decision.group_weights)]
    weights: dict[str, float] = defaultdict(float)
    for theme, weight in shares or [(theme_of(clue), clue.weight) for clue in decision.clues]:
        weights[theme] += weight
    return weights


def reasons_for(decision: Decision, message: Message | None, names: Mapping[int, str]) -> list[Reason]:
    """The weightiest first. `names` gives the clues' tokens, as far as the message is still at hand."""
    themes = theme_weights(decision)
    weights: dict[str, float] = defaultdict(float)
    for theme, weight in themes.items():
        agreeing = [clue for clue in decision.clues if theme_of(clue) == theme and clue.weight * weight > 0]
        weights[_likeness(theme, weight > 0, agreeing, names)] += weight
    reasons = [Reason(*pair) for pair in weights.items() if abs(pair[1]) >= SLIGHTEST_WEIGHT]
    reasons.sort(key=lambda reason: -abs(reason.weight or 0))
    ruled = [Reason(RULES[decision.rule], None)] if decision.rule else []
    return (ruled + reasons)[:MOST_SENTENCES] or [Reason("Nothing in it speaks for spam or against.", 0.0)]


def _likeness(theme: str, is_spammy: bool, clues: Sequence[Clue], names: Mapping[int, str]) -> str:
    """The count is that of the theme's strongest clue that earlier mail bears out."""
    noun, typical = ("spam", "spam") if is_spammy else ("good message", "good mail")
    tokens = {clue: names.get(clue.key, "") for clue in clues}
    words = {clue: word for clue, token in tokens.items() if (word := _telling_word(token))}
    for clue in [*words, *clues]:
        own, other = (clue.spam_count, clue.ham_count)[:: 1 if is_spammy else -1]
        if own > other:
            others = counted(own, f"earlier {noun}")
            if tokens[clue].startswith("from:"):
                origin = tokens[clue].removeprefix("from:").removeprefix("*.").partition(" ")[0]
                return f"It comes from {origin}, as {others} did."
            return _LIKENESSES[theme].format(others) + (
                f", which also said “{words[clue]}”." if clue in words else "."
            )
    quoted = ", ".join(f"“{word}”" for word in list(dict.fromkeys(words.values()))[:3])
    return _LIKENESSES[theme].format(f"typical {typical}") + (f": {quoted}." if quoted else ".")


def _telling_word(token: str) -> str:
    """Only letters, so that no code or number is ever quoted, and none of the little words."""
    kind, _, word = token.rpartition(":")
    is_telling = word.isalpha() and (len(word) > 3 or not word.isascii())
    return word.lower() if kind in ("", "subject", "capitals") and is_telling else ""
