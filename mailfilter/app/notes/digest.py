"""Choose what the digest tells, and in which order: what needs the reader first, and the figures last.

The digest is the weekly or daily note. To add to it:

- a number: a field of `Tally` in `store/tallies.py`, and a row in `figures_of` in `digest_figures.py`;
- a section that lists messages or senders: a function in `digest_topics.py`, and its name in the lists below;
- a warning about the filter itself: a `Trouble` in `_troubles`, below.

`digest_mail.py` lays all of these out, as plain text and as HTML, and needs no change. Every text goes
through `language.gettext`. After adding one, run `make catalogs` and translate it in `language/`.
"""

from itertools import chain
from typing import NamedTuple

from mailfilter.account.health import lasting_problem
from mailfilter.account.passes import Sorter
from mailfilter.app.notes import digest_topics
from mailfilter.app.notes.digest_figures import figures_of
from mailfilter.app.notes.digest_mail import Digest
from mailfilter.app.notes.digest_messages import find_messages
from mailfilter.app.notes.digest_reader import Reader, reader_of
from mailfilter.app.notes.digest_topics import MONTH, Material, Topic, gather_material
from mailfilter.domain.durations import DAY
from mailfilter.domain.places import Role
from mailfilter.store.state import Store
from mailfilter.text import printable

PERIODS = {"daily": DAY, "weekly": 7 * DAY}

OWNERS_TOPICS = (
    digest_topics.good_in_junk,
    digest_topics.junked,
    digest_topics.spam_in_inbox,
    digest_topics.doubtful_in_inbox,
    digest_topics.waiting_in_unsure,
    digest_topics.new_in_folders,
    digest_topics.rarely_opened,
    digest_topics.returned,
    digest_topics.blocked,
)
# Live scams come first. What someone files or leaves unread is no business of their carer's.
CARERS_TOPICS = (
    digest_topics.live_scams,
    digest_topics.waiting_in_unsure,
    digest_topics.good_in_junk,
    digest_topics.junked,
    digest_topics.returned,
    digest_topics.blocked,
)


class Trouble(NamedTuple):
    need: str  # the sentence for the top of the note
    explanation: str


def has_news(sorter: Sorter, since: float, now: float) -> bool:
    """Whether a daily digest, or the first weekly one, would have anything to tell."""
    journal = sorter.store.journal
    if any(sorter.store.tallies.tally(since, now)):
        return True
    if not sorter.account.looked_after_by and journal.put_away(Role.FILING, since):
        return True
    entries = chain.from_iterable(find_messages(sorter.store, since))
    return any((entry.decided_at or 0) >= since for entry in entries)


def gather_digest(sorter: Sorter, since: float, now: float, *, is_first: bool) -> Digest:
    reader = reader_of(sorter)
    topics = _topics(gather_material(sorter, reader, since, now))
    troubles = _troubles(sorter.store, reader, now)
    needs = [trouble.need for trouble in troubles]
    needs += [topic.need for topic in topics if topic.need]
    warnings = [trouble.explanation for trouble in troubles]
    if sorter.account.watch_only:
        warnings.append(reader.language.gettext("mailfilter only watches, and moves nothing."))
    period = PERIODS[sorter.account.digest]
    return Digest(
        since=since,
        until=now,
        is_weekly=sorter.account.digest == "weekly",
        needs=needs,
        warnings=warnings,
        sections=[topic.section for topic in topics],
        figures=figures_of(sorter.store, reader, since, now, period=period, is_first=is_first),
        footnote=reader.language.gettext(
            "mailfilter knows that it missed a spam only when that is moved from the inbox to “{junk}”.",
            junk=reader.junk,
        ),
        language=reader.language,
        ward=reader.ward,
    )


def _topics(material: Material) -> list[Topic]:
    """Those that have something to tell."""
    makers = CARERS_TOPICS if material.reader.ward else OWNERS_TOPICS
    topics: list[Topic] = []
    for make_topics in makers:
        topics += make_topics(material)
    return [topic for topic in topics if topic.section.total]


def _troubles(store: Store, reader: Reader, now: float) -> list[Trouble]:
    language = reader.language
    troubles = []
    if problem := lasting_problem(store):
        # Translators: The {problem} is not translated.
        explanation = language.gettext("It reports this, in English: {problem}", problem=printable(problem))
        troubles.append(Trouble(language.gettext("mailfilter has a problem."), explanation))
    if held_back := store.messages.count_held_back(now - MONTH):
        troubles.append(_slip(held_back, reader))
    return troubles


def _slip(held_back: int, reader: Reader) -> Trouble:
    language = reader.language
    need = language.ngettext(
        "{count} message may have been moved by mistake.",
        "{count} messages may have been moved by mistake.",
        held_back,
    )
    what = language.gettext("Many were moved at once. That looked like a slip, so it taught nothing.")
    if reader.ward:
        advice = language.gettext("Ask {name} to move them back.", name=reader.ward)
    else:
        advice = language.gettext("Move them back. If it was meant, move them again later, a few at a time.")
    return Trouble(need, f"{what} {advice}")
