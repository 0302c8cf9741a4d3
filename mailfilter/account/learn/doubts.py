"""Doubt a stay for as long as other mail speaks against it. Each review gives the records that change."""

from collections.abc import Collection, Mapping
from dataclasses import replace

from mailfilter.account.meaning.message import meaning_of
from mailfilter.account.meaning.standings import Standings
from mailfilter.account.reading import Reader
from mailfilter.domain.places import JUNK_KEYWORDS, JUNKED, Flags, Role
from mailfilter.domain.record import Record, Task
from mailfilter.model.scoring import Model
from mailfilter.store.state import Store

FOLDER_SAMPLE = 40  # a folder is judged by its newest messages
OTHERS_READ = 10  # of those that are not in question
MOST_RESCUES = 4  # more, and it is where the owner puts spam


def review_junk(store: Store, standings: Standings) -> dict[bytes, Record]:
    """Mail that merely lies in Junk is no spam lesson while better evidence speaks for its author."""
    doubted = store.messages.doubted(Role.JUNK)
    candidates = []
    for identity, address, is_known in store.senders.unconfirmed_spam():
        if is_known or standings.may_be_allowed(address):
            candidates.append(identity)
    candidates.extend(doubted)
    trusted = set()
    for identity in candidates:
        if standings.of(store.messages.author(identity)).outweighs_junk:
            trusted.add(identity)
    changing = store.messages.records(trusted.symmetric_difference(doubted))
    return {
        identity: _with_doubt_in_junk(record, is_doubted=identity in trusted)
        for identity, record in changing.items()
    }


def _with_doubt_in_junk(record: Record, *, is_doubted: bool) -> Record:
    stays = [
        stay._replace(is_doubted=is_doubted) if stay.role is Role.JUNK else stay for stay in record.stays
    ]
    return replace(record, stays=tuple(stays))


def review_folder(
    store: Store, reader: Reader, model: Model, name: str, waiting: Mapping[bytes, Record]
) -> dict[bytes, Record]:
    """If the folder is where the owner keeps spam, moving suspect mail into it is no rescue."""
    rescues = _newest_rescues(store, name)
    candidates = {**rescues, **store.messages.doubted_in(name), **waiting}
    mail = {identity: record for identity, record in candidates.items() if record.stay.folder == name}

    suspects = set()
    from_junk_count = 0
    unread_spam_count = 0  # of those from Junk
    for identity, record in mail.items():
        origin = meaning_of(record).taken_from
        features = store.lessons.features(identity)
        is_spammy = features is not None and model.decide(features).verdict != "ham"
        if is_spammy or origin:
            suspects.add(identity)
        if origin in JUNKED and (is_spammy or identity in rescues):
            from_junk_count += 1
        if origin in JUNKED and is_spammy and Flags.SEEN not in record.stay.flags:
            unread_spam_count += 1

    is_for_spam = from_junk_count > MOST_RESCUES or unread_spam_count > 1
    if suspects and not is_for_spam:
        is_for_spam = not _holds_mostly_good_mail(reader, model, name, but=suspects)
    reviewed = {}
    for identity, record in mail.items():
        is_doubted = is_for_spam and identity in suspects
        reviewed[identity] = replace(record.with_stay(is_doubted=is_doubted), task=Task.NONE)
    return reviewed


def _newest_rescues(store: Store, name: str) -> dict[bytes, Record]:
    """Those of a folder's newest messages that came from Junk or Unsure."""
    newest = store.folders.newest(name, FOLDER_SAMPLE)
    records = store.messages.records(identity for identity, _ in newest.values())
    return {identity: record for identity, record in records.items() if meaning_of(record).taken_from}


def _holds_mostly_good_mail(reader: Reader, model: Model, name: str, *, but: Collection[bytes]) -> bool:
    """The server is asked, since the folder may be older than our record."""
    others = reader.sample(name, OTHERS_READ, but)
    good_count = 0
    for features, flags in others:
        if not flags & JUNK_KEYWORDS and model.decide(features).verdict == "ham":
            good_count += 1
    return good_count > len(others) / 2
