"""`mailfilter explain`"""

import re
import sys
from pathlib import Path
from typing import Any

import click

from mailfilter.account.judge.judge import CLUES
from mailfilter.app.choosing import Choice, chosen_judge, find_messages, is_id
from mailfilter.app.reports.explain import Grounds, explain_now, explain_past, load_message
from mailfilter.app.reports.reasons import Reason, readable, theme_of, theme_weights
from mailfilter.app.reports.stamp import STAMP_SENTENCES
from mailfilter.cli.options import FILE, account_option, config_option, json_option
from mailfilter.cli.terminal import local, on_terminal, say_json
from mailfilter.config import load_settings
from mailfilter.domain.decision import FOR_OWNERS, Decision
from mailfilter.mail.message import text_message
from mailfilter.text import printable


@click.command()
@click.argument("name", metavar="[ID | FILE]", required=False)
@click.option("--text", help="A bare text, such as an SMS.")
@click.option("--model", type=FILE, help="Use this model file, and no rules.")
@click.option(
    "--clues",
    metavar="[N]",
    is_flag=False,
    flag_value=str(CLUES),
    help=f"List the weightiest N clues. Default: {CLUES}.",
)
@json_option
@account_option
@config_option
def explain(name: str | None, text: str | None, clues: str | None, as_json: bool, **options: Any) -> None:
    """Show why a message gets its verdict.

    It takes an id from history, a file, standard input or --text. It gives the reasons in words. --clues
    adds a table of clues, which add up to the score. Without a config it uses the shipped starter.

    \b
    Examples:
      mailfilter explain 3fa4c81d07
      mailfilter explain suspicious.eml --clues
      mailfilter explain --text "Winner! Claim your lottery cash prize now"
    """
    if clues is not None and name is None and text is None and _names_a_message(clues):
        name = clues
        clues = str(CLUES)
    clue_count = _count_in(clues)
    if name is not None and text is not None:
        raise click.UsageError("Give an id, a file or --text, but only one.")
    if name is None and text is None and on_terminal():
        raise click.UsageError("Give an id from mailfilter history, a file or --text, or pipe a message in.")
    grounds = _find_grounds(name, text, Choice(**options))
    if as_json:
        say_json(_as_json(grounds, clue_count or CLUES))
    else:
        click.echo(_as_text(grounds, clue_count))


def _names_a_message(word: str) -> bool:
    """Whether the word after --clues is an id or a file. The count is optional, so click takes either."""
    if is_id(word) or not word.isdecimal():
        return True
    return on_terminal() and Path(word).exists()  # some mail programs name their files by number


def _count_in(clues: str | None) -> int:
    """How many clues to list. It is 0 without --clues."""
    if clues is None:
        return 0
    if not re.fullmatch(r"[0-9]{1,18}", clues) or int(clues) < 1:
        raise click.BadParameter(f"{printable(clues, 80)} is no number of 1 or more.", param_hint="--clues")
    return int(clues)


def _find_grounds(name: str | None, text: str | None, choice: Choice) -> Grounds:
    if name and is_id(name) and not Path(name).exists():
        settings = load_settings(choice.config_path)
        entries_by_account = find_messages(settings, settings.select(choice.account), [name])
        account, [entry] = entries_by_account.popitem()
        return explain_past(settings, account, entry)
    message = load_message(name or "-", sys.stdin.buffer) if text is None else text_message(text)
    with chosen_judge(choice) as (judge, acquaintance):
        return explain_now(message, judge, acquaintance)


def _as_json(grounds: Grounds, limit: int) -> dict[str, Any]:
    decision = grounds.decision
    listed = decision.clues[:limit]
    return {
        "sender": grounds.sender,
        "subject": grounds.subject,
        "category": grounds.category,
        "stamp": grounds.stamp,
        "verdict": decision.verdict,
        "score": decision.score,
        "threshold": decision.threshold,
        "rule": decision.rule,
        "bias": decision.bias,
        "reasons": [reason._asdict() for reason in grounds.reasons],
        "clues": [
            {"token": grounds.names.get(key), "weight": weight, "spam": spam, "ham": ham}
            for key, weight, spam, ham in listed
        ],
        "rest": _unlisted_weight(decision, limit),
        "rest_count": decision.rest_count + len(decision.clues) - len(listed),
        "notes": _notes(grounds, limit),
    }


def _unlisted_weight(decision: Decision, limit: int) -> float:
    return decision.score - decision.bias - sum(clue.weight for clue in decision.clues[:limit])


