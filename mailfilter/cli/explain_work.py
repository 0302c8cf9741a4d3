"""Gather and print the reasons for a verdict."""

import json
import sys
from itertools import islice
from pathlib import Path
from typing import Any

import click

from mailfilter.account.acquaintance import acquaintance_of
from mailfilter.account.judge.judge import Judge
from mailfilter.account.learn.models import judge_of
from mailfilter.account.visits import glance
from mailfilter.app.choosing import account_if_any, find_messages
from mailfilter.cli.times import local
from mailfilter.clues.keys import extract, names_of
from mailfilter.clues.tokens import tokenize
from mailfilter.config import Account, Settings, load_settings
from mailfilter.domain.decision import Decision
from mailfilter.domain.rule import Rule
from mailfilter.errors import MailfilterError
from mailfilter.imap.fetching import fetch
from mailfilter.mail.message import Message, read_message, text_message
from mailfilter.model.file import SHIPPED_STARTER, load_model
from mailfilter.model.scoring import EMPTY
from mailfilter.store.journal import Entry
from mailfilter.store.state import open_store
from mailfilter.text import counted, printable
from mailfilter.training.mailboxes import read_mail, read_messages

Report = dict[str, Any]

RULES = {
    Rule.BLOCKED: "the sender is on your block list",
    Rule.ALLOWED: "the sender is on your allow list",
    Rule.REPLY: "it answers a message of yours",
    Rule.CORRESPONDENT: "you write to this sender, and the message really comes from them",
    Rule.RESCUED_SENDER: "you rescued a message from this sender",
    Rule.REGULAR_SENDER: "you keep this sender's mail, and this came the same way",
    Rule.JUNKED_SENDER: "you junked this sender's last messages",
    Rule.NEAR_COPY: "it is nearly the same as a message that you junked",
}
UNPROVEN = "You know this address, but nothing shows that the message came from it, so it earned no trust."


def load(name: str | None, text: str | None) -> Message:
    if text is not None:
        return text_message(text)
    if name not in (None, "-") and not Path(str(name)).exists():
        raise MailfilterError(f"{name} is neither a file nor an id from mailfilter history.")
    source = read_messages("-", sys.stdin.buffer) if name in (None, "-") else read_mail(Path(str(name)))
    found = [raw for _, raw in islice(source, 2) if raw.strip()]
    if len(found) != 1:
        problem = "several messages. Give one, or use mailfilter classify" if found else "no message"
        raise MailfilterError(f"{name or 'The input'} holds {problem}.")
    return read_message(found[0])


def of_message(
    message: Message, model_path: Path | None, config_path: Path | None, account_name: str | None, clues: int
) -> Report:
    envelope, tokens, notes = message.envelope, tokenize(message), []
    if chosen := None if model_path else account_if_any(config_path, account_name):
        settings, account = chosen
        with open_store(settings.account_dir(account), "read") as store:
            tokens = tokenize(message, acquaintance_of(store, account.user))
            judge = judge_of(settings, account, store)
            decision = judge.decide(envelope.author, extract(tokens), clues)
            notes = (
                [UNPROVEN]
                if not decision.rule and judge.reputation(envelope.author).is_known_but_unproven
                else []
            )
    else:
        model = load_model(model_path or SHIPPED_STARTER)
        decision = Judge(model).decide(envelope.author, extract(tokens), clues)
    facts = {"sender": envelope.sender, "subject": envelope.subject, "notes": notes}
    return facts | _reasons(decision, tokens, clues)


