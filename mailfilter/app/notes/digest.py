"""Choose what the digest tells, and in which order: what needs the reader first, and the figures last."""

from itertools import chain
from typing import NamedTuple

from mailfilter.account.health import lasting_problem
from mailfilter.account.meaning.policy import policy_of
from mailfilter.account.passes import Sorter
from mailfilter.app.notes.digest_mail import Digest, Figure, Section
from mailfilter.app.notes.digest_messages import (
    MENTIONED_IN_PASSING,
    Findings,
    Mentions,
    find_messages,
    likely_scams,
)
from mailfilter.app.notes.digest_reader import Reader, reader_of, shown_name
from mailfilter.app.notes.digest_senders import blocked_section, folder_sections, rarely_opened_section
from mailfilter.domain.durations import DAY
from mailfilter.domain.places import Role
from mailfilter.text import printable

MONTH = 30 * DAY
PERIODS = {"daily": DAY, "weekly": 7 * DAY}


class Topic(NamedTuple):
    section: Section
    need: str = ""  # the sentence for the top of the note, if the section asks something of the reader


class Trouble(NamedTuple):
    need: str
    explanation: str


def has_news(sorter: Sorter, since: float, now: float) -> bool:
    journal = sorter.store.journal
    if any(sorter.store.tallies.tally(since, now)):
        return True
    if not sorter.account.looked_after_by and journal.put_away(Role.FILING, since):
        return True
    entries = chain.from_iterable(find_messages(sorter.store, since))
    return any((entry.decided_at or 0) >= since for entry in entries)


def gather_digest(sorter: Sorter, since: float, now: float, *, is_first: bool) -> Digest:
    reader = reader_of(sorter)
    choose = _topics_for_carer if reader.ward else _topics_for_owner
    topics = [topic for topic in choose(sorter, reader, since, now) if topic.section.total]
    troubles = _troubles(sorter, reader, now)
    needs = [trouble.need for trouble in troubles] + [topic.need for topic in topics if topic.need]
    warnings = [trouble.explanation for trouble in troubles]
    if sorter.account.watch_only:
        warnings.append(reader.language.gettext("mailfilter only watches, and moves nothing."))
    return Digest(
        since=since,
        until=now,
        is_weekly=sorter.account.digest == "weekly",
        needs=needs,
        warnings=warnings,
        sections=[topic.section for topic in topics],
        figures=_figures(sorter, reader, since, now, is_first),
        footnote=reader.language.gettext(
            "mailfilter knows that it missed a spam only when that is moved from the inbox to “{junk}”.",
            junk=reader.junk,
        ),
        language=reader.language,
        ward=reader.ward,
    )


def _topics_for_owner(sorter: Sorter, reader: Reader, since: float, now: float) -> list[Topic]:
    store, mentions = sorter.store, Mentions(sorter, reader)
    found = find_messages(store, since)
    policy = policy_of(sorter.settings, sorter.account, store)
    return [
        *_in_junk(mentions, reader, found),
        *_in_inbox(mentions, reader, found),
        _in_unsure(mentions, reader, found),
        *map(Topic, folder_sections(store, reader, since)),
        Topic(rarely_opened_section(store, policy, reader, now - MONTH)),
        _returned(mentions, reader, found),
        Topic(blocked_section(store, policy, reader, since)),
    ]


def _topics_for_carer(sorter: Sorter, reader: Reader, since: float, now: float) -> list[Topic]:
    """Live scams come first. What someone files or leaves unread is no business of their carer's."""
    store, mentions = sorter.store, Mentions(sorter, reader)
    found = find_messages(store, since)
    policy = policy_of(sorter.settings, sorter.account, store)
    return [
        _live_scams(sorter, mentions, reader, now),
        _in_unsure(mentions, reader, found),
        *_in_junk(mentions, reader, found),
        _returned(mentions, reader, found),
        Topic(blocked_section(store, policy, reader, since)),
    ]


def _live_scams(sorter: Sorter, mentions: Mentions, reader: Reader, now: float) -> Topic:
    language = reader.language
    advice = language.gettext(
        "Warn {name} not to pay, open or answer anything in these. "
        "To remove one, junk the note that you got about it, or ask {name} to move it to “{junk}”.",
        name=reader.ward,
        junk=reader.junk,
    )
    title = language.gettext("Likely scams still in the inbox")
    section = mentions.scams(title, advice, likely_scams(sorter, now - MONTH))
    need = language.ngettext(
        "{count} likely scam is in the inbox.", "{count} likely scams are in the inbox.", section.total
    )
    return Topic(section, need)


