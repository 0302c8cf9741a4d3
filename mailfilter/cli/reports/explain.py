"""`mailfilter explain`"""

import sys
from pathlib import Path
from typing import Any

import click

from mailfilter.account.judge.judge import CLUES
from mailfilter.app.choosing import Choice, chosen_judge, find_messages, is_id
from mailfilter.app.reports.explain import Grounds, explain_now, explain_past, load_message
from mailfilter.app.reports.reasons import readable, theme_of, theme_weights
from mailfilter.cli.options import FILE, account_option, config_option, json_option
from mailfilter.cli.terminal import local, on_terminal, say_json
from mailfilter.config import load_settings
from mailfilter.domain.decision import FOR_OWNERS
from mailfilter.mail.message import text_message
from mailfilter.text import printable


@click.command()
@click.argument("name", metavar="[ID | FILE]", required=False)
@click.option("--text", help="A bare text, such as an SMS.")
@click.option("--model", type=FILE, help="Use this model file, and no rules.")
@click.option(
    "--clues", type=click.IntRange(1), is_flag=False, flag_value=CLUES, help="How many clues to list."
)
@json_option
@account_option
@config_option
def explain(name: str | None, text: str | None, clues: int | None, as_json: bool, **options: Any) -> None:
    """Show why a message gets its verdict.

    It takes an id from history, a file, standard input or --text. It gives the reasons in words. --clues
    adds a table of clues, which add up to the score. Without a config it uses the shipped starter.

    \b
    Examples:
      mailfilter explain 3fa4c81d07
      mailfilter explain suspicious.eml --clues
      mailfilter explain --text "Winner! Claim your lottery cash prize now"
    """
    if name is not None and text is not None:
        raise click.UsageError("Give an id, a file or --text, but only one.")
    if name is None and text is None and on_terminal():
        raise click.UsageError("Give an id from mailfilter history, a file or --text, or pipe a message in.")
    choice = Choice(**options)
    if name and is_id(name) and not Path(name).exists():
        settings = load_settings(choice.config_path)
        [(account, [entry])] = find_messages(settings, settings.select(choice.account), [name]).items()
        grounds = explain_past(settings, account, entry)
    else:
        message = load_message(name or "-", sys.stdin.buffer) if text is None else text_message(text)
        with chosen_judge(choice) as (judge, acquaintance):
            grounds = explain_now(message, judge, acquaintance)
    if as_json:
        say_json(_as_json(grounds, clues or CLUES))
    else:
        click.echo(_as_text(grounds, clues or 0))


def _as_json(grounds: Grounds, limit: int) -> dict[str, Any]:
    decision, listed = grounds.decision, grounds.decision.clues[:limit]
    return {
        **{key: getattr(grounds, key) for key in ("sender", "subject", "category")},
        **{key: getattr(decision, key) for key in ("verdict", "score", "threshold", "rule", "bias")},
        "reasons": [reason._asdict() for reason in grounds.reasons],
        "clues": [
            {"token": grounds.names.get(key), "weight": weight, "spam": spam, "ham": ham}
            for key, weight, spam, ham in listed
        ],
        "rest": decision.score - decision.bias - sum(clue.weight for clue in listed),
        "rest_count": decision.rest_count + len(decision.clues) - len(listed),
        "notes": _notes(grounds, limit),
    }


def _as_text(grounds: Grounds, limit: int) -> str:
    decision = grounds.decision
    parts = sorted([*theme_weights(decision).items(), ("base rate", decision.bias)], key=lambda p: -abs(p[1]))
    details = {
        "Sender": grounds.sender,
        "Subject": grounds.subject,
        "Category": grounds.category,
        "Verdict": FOR_OWNERS[decision.verdict],
        "Score": f"{decision.score:+.2f}; the threshold for spam is {decision.threshold:+.2f}",
        "Parts": decision.group_weights and ", ".join(f"{it} {n:+.2f}" for it, n in parts if round(n, 2)),
        "Rule": decision.rule and f"{decision.rule}. This overrides the score.",
    }
    lines = [f"{title:8} {printable(text, 200)}" for title, text in details.items() if text] + [""]
    for sentence, weight in grounds.reasons:
        side = "Rule" if weight is None else "Spammy" if weight > 0 else "Good"
        lines.append(f"{side:8} {printable(sentence, 300)}" + (f" ({weight:+.2f})" if weight else ""))
    blocks = [lines, _table(grounds, limit) if limit else [], list(map(printable, _notes(grounds, limit)))]
    return "\n\n".join("\n".join(block).rstrip() for block in blocks if block)


def _table(grounds: Grounds, limit: int) -> list[str]:
    decision, lines = grounds.decision, [f"{'weight':>8} {'spam':>7} {'good':>7}  clue"]
    listed, rests = decision.clues[:limit], theme_weights(decision)
    for clue in listed:
        token = grounds.names.get(clue.key)
        name = printable(readable(token), 90) if token else f"(a clue of its {theme_of(clue)})"
        lines.append(f"{clue.weight:+8.2f} {clue.spam_count:7,} {clue.ham_count:7,}  {name}")
        rests[theme_of(clue)] -= clue.weight
    totals = {f"other clues of its {theme}": rest for theme, rest in rests.items() if abs(rest) >= 0.005}
    totals = totals if decision.group_weights else {"other clues": _as_json(grounds, limit)["rest"]}
    totals |= {"base rate": decision.bias, "score": decision.score}
    lines += [f"{weight:+8.2f} {'':15}  {title}" for title, weight in totals.items()]
    if any(not clue.spam_count and not clue.ham_count for clue in listed):
        lines.append("A clue with no counts is known to the starter alone.")
    return lines


def _notes(grounds: Grounds, limit: int) -> list[str]:
    notes = _history(grounds, limit)
    wording, *others = map(abs, theme_weights(grounds.decision).values() or [0])
    if not limit and not grounds.decision.rule and wording > sum(others):
        notes = [*notes, "Its wording counted most. To see the words, add --clues."]
    return notes


def _history(grounds: Grounds, limit: int) -> list[str]:
    if not (past := grounds.past):
        return grounds.notes
    outcome = f"moved it to {past.moved_to}" if past.moved_to else "left it in place"
    origin = "It came straight to Junk. " if past.in_junk and not grounds.was_junked_by_us else ""
    kept = len(grounds.decision.clues)
    notes = [f"{origin}mailfilter judged it on {local(past.decided_at or 0)}, and {outcome}.", *grounds.notes]
    if past.undone_at:
        notes.append("You have undone that move.")
    is_cut = limit > kept and grounds.decision.rest_count > 0
    return notes + [f"A past decision keeps only {kept} of its clues."] * is_cut
