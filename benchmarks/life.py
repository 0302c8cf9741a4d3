"""Count the mistakes that an owner lives through, with the real command on a real Dovecot.

    python -m benchmarks.life CORPUS --history 1500 --batch 250

CORPUS is a folder with an `index` of "spam|ham PATH" lines in order of arrival. Its first messages are the
mailbox's filed past. The rest come in batches: the filter makes a pass, and the owner corrects every mistake.
The peers, bogofilter and textbook Naive Bayes, are told every true label after each batch.
"""

import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import click
import numpy as np

from mailfilter.training.examples import Example
from mailfilter.training.textbook import Textbook
from tests.support.owner import SEEN, Owner
from tests.support.servers import Dovecot


def with_mailfilter(past, batches, scratch, starter, slips, missed_to):
    with Dovecot() as server, Owner(server, scratch, starter=starter, settle_hours=0) as owner:
        for number, (is_spam, raw) in enumerate(past):
            folder, flags = ("Junk", []) if is_spam else ("INBOX", [SEEN])
            owner.put(raw, folder, flags, age_days=30 - 26 * number / len(past))
        owner.run_once()
        if slips:
            owner.imap.move(_uids_from(owner.imap, "Junk", 1)[-slips:], "Archive")
            owner.run_once()
        for batch in batches:
            yield from _live_through(owner, batch, missed_to)


def _live_through(owner, batch, missed_to):
    imap = owner.imap
    first_junk, first = (imap.select_folder(name)[b"UIDNEXT"] for name in ("Junk", "INBOX"))
    labels = {uid: is_spam for uid, (is_spam, _) in enumerate(batch, first)}
    for _, raw in batch:
        owner.put(raw)
    good = _bodies(imap, "INBOX", [uid for uid, is_spam in labels.items() if not is_spam])
    owner.run_once()

    kept = _uids_from(imap, "INBOX", first)
    junked = _bodies(imap, "Junk", _uids_from(imap, "Junk", first_junk))
    assert len(kept) + len(junked) == len(batch), "mail was lost or duplicated"
    wronged = {raw for uid, raw in good.items() if uid not in kept}
    if rescued := [uid for uid, raw in junked.items() if raw in wronged]:
        imap.add_flags(rescued, [SEEN])
        imap.move(rescued, "INBOX")
    imap.select_folder("INBOX")
    imap.add_flags([uid for uid in kept if not labels[uid]], [SEEN])
    if leaving := [uid for uid in kept if labels[uid] or missed_to == "Archive"]:
        imap.move(leaving, missed_to)
    return [uid not in kept for uid in labels]


def _uids_from(imap, folder, first):
    imap.select_folder(folder)
    return [uid for uid in imap.search("ALL") if uid >= first]


def _bodies(imap, folder, uids):
    imap.select_folder(folder)
    return {uid: found[b"BODY[]"] for uid, found in imap.fetch(uids, ["BODY.PEEK[]"]).items()}


def with_bogofilter(past, batches, scratch):
    def bogofilter(raw, *flags):
        return subprocess.run(["bogofilter", "-C", "-d", scratch, *flags], input=raw, check=False).returncode

    for known, batch in zip([past, *batches], batches, strict=False):
        for is_spam, raw in known:
            bogofilter(raw, "-s" if is_spam else "-n")
        yield from [bogofilter(raw) == 0 for _, raw in batch]


def with_textbook(past, batches):
    textbook, known = Textbook(Example(*row) for rows in (past, *batches) for row in rows), len(past)
    for batch in batches:
        if len(set(textbook.labels[:known])) == 2:
            textbook.learn(np.arange(known))
            yield from textbook.scores(np.arange(known, known + len(batch))) > 0
        else:
            yield from [False] * len(batch)
        known += len(batch)


def misfiled(past, kind, every):
    """One in `every` messages of a kind lies in the other folder."""
    rows = [at for at, (is_spam, _) in enumerate(past) if is_spam == kind]
    wrong = set(rows[every - 1 :: every] if every else ())
    return [(is_spam != (at in wrong), raw) for at, (is_spam, raw) in enumerate(past)]


def stamped(raw, is_caught):
    if not is_caught:
        return b"X-Gate-Result: clean\nX-Gate-Passed: yes\n" + raw
    tagged = re.sub(rb"(?im)^Subject: *", b"Subject: [LIKELY JUNK] ", raw, count=1)
    return b"X-Gate-Result: junk\nX-Gate-Rules: bulk\n" + tagged


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--history", type=int, required=True, help="Messages that are filed at the start.")
@click.option("--batch", default=100, help="Messages between two rounds of corrections.")
@click.option("--limit", type=int, help="Use only the first so many messages.")
@click.option("--stray-every", default=0, metavar="N", help="One past spam in N was read and left.")
@click.option("--false-alarm-every", default=0, metavar="N", help="One past good message in N lies in Junk.")
@click.option("--empty-junk", is_flag=True, help="The past holds no spam.")
@click.option(
    "--host-filter", is_flag=True, help="The host stamps all mail, and caught only the past's spam."
)
@click.option("--slips", default=0, metavar="N", help="The owner first moves N spams from Junk to Archive.")
@click.option(
    "--missed",
    type=click.Choice(["Junk", "Trash", "Archive"]),
    default="Junk",
    help="Where the owner puts missed spam. Archive takes the good mail too.",
)
@click.option("--starter", default="none", help="`shipped`, or a model that has not seen CORPUS.")
def main(corpus, history, batch, limit, starter, slips, missed, **past_was):
    rows = [line.split(" ", 1) for line in (corpus / "index").read_text().splitlines()][:limit]
    stream = [(label == "spam", (corpus / path).read_bytes().replace(b"\0", b" ")) for label, path in rows]
    if past_was["host_filter"]:
        stream = [(spam, stamped(raw, spam and at < history)) for at, (spam, raw) in enumerate(stream)]
    past = [row for row in stream[:history] if not (past_was["empty_junk"] and row[0])]
    past = misfiled(misfiled(past, True, past_was["stray_every"]), False, past_was["false_alarm_every"])
    batches = [stream[at : at + batch] for at in range(history, len(stream), batch)]
    is_spam = np.array([row[0] for row in stream[history:]])
    click.echo(f"Good mail junked / spam missed, of {(~is_spam).sum():,} / {is_spam.sum():,}")
    with tempfile.TemporaryDirectory() as scratch:
        filters = {
            "mailfilter": with_mailfilter(past, batches, Path(scratch), starter, slips, missed),
            "bogofilter": shutil.which("bogofilter") and with_bogofilter(past, batches, scratch),
            "textbook": with_textbook(past, batches),
        }
        for name, verdicts in filters.items():
            if verdicts:
                junked = np.fromiter(verdicts, bool)
                click.echo(f"{name}: {(junked & ~is_spam).sum()} / {(~junked & is_spam).sum()}")


if __name__ == "__main__":
    main()
