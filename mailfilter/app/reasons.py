"""Say why a message got its verdict, in a few plain sentences. Pure."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from mailfilter.clues.groups import Group
from mailfilter.clues.keys import GROUP_SHIFT
from mailfilter.clues.world.sentences import in_words
from mailfilter.domain.decision import Clue, Decision
from mailfilter.domain.rule import Rule
from mailfilter.mail.message import Message
from mailfilter.text import counted

MOST_SENTENCES = 5
SLIGHTEST_WEIGHT = 0.05
_FROM = re.compile(r"from:(?:\*\.)?(\S+)")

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
    "sender": "Its sender is like that of {}",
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
    "id": "pattern in its headers: {}",
    "mailer": "mail program: {}",
    "list": "mailing list {}",
    "date": "sender's clock: {}",
    "route": "travelled by {}",
    "link": "links: {}",
    "image": "pictures: {}",
    "html": "has the HTML element {}",
    "world": "{}",
    "form": "its form: {}",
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
    if message:  # each of the world's clues is a theme of its own
        themes.pop("reputation", None)
        for clue in decision.clues:
            if theme_of(clue) == "reputation" and (sentence := in_words(names.get(clue.key, ""), message)):
                weights[sentence] += clue.weight
    for theme, weight in themes.items():
        agreeing = [clue for clue in decision.clues if theme_of(clue) == theme and clue.weight * weight > 0]
        weights[_likeness(theme, weight > 0, agreeing, names)] += weight
    reasons = [Reason(*pair) for pair in weights.items() if abs(pair[1]) >= SLIGHTEST_WEIGHT]
    reasons.sort(key=lambda reason: -abs(reason.weight or 0))
    ruled = [Reason(RULES[Rule(decision.rule)], None)] if decision.rule else []
    return (ruled + reasons)[:MOST_SENTENCES] or [Reason("Little in it speaks for spam or against.", 0.0)]


def _likeness(theme: str, is_spammy: bool, clues: Sequence[Clue], names: Mapping[int, str]) -> str:
    """The count is that of one strong clue that earlier mail bears out, best of all a word or a sender."""
    tokens = {clue: names.get(clue.key, "") for clue in clues}
    words = {clue: word for clue, token in tokens.items() if (word := _telling_word(token))}
    origins = {clue: found[1] for clue, token in tokens.items() if (found := _FROM.match(token))}
    noun = "earlier spam" if is_spammy else "earlier good message"
    for clue in [*words, *origins, *clues]:
        own, other = (clue.spam_count, clue.ham_count)[:: 1 if is_spammy else -1]
        if own > other:
            others = counted(own, noun) if own > 1 else f"an {noun}"
            if clue in origins:
                return f"It says that it is from {origins[clue]}, as {others} did."
            ending = f", which also said “{words[clue]}”." if clue in words else "."
            return _LIKENESSES[theme].format(others) + ending
    quoted = ", ".join(f"“{word}”" for word in list(dict.fromkeys(words.values()))[:3])
    typical = "typical spam" if is_spammy else "typical good mail"
    return _LIKENESSES[theme].format(typical) + (f": {quoted}." if quoted else ".")


def _telling_word(token: str) -> str:
    """Only letters, so that no code or number is ever quoted, and none of the little words."""
    kind, _, word = token.rpartition(":")
    is_telling = word.isalpha() and (len(word) > 3 or not word.isascii())
    return word.lower() if kind in ("", "subject", "capitals") and is_telling else ""
