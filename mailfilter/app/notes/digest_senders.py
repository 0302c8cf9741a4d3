"""The sections of a digest that group mail by its sender."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from mailfilter.account.meaning.policy import Policy
from mailfilter.app.notes.digest_mail import Section, Sender
from mailfilter.app.notes.digest_reader import Reader, shown_name
from mailfilter.domain.places import Role
from mailfilter.language import Language
from mailfilter.model.parameters import REGULAR_MESSAGES
from mailfilter.store.journal import Entry
from mailfilter.store.state import Store

NAMED_IN_LATER = 8
NAMED_IN_FOLDER = 3  # in a filing folder
NAMED = 5  # in any other section
FOLDERS_IN_FULL = 3  # the other filing folders get only a heading
LATEST_SUBJECTS = 2
RARELY = 0.1  # the share of a sender's mailings that were opened, at most


def folder_sections(store: Store, reader: Reader, since: float) -> list[Section]:
    """What we put in Later, and then in each filing folder, the fullest first."""
    language = reader.language
    sections = []
    for folder, entries in store.journal.put_away(Role.LATER, since).items():
        advice = language.gettext(
            "To keep a sender out of this folder, move one of their messages to the inbox."
        )
        sections.append(_folder_section(folder, advice, entries, NAMED_IN_LATER, language))
    filed = store.journal.put_away(Role.FILING, since)
    fullest_first = sorted(filed, key=lambda folder: -len(filed[folder]))
    for rank, folder in enumerate(fullest_first):
        limit = NAMED_IN_FOLDER if rank < FOLDERS_IN_FULL else 0
        sections.append(_folder_section(folder, "", filed[folder], limit, language))
    return sections


def rarely_opened_section(store: Store, policy: Policy, reader: Reader, active_since: float) -> Section:
    language = reader.language
    senders = []
    for newsletter in store.openings.newsletters(REGULAR_MESSAGES, active_since):
        is_blocked = policy.listing(newsletter.address) < 0
        if newsletter.opened <= RARELY * newsletter.issues and not is_blocked:
            # Translators: How many issues of a newsletter were opened, as in "Opened: 1 of 40".
            remark = language.gettext(
                "Opened: {opened} of {total}",
                opened=language.number(newsletter.opened),
                total=language.number(newsletter.issues),
            )
            senders.append(
                Sender(newsletter.name, newsletter.address, newsletter.issues, subjects=[], remark=remark)
            )
    if reader.block:
        advice = language.gettext(
            "To stop one, unsubscribe or move an issue to “{block}”.", block=reader.block
        )
    else:
        advice = language.gettext("To stop one, unsubscribe.")
    title = language.gettext("Newsletters that you rarely open")
    return _section(title, advice, len(senders), senders, NAMED, language)


def blocked_section(store: Store, policy: Policy, reader: Reader, since: float) -> Section:
    language = reader.language
    entries = [
        entry for entry in store.journal.moved(since) if entry.rule == "blocked" and not entry.undone_at
    ]
    senders = []
    is_any_by_folder = False
    for sender in _by_sender(entries):
        remark = ""
        if policy.listing(sender.address) < 0:
            remark = _how_to_lift_listing(reader)
        else:
            is_any_by_folder = True
        senders.append(sender._replace(subjects=sender.subjects[:1], remark=remark))
    advice = ""
    if is_any_by_folder and reader.block and not reader.ward:
        advice = language.gettext(
            "To lift a block, move the sender's message from “{block}” to the inbox. "
            "If you deleted it, move one from “{junk}” instead.",
            block=reader.block,
            junk=reader.junk,
        )
    return _section(language.gettext("From blocked senders"), advice, len(entries), senders, NAMED, language)


def _how_to_lift_listing(reader: Reader) -> str:
    """For a block that the config or a command made. Only the Allow folder overrules it."""
    language = reader.language
    if reader.allow and not reader.ward:
        return language.gettext(
            "To lift this block, move one of their messages to “{allow}”.", allow=reader.allow
        )
    # Translators: "mailfilter allow" is a command, and stays as it is.
    return language.gettext("This block was set on the computer. The command mailfilter allow lifts it.")


def _folder_section(
    folder: str, advice: str, entries: Sequence[Entry], limit: int, language: Language
) -> Section:
    # Translators: A heading over the mail that was moved to a folder.
    title = language.gettext("New in “{folder}”", folder=shown_name(folder))
    return _section(title, advice, len(entries), _by_sender(entries), limit, language)


def _section(
    title: str, advice: str, total: int, senders: Sequence[Sender], limit: int, language: Language
) -> Section:
    more = ""
    if 0 < limit < len(senders):
        more = language.ngettext(
            "And {count} more sender.", "And {count} more senders.", len(senders) - limit
        )
    return Section(title, advice, total, senders[:limit], more)


def _by_sender(newest_first: Iterable[Entry]) -> list[Sender]:
    """The busiest first."""
    groups: dict[str, list[Entry]] = defaultdict(list)
    for entry in newest_first:
        groups[entry.sender].append(entry)
    senders = []
    for address, entries in groups.items():
        subjects = list(dict.fromkeys(entry.subject for entry in entries))
        name = entries[0].sender_name or ""
        senders.append(Sender(name, address, len(entries), subjects[:LATEST_SUBJECTS]))
    return sorted(senders, key=lambda sender: -sender.messages)
