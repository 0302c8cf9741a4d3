"""Doubt a stay for as long as other mail speaks against it. Each review gives the records that change."""

from collections.abc import Mapping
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
    doubted, left = store.messages.doubted(Role.JUNK), store.senders.unconfirmed_spam()
    known = [one for one, address, is_known in left if is_known or standings.may_be_allowed(address)]
    trusted = {one for one in (*known, *doubted) if standings.of(store.messages.author(one)).outweighs_junk}
    changed = store.messages.records(trusted.symmetric_difference(doubted))
    for one, record in changed.items():
        stays = (s._replace(is_doubted=one in trusted) if s.role is Role.JUNK else s for s in record.stays)
        changed[one] = replace(record, stays=tuple(stays))
    return changed


def review_folder(
    store: Store, reader: Reader, model: Model, name: str, waiting: Mapping[bytes, Record]
) -> dict[bytes, Record]:
    """If the folder is where the owner keeps spam, moving suspect mail into it is no rescue."""
    newest = store.messages.records(one for one, _ in store.folders.newest(name, FOLDER_SAMPLE).values())
    rescues = {one: record for one, record in newest.items() if meaning_of(record).taken_from}
    mail = {**rescues, **store.messages.doubted_in(name), **waiting}
    origins = {one: meaning_of(it).taken_from for one, it in mail.items() if it.stay.folder == name}
    features = {one: store.lessons.features(one) for one in origins}
    spammy = {one for one, it in features.items() if it and model.decide(it).verdict != "ham"}
    suspects = spammy | set(filter(origins.get, origins))
    from_junk = {one for one in spammy.union(rescues) if origins.get(one) in JUNKED}
    unread = [one for one in from_junk & spammy if Flags.SEEN not in mail[one].stay.flags]
    is_for_spam = len(from_junk) > MOST_RESCUES or len(unread) > 1
    if suspects and not is_for_spam:  # the server is asked, since the folder may be older than our record
        others = reader.sample(name, OTHERS_READ, suspects)
        good = sum(not flags & JUNK_KEYWORDS and model.decide(it).verdict == "ham" for it, flags in others)
        is_for_spam = 2 * good <= len(others)
    doubted = suspects if is_for_spam else set()
    return {one: replace(mail[one].with_stay(is_doubted=one in doubted), task=Task.NONE) for one in origins}