def _in_junk(mentions: Mentions, reader: Reader, found: Findings) -> list[Topic]:
    language, rescue = reader.language, _how_to_rescue(reader)
    by_host = language.gettext("The mail provider junked these, but they look good.")
    # Translators: {junk}, {unsure}, {block}, {allow} and {folder} are the names of folders.
    title = language.gettext("Worth a look in “{junk}”", junk=reader.junk)
    good = mentions.section(title, f"{by_host} {rescue}", found.good_in_junk, is_spammy=False)
    need = language.ngettext(
        "{count} message in “{junk}” may be good.",
        "{count} messages in “{junk}” may be good.",
        good.total,
        junk=reader.junk,
    )
    # Translators: A heading over the mail that mailfilter took for spam. The closest calls are at the top.
    title = language.gettext("Junked, the least sure first")
    junked = mentions.section(title, rescue, found.junked, is_spammy=True, limit=MENTIONED_IN_PASSING)
    return [Topic(good, need), Topic(junked)]


def _in_inbox(mentions: Mentions, reader: Reader, found: Findings) -> list[Topic]:
    language, advice = reader.language, _how_to_junk(reader)
    title = language.gettext("Spam left in the inbox")
    spam = mentions.section(title, advice, found.spam_in_inbox, is_spammy=True)
    spam_need = language.ngettext(
        "{count} spam message is in the inbox.", "{count} spam messages are in the inbox.", spam.total
    )
    title = language.gettext("Doubtful, and left in the inbox")
    doubtful = mentions.section(title, advice, found.doubtful_in_inbox, is_spammy=True)
    doubtful_need = language.ngettext(
        "{count} message in the inbox may be spam.",
        "{count} messages in the inbox may be spam.",
        doubtful.total,
    )
    return [Topic(spam, spam_need), Topic(doubtful, doubtful_need)]


def _in_unsure(mentions: Mentions, reader: Reader, found: Findings) -> Topic:
    language = reader.language
    title = language.gettext("Waiting in “{unsure}”", unsure=reader.unsure)
    advice = f"{_how_to_rescue(reader)} {_how_to_junk(reader)}"
    section = mentions.section(title, advice, found.in_unsure, is_spammy=True)
    need = language.ngettext(
        "{count} message waits in “{unsure}”.",
        "{count} messages wait in “{unsure}”.",
        section.total,
        unsure=reader.unsure,
    )
    return Topic(section, need)


def _returned(mentions: Mentions, reader: Reader, found: Findings) -> Topic:
    title = reader.language.gettext("Returned from “{junk}”", junk=reader.junk)
    advice = reader.language.gettext("The mail provider junked these. They are back in the inbox.")
    return Topic(mentions.section(title, advice, found.returned, is_spammy=False, limit=MENTIONED_IN_PASSING))


def _how_to_rescue(reader: Reader) -> str:
    if reader.ward:
        return reader.language.gettext(
            "If one is good, ask {name} to move it to the inbox.", name=reader.ward
        )
    # Translators: "One" is one of the emails listed below.
    return reader.language.gettext("If one is good, move it to the inbox.")


def _how_to_junk(reader: Reader) -> str:
    language = reader.language
    if reader.ward:
        return language.gettext(
            "If one is spam, ask {name} to move it to “{junk}”.", name=reader.ward, junk=reader.junk
        )
    return language.gettext("If one is spam, move it to “{junk}”.", junk=reader.junk)


def _troubles(sorter: Sorter, reader: Reader, now: float) -> list[Trouble]:
    language = reader.language
    troubles = []
    if problem := lasting_problem(sorter.store):
        # Translators: The {problem} is not translated.
        explanation = language.gettext("It reports this, in English: {problem}", problem=printable(problem))
        troubles.append(Trouble(language.gettext("mailfilter has a problem."), explanation))
    if held := sorter.store.messages.count_held_back(now - MONTH):
        need = language.ngettext(
            "{count} message may have been moved by mistake.",
            "{count} messages may have been moved by mistake.",
            held,
        )
        what = language.gettext("Many were moved at once. That looked like a slip, so it taught nothing.")
        if reader.ward:
            advice = language.gettext("Ask {name} to move them back.", name=reader.ward)
        else:
            advice = language.gettext(
                "Move them back. If it was meant, move them again later, a few at a time."
            )
        troubles.append(Trouble(need, f"{what} {advice}"))
    return troubles


def _figures(sorter: Sorter, reader: Reader, since: float, now: float, is_first: bool) -> list[Figure]:
    language, store = reader.language, sorter.store
    tally = store.tallies.tally(since, now)
    before = store.tallies.tally(since - PERIODS[sorter.account.digest], since)
    is_compared = any(before) or not is_first
    later = next((one.name for one in store.folders.all().values() if one.role is Role.LATER), "")
    titles = {
        "caught": language.gettext("Spam caught"),
        "missed": language.gettext("Spam missed"),
        # Translators: Good mail that the mailbox's owner took out of the spam folder.
        "rescued": language.gettext("Rescued by hand"),
        "returned": language.gettext("Returned from “{junk}”", junk=reader.junk),
        "blocked": language.gettext("From blocked senders"),
        "later": language.gettext("Moved to “{folder}”", folder=shown_name(later)),
    }
    figures = []
    for name, title in titles.items():
        if number := getattr(tally, name):
            figures.append(Figure(title, number, getattr(before, name) if is_compared else None))
    return figures
