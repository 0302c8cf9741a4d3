"""`mailfilter explain`"""

import json
import sys
from pathlib import Path

import click

from mailfilter.account.judge.judge import CLUES
from mailfilter.app.choosing import account_if_any, find_messages, is_id
from mailfilter.app.explain import Grounds, explain_by_account, explain_by_model, explain_past, load_message
from mailfilter.app.reasons import readable, theme_of, theme_weights
from mailfilter.cli.options import account_option, config_option, json_option
from mailfilter.cli.times import local
from mailfilter.clues.keys import names_of
from mailfilter.config import load_settings
from mailfilter.mail.message import text_message
from mailfilter.text import counted, printable


@click.command("explain")
@click.argument("message", metavar="[ID | FILE]", required=False)
@click.option("--text", help="A bare text, such as an SMS.")
@click.option(
    "--model", type=click.Path(dir_okay=False, path_type=Path), help="Use this model file, and no rules."
)
@click.option(
    "--clues",
    type=click.IntRange(1),
    is_flag=False,
    flag_value=CLUES,
    help=f"List the strongest {CLUES}, or so many.",
)
@json_option
@account_option
@config_option
def command(
    message: str | None,
    text: str | None,
    model: Path | None,
    clues: int | None,
    as_json: bool,
    account_name: str | None,
    config_path: Path | None,
) -> None:
    """Show why a message gets its verdict.

    It takes an id from history, a file, standard input or --text. It gives the reasons in words. --clues
    adds a table of clues, which add up to the score. Without a config it uses the shipped starter.

    \b
    Examples:
      mailfilter explain 3fa4c81d07
      mailfilter explain suspicious.eml --clues
      mailfilter explain --text "Winner! Claim your lottery cash prize now"
    """
    if message is not None and text is not None:
        raise click.UsageError("Give an id, a file or --text, but only one.")
    if message is None and text is None and sys.stdin.isatty():
        raise click.UsageError("Give an id from mailfilter history, a file or --text, or pipe a message in.")

    if message and is_id(message) and not Path(message).exists():
        settings = load_settings(config_path)
        [(account, [entry])] = find_messages(settings, account_name, [message]).items()
        grounds = explain_past(settings, account, entry)
    else:
        loaded = load_message(message or "-", sys.stdin.buffer) if text is None else text_message(text)
        chosen = None if model else account_if_any(config_path, account_name)
        grounds = explain_by_account(loaded, *chosen) if chosen else explain_by_model(loaded, model)
    click.echo(
        json.dumps(_as_json(grounds, clues or CLUES), indent=2) if as_json else _as_text(grounds, clues or 0)
    )


def _as_json(grounds: Grounds, limit: int) -> dict[str, object]:
    decision, names = grounds.decision, names_of(grounds.tokens)
    listed = decision.clues[:limit]
    return {
        "sender": grounds.sender,
        "subject": grounds.subject,
        "category": grounds.category,
        **{key: getattr(decision, key) for key in ("verdict", "score", "threshold", "rule", "bias")},
        "reasons": [reason._asdict() for reason in grounds.reasons],
        "clues": [
            {"token": names.get(key), "weight": weight, "spam": spam, "ham": ham}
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
        "Verdict": decision.verdict,
        "Score": f"{decision.score:+.2f}; the threshold for spam is {decision.threshold:+.2f}",
        "Made of": ", ".join(f"{theme} {weight:+.2f}" for theme, weight in parts if round(weight, 2)),
        "Rule": decision.rule and f"{decision.rule}. This overrides the score.",
    }
    lines = [f"{title:8} {printable(text, 200)}" for title, text in details.items() if text] + [""]
    for sentence, weight in grounds.reasons:
        side = "Rule" if weight is None else "Spammy" if weight > 0 else "Good"
        lines.append(f"{side:8} {printable(sentence, 300)}" + (f" ({weight:+.2f})" if weight else ""))
    blocks = [lines, _table(grounds, limit) if limit else [], list(map(printable, _notes(grounds, limit)))]
    return "\n\n".join("\n".join(block).rstrip() for block in blocks if block)


def _table(grounds: Grounds, limit: int) -> list[str]:
    decision, names = grounds.decision, names_of(grounds.tokens)
    lines = [f"{'weight':>8} {'spam':>7} {'good':>7}  clue"]
    listed, rests = decision.clues[:limit], theme_weights(decision)
    for clue in listed:
        name = (
            printable(readable(names[clue.key]), 90)
            if clue.key in names
            else f"(a clue of its {theme_of(clue)})"
        )
        lines.append(f"{clue.weight:+8.2f} {clue.spam_count:7,} {clue.ham_count:7,}  {name}")
        rests[theme_of(clue)] -= clue.weight
    totals = {f"other clues of its {theme}": rest for theme, rest in rests.items() if abs(rest) >= 0.005}
    if not decision.group_weights:
        rest = decision.score - decision.bias - sum(clue.weight for clue in listed)
        totals = {counted(decision.rest_count + len(decision.clues) - len(listed), "weaker clue"): rest}
    totals |= {"base rate": decision.bias, "score": decision.score}
    lines += [f"{weight:+8.2f} {'':15}  {title}" for title, weight in totals.items()]
    if any(not clue.spam_count and not clue.ham_count for clue in listed):
        lines.append("A clue with no counts is known to the starter alone.")
    return lines


def _notes(grounds: Grounds, limit: int) -> list[str]:
    notes, decision = list(grounds.notes), grounds.decision
    if past := grounds.past:
        outcome = f"moved it to {past.moved_to}" if past.moved_to else "left it in place"
        origin = "It came straight to Junk. " if past.in_junk else ""
        notes.insert(0, f"{origin}mailfilter judged it on {local(past.decided_at or 0)}, and {outcome}.")
        if limit > len(decision.clues) and decision.rest_count:
            notes.append(f"A past decision keeps only {len(decision.clues)} of its clues.")
    return notes