def _as_text(grounds: Grounds, limit: int) -> str:
    reason_lines = [_reason_line(reason) for reason in grounds.reasons]
    blocks = [[*_summary(grounds), "", *reason_lines]]
    if limit:
        blocks.append(_table(grounds, limit))
    if notes := _notes(grounds, limit):
        blocks.append([printable(note) for note in notes])
    return "\n\n".join("\n".join(block).rstrip() for block in blocks)


def _summary(grounds: Grounds) -> list[str]:
    decision = grounds.decision
    details = {
        "Sender": grounds.sender,
        "Stamp": STAMP_SENTENCES[grounds.stamp] if grounds.stamp else "",
        "Subject": grounds.subject,
        "Category": grounds.category,
        "Verdict": FOR_OWNERS[decision.verdict],
        "Score": f"{decision.score:+.2f}; the threshold for spam is {decision.threshold:+.2f}",
        "Parts": _parts_of_score(decision) if decision.group_weights else "",
        "Rule": f"{decision.rule}. This overrides the score." if decision.rule else "",
    }
    return [f"{title:8} {printable(text, 200)}" for title, text in details.items() if text]


def _parts_of_score(decision: Decision) -> str:
    weights = theme_weights(decision) | {"base rate": decision.bias}
    weightiest_first = sorted(weights.items(), key=lambda part: -abs(part[1]))
    return ", ".join(f"{title} {weight:+.2f}" for title, weight in weightiest_first if round(weight, 2))


def _reason_line(reason: Reason) -> str:
    sentence = printable(reason.sentence, 300)
    if reason.weight is None:
        return f"{'Rule':8} {sentence}"
    side = "Spammy" if reason.weight > 0 else "Good"
    return f"{side:8} {sentence} ({reason.weight:+.2f})"


def _table(grounds: Grounds, limit: int) -> list[str]:
    """The weightiest clues, and the sums that make up the rest of the score."""
    decision = grounds.decision
    listed = decision.clues[:limit]
    lines = [f"{'weight':>8} {'spam':>7} {'good':>7}  clue"]
    for clue in listed:
        token = grounds.names.get(clue.key)
        name = printable(readable(token), 90) if token else f"(a clue of its {theme_of(clue)})"
        lines.append(f"{clue.weight:+8.2f} {clue.spam_count:7,} {clue.ham_count:7,}  {name}")
    totals = _other_clues(decision, limit) | {"base rate": decision.bias, "score": decision.score}
    lines += [f"{weight:+8.2f} {'':15}  {title}" for title, weight in totals.items()]
    if any(not clue.spam_count and not clue.ham_count for clue in listed):
        lines.append("A clue with no counts is known to the starter alone.")
    return lines


def _other_clues(decision: Decision, limit: int) -> dict[str, float]:
    """The weight of the clues that are not listed, by theme where the decision has kept that."""
    if not decision.group_weights:
        return {"other clues": _unlisted_weight(decision, limit)}
    rests = theme_weights(decision)
    for clue in decision.clues[:limit]:
        rests[theme_of(clue)] -= clue.weight
    return {f"other clues of its {theme}": rest for theme, rest in rests.items() if abs(rest) >= 0.005}


def _notes(grounds: Grounds, limit: int) -> list[str]:
    notes = _history(grounds, limit)
    if not limit and not grounds.decision.rule and _wording_counted_most(grounds.decision):
        return [*notes, "Its wording counted most. To see the words, add --clues."]
    return notes


def _wording_counted_most(decision: Decision) -> bool:
    weights = theme_weights(decision)
    wording = weights.pop("wording", 0)
    return abs(wording) > sum(abs(weight) for weight in weights.values())


def _history(grounds: Grounds, limit: int) -> list[str]:
    """The notes, set among what became of the message if the decision is a past one."""
    past = grounds.past
    if not past:
        return grounds.notes
    outcome = f"moved it to {past.moved_to}" if past.moved_to else "left it in place"
    origin = "It came straight to Junk. " if past.in_junk and not grounds.was_junked_by_us else ""
    notes = [f"{origin}mailfilter judged it on {local(past.decided_at or 0)}, and {outcome}.", *grounds.notes]
    if past.undone_at:
        notes.append("You have undone that move.")
    kept = len(grounds.decision.clues)
    if limit > kept and grounds.decision.rest_count > 0:
        notes.append(f"A past decision keeps only {kept} of its clues.")
    return notes
