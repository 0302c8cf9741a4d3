"""The topics of a digest. Each function takes the `Material`, and yields a topic, or one for each folder.

`digest.py` puts them in order, and leaves out those with nothing in them.
"""

from collections.abc import Iterator
from typing import NamedTuple

from mailfilter.account.meaning.policy import Policy, policy_of
from mailfilter.account.passes import Sorter
from mailfilter.app.notes.digest_mail import Section
from mailfilter.app.notes.digest_messages import (
    MENTIONED_IN_PASSING,
    Findings,
    Mentions,
    find_messages,
    likely_scams,
)
from mailfilter.app.notes.digest_reader import Reader
from mailfilter.app.notes.digest_senders import blocked_section, folder_sections, rarely_opened_section
from mailfilter.domain.durations import DAY

MONTH = 30 * DAY


class Topic(NamedTuple):
    section: Section
    need: str = ""  # the sentence for the top of the note, if the section asks something of the reader


class Material(NamedTuple):
    """What the topics are made from."""

    sorter: Sorter
    reader: Reader
    since: float
    now: float
    findings: Findings  # the messages that are worth a look
    mentions: Mentions  # makes a section of some of those
    policy: Policy


def gather_material(sorter: Sorter, reader: Reader, since: float, now: float) -> Material:
    return Material(
        sorter=sorter,
        reader=reader,
        since=since,
        now=now,
        findings=find_messages(sorter.store, since),
        mentions=Mentions(sorter, reader),
        policy=policy_of(sorter.settings, sorter.account, sorter.store),
    )


def live_scams(material: Material) -> Iterator[Topic]:
    reader = material.reader
    language = reader.language
    advice = language.gettext(
        "Warn {name} not to pay, open or answer anything in these. "
        "To remove one, junk the note that you got about it, or ask {name} to move it to “{junk}”.",
        name=reader.ward,
        junk=reader.junk,
    )
    title = language.gettext("Likely scams still in the inbox")
    scams = likely_scams(material.sorter, since=material.now - MONTH)
    section = material.mentions.scams(title, advice, scams)
    need = language.ngettext(
        "{count} likely scam is in the inbox.", "{count} likely scams are in the inbox.", section.total
    )
    yield Topic(section, need)


def good_in_junk(material: Material) -> Iterator[Topic]:
    reader = material.reader
    language = reader.language
    by_host = language.gettext("The mail provider junked these, but they look good.")
    advice = f"{by_host} {_how_to_rescue(reader)}"
    # Translators: {junk}, {unsure}, {block}, {allow} and {folder} are the names of folders.
    title = language.gettext("Worth a look in “{junk}”", junk=reader.junk)
    section = material.mentions.section(title, advice, material.findings.good_in_junk, is_spammy=False)
    need = language.ngettext(
        "{count} message in “{junk}” may be good.",
        "{count} messages in “{junk}” may be good.",
        section.total,
        junk=reader.junk,
    )
    yield Topic(section, need)


def junked(material: Material) -> Iterator[Topic]:
    # Translators: A heading over the mail that mailfilter took for spam. The closest calls are at the top.
    title = material.reader.language.gettext("Junked, the least sure first")
    advice = _how_to_rescue(material.reader)
    entries = material.findings.junked
    yield Topic(material.mentions.section(title, advice, entries, is_spammy=True, limit=MENTIONED_IN_PASSING))


def spam_in_inbox(material: Material) -> Iterator[Topic]:
    language = material.reader.language
    title = language.gettext("Spam left in the inbox")
    advice = _how_to_junk(material.reader)
    section = material.mentions.section(title, advice, material.findings.spam_in_inbox, is_spammy=True)
    need = language.ngettext(
        "{count} spam message is in the inbox.", "{count} spam messages are in the inbox.", section.total
    )
    yield Topic(section, need)


def doubtful_in_inbox(material: Material) -> Iterator[Topic]:
    language = material.reader.language
    title = language.gettext("Doubtful, and left in the inbox")
    advice = _how_to_junk(material.reader)
    section = material.mentions.section(title, advice, material.findings.doubtful_in_inbox, is_spammy=True)
    need = language.ngettext(
        "{count} message in the inbox may be spam.",
        "{count} messages in the inbox may be spam.",
        section.total,
    )
    yield Topic(section, need)


def waiting_in_unsure(material: Material) -> Iterator[Topic]:
    reader = material.reader
    language = reader.language
    title = language.gettext("Waiting in “{unsure}”", unsure=reader.unsure)
    advice = f"{_how_to_rescue(reader)} {_how_to_junk(reader)}"
    section = material.mentions.section(title, advice, material.findings.in_unsure, is_spammy=True)
    need = language.ngettext(
        "{count} message waits in “{unsure}”.",
        "{count} messages wait in “{unsure}”.",
        section.total,
        unsure=reader.unsure,
    )
    yield Topic(section, need)


def new_in_folders(material: Material) -> Iterator[Topic]:
    for section in folder_sections(material.sorter.store, material.reader, material.since):
        yield Topic(section)


def rarely_opened(material: Material) -> Iterator[Topic]:
    active_since = material.now - MONTH
    yield Topic(rarely_opened_section(material.sorter.store, material.policy, material.reader, active_since))


def returned(material: Material) -> Iterator[Topic]:
    language = material.reader.language
    title = language.gettext("Returned from “{junk}”", junk=material.reader.junk)
    advice = language.gettext("The mail provider junked these. They are back in the inbox.")
    entries = material.findings.returned
    yield Topic(
        material.mentions.section(title, advice, entries, is_spammy=False, limit=MENTIONED_IN_PASSING)
    )


def blocked(material: Material) -> Iterator[Topic]:
    yield Topic(blocked_section(material.sorter.store, material.policy, material.reader, material.since))


def _how_to_rescue(reader: Reader) -> str:
    language = reader.language
    if reader.ward:
        return language.gettext("If one is good, ask {name} to move it to the inbox.", name=reader.ward)
    # Translators: "One" is one of the emails listed below.
    return language.gettext("If one is good, move it to the inbox.")


def _how_to_junk(reader: Reader) -> str:
    language = reader.language
    if reader.ward:
        return language.gettext(
            "If one is spam, ask {name} to move it to “{junk}”.", name=reader.ward, junk=reader.junk
        )
    return language.gettext("If one is spam, move it to “{junk}”.", junk=reader.junk)