def of_past_decision(text: str, config_path: Path | None, account_name: str | None, clues: int) -> Report:
    settings = load_settings(config_path)
    [(account, [entry])] = find_messages(settings, account_name, [text]).items()
    with open_store(settings.account_dir(account), "read") as store:
        decision = store.journal.decision(entry.identity)
        message, notes = _fetch_again(settings, account, entry)
        is_unruled = decision and not decision.rule
        if (
            message
            and is_unruled
            and judge_of(settings, account, store, EMPTY)
            .reputation(message.envelope.author)
            .is_known_but_unproven
        ):
            notes.append(UNPROVEN)
    if decision and entry.decided_at:
        outcome = f"moved it to {entry.moved_to}" if entry.moved_to else "left it in place"
        notes.insert(0, f"Decided on {local(entry.decided_at)}, and {outcome}.")
        report = _reasons(decision, tokenize(message) if message else set(), clues)
        if clues > len(decision.clues) and decision.rest_count:
            notes.append(f"A past decision keeps only its {len(decision.clues)} strongest clues.")
    elif message:
        notes.append("No decision is on record. This is what the model says of it now.")
        report = of_message(message, None, settings.path, account.name, clues)
    else:
        raise MailfilterError(f"No decision is on record for {text}. {notes[0]}")
    if entry.label:
        notes.append(
            f"It is now a {'correction' if entry.is_correction else 'settled lesson'}: {entry.label}."
        )
    return {"sender": entry.sender, "subject": entry.subject} | report | {"notes": notes}


def _fetch_again(settings: Settings, account: Account, entry: Entry) -> tuple[Message | None, list[str]]:
    """The state holds no word of any body, so only the message itself can name its clues."""
    try:
        with glance(settings, account, "read") as mailbox:
            for place in mailbox.store.folders.places(entry.identity):
                mailbox.server.open(place.folder, mailbox.store.folders.uidvalidity(place.folder))
                for fetched in fetch(mailbox.server, [place.uid], "body").found.values():
                    return read_message(fetched.data or b""), []
    except MailfilterError as error:
        return None, [f"The message could not be fetched to name its clues. {error}"]
    return None, ["The message is no longer where it was last seen, so its clues have no names."]


def _reasons(decision: Decision, tokens: set[str], limit: int) -> Report:
    names, clues = names_of(tokens), decision.clues[:limit]
    return {
        "verdict": decision.verdict,
        "score": decision.score,
        "threshold": decision.threshold,
        "rule": decision.rule,
        "bias": decision.bias,
        "clues": [
            {"token": names.get(key), "weight": weight, "spam": spam, "ham": ham}
            for key, weight, spam, ham in clues
        ],
        "rest": decision.score - decision.bias - sum(clue.weight for clue in clues),
        "rest_count": decision.rest_count + len(decision.clues) - len(clues),
    }


def show(report: Report, *, as_json: bool) -> None:
    if as_json:
        click.echo(json.dumps(report, indent=2))
        return
    facts = [(key.title(), report[key]) for key in ("sender", "subject") if report[key]]
    facts += [
        ("Verdict", report["verdict"]),
        ("Score", f"{report['score']:+.2f}; the threshold for spam is {report['threshold']:+.2f}"),
    ]
    if report["rule"]:
        facts.append(("Rule", f"{report['rule']}: {RULES[report['rule']]}. This overrides the score."))
    elif report["verdict"] != "spam" and report["score"] > report["threshold"]:
        facts.append(("Rule", "authenticated mail stays until the model has learned enough of your own."))
    for title, text in facts:
        click.echo(f"{title:8} {printable(text, 200)}")
    click.echo(f"\n{'weight':>8} {'spam':>7} {'good':>7}  clue")
    for clue in report["clues"]:
        name = printable(clue["token"] or "(unnamed)", 80)
        click.echo(f"{clue['weight']:+8.2f} {clue['spam']:7,} {clue['ham']:7,}  {name}")
    totals = {"rest": counted(report["rest_count"], "weaker clue"), "bias": "base rate", "score": "score"}
    for key, title in totals.items():
        click.echo(f"{report[key]:+8.2f} {'':15}  {title}")
    notes = report["notes"]
    if any(not clue["spam"] and not clue["ham"] for clue in report["clues"]):
        notes = [*notes, "A clue with no counts is known to the starter alone."]
    if notes:
        click.echo("\n" + "\n".join(map(printable, notes)))
