"""Do in a ward's mailbox what its carer says: junk a likely scam and its near copies, or take that back."""

import time
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from mailfilter.account.act import Actor
from mailfilter.account.history.records import forget
from mailfilter.account.judge.household import is_from_honest_firm, may_be_cleared
from mailfilter.account.judge.judge import GOOD_COMPARED, Judge
from mailfilter.account.meaning.message import meaning_of
from mailfilter.account.reading import Reader
from mailfilter.domain.decision import Rule
from mailfilter.domain.durations import DAY
from mailfilter.domain.intent import Purpose
from mailfilter.domain.lesson import Evidence, Features, Lesson
from mailfilter.domain.places import Flags, Role
from mailfilter.domain.record import Cause
from mailfilter.model.copies import Sketches, is_near_copy
from mailfilter.store.care import is_taken_back, words_in
from mailfilter.store.folders import TRIES
from mailfilter.store.lessons import Junked, one_junked_in
from mailfilter.store.pruning import DECISION_DAYS
from mailfilter.store.state import Store

NEWEST_READ = 500  # of the inbox are fetched to be compared, where their clues are not stored
_OWNERS_MOVES = (Cause.OWNER, Cause.JUNK_KEYWORD, Cause.GOOD_KEYWORD)


class _Condemned(NamedTuple):
    """Spam whose near copies are to leave the ward's inbox."""

    word: bytes  # the identity of what the carer junked
    junked: Junked

    @property
    def is_from_honest_firm(self) -> bool:
        return is_from_honest_firm(self.junked.lesson.sender, self.junked.way)


class Care:
    """Serves one pass. Each word is acted on once, so whatever the ward does afterwards stands."""

    def __init__(
        self, store: Store, reader: Reader, actor: Actor, get_judge: Callable[[], Judge], junk: str
    ) -> None:
        self._store = store
        self._reader = reader
        self._actor = actor
        self._judge = cache(get_judge)
        self._junk = junk

    def heed(self, carers_database: Path) -> None:
        """Undo what the carer has taken back, and then act on what they have newly junked."""
        since = time.time() - DECISION_DAYS * DAY
        words = words_in(carers_database, since)
        heeded = self._store.scams.heeded(since)
        for word in heeded - words.keys():
            if is_taken_back(carers_database, word):
                self._take_back(word)
        new_words = {word: said_at for word, said_at in words.items() if word not in heeded}
        if new_words:
            self._act_on(new_words, carers_database)

    def _act_on(self, new_words: Mapping[bytes, float], carers_database: Path) -> None:
        store = self._store
        scams = {}
        for word in new_words:
            for scam in store.scams.told_in(word):
                scams[scam] = word
        newest = islice(store.scams.inbox_sketches(), NEWEST_READ)
        self._read_clues({*scams, *newest})
        spam = self._condemned(scams, new_words, carers_database)
        with store.transaction():
            for scam, word in scams.items():
                self._junk_scam(scam, word)
            self._clear_copies(spam)
            for word, said_at in new_words.items():
                store.scams.record_heeded(word, said_at)

    def _condemned(
        self, scams: Mapping[bytes, bytes], words: Iterable[bytes], carers_database: Path
    ) -> list[_Condemned]:
        """The ward's scams whose notes the carer junked, and the spam that the carer got and junked."""
        spam = []
        for scam, word in scams.items():
            junked = self._as_spam(scam)
            if junked:
                spam.append(_Condemned(word, junked))
        for word in words:
            junked = one_junked_in(carers_database, word)
            if junked:
                spam.append(_Condemned(word, junked))
        return spam

    def _read_clues(self, identities: Collection[bytes]) -> None:
        """Fetch those whose features are not stored, and store them."""
        store = self._store
        unread = [identity for identity in identities if not store.lessons.features(identity)]
        for batch in self._reader.read(unread, TRIES, is_past=True):
            with store.transaction():
                for read in batch:
                    category = self._judge().model.category_of(read.features)
                    store.lessons.save_features(read.identity, read.features, category)

    def _as_spam(self, identity: bytes) -> Junked | None:
        """None if the ward has said that it is good."""
        record = self._store.messages.record(identity)
        meaning = meaning_of(record)
        features = self._store.lessons.features(identity)
        if not features or (meaning.is_correction and meaning.label == "ham"):
            return None
        author = self._store.messages.author(identity)
        lesson = Lesson(features, Evidence.JUNKED, author.address, record.received)
        return Junked(identity, lesson, author.way)

    def _junk_scam(self, identity: bytes, word: bytes) -> None:
        store = self._store
        features = store.lessons.features(identity)
        who = self._judge().standings.of(store.messages.author(identity))
        if not features or who.is_allowed or self._was_placed_by_ward(identity):
            return
        roles = {place.role for place in store.folders.places(identity) if place.is_live}
        if Role.JUNK in roles:  # perhaps as a near copy, which must now stay there for its own note's sake
            store.scams.record_cause(identity, word)
        elif Role.INBOX in roles or Role.UNSURE in roles:
            source = Role.INBOX if Role.INBOX in roles else Role.UNSURE
            self._record_verdict(identity, features, Rule.CARER, word)
            self._actor.intend(identity, source, self._junk, Purpose.CARER)

    def _clear_copies(self, condemned: Sequence[_Condemned]) -> None:
        """A scam that was read may have become a good lesson, so copies do not vouch for each other."""
        store = self._store
        spam = [original for original in condemned if not original.is_from_honest_firm]
        copies = self._copies_in_inbox(spam)
        if not copies:
            return
        good_sketches = Sketches(store.lessons.good_sketches(GOOD_COMPARED, but=copies))
        for identity in copies:
            features = store.lessons.features(identity)
            if not features or not self._lies_unclaimed(identity):
                continue
            word = self._word_against(identity, features, spam, copies, good_sketches)
            if word:
                self._record_verdict(identity, features, Rule.HOUSEHOLD, word)
                self._actor.intend(identity, Role.INBOX, self._junk, Purpose.TIDY)

    def _copies_in_inbox(self, spam: Sequence[_Condemned]) -> set[bytes]:
        """All that is worded like this spam, whatever good mail it also resembles."""
        if not spam:
            return set()
        spam_sketches = Sketches(junked.lesson.features.sketch for _, junked in spam)
        copies = set()
        for identity, sketch in self._store.scams.inbox_sketches().items():
            if sketch and is_near_copy(sketch, spam_sketches, Sketches()):
                copies.add(identity)
        return copies

    def _word_against(
        self,
        identity: bytes,
        features: Features,
        spam: Sequence[_Condemned],
        copies: Collection[bytes],
        good_sketches: Sketches,
    ) -> bytes | None:
        """The first word of the carer's that condemns this message, unless the ward welcomes its author."""
        judge = self._judge()
        who = judge.standings.of(self._store.messages.author(identity))
        if not may_be_cleared(who, copies):
            return None
        for word, junked in spam:
            sketches = Sketches([junked.lesson.features.sketch])
            may_copy = judge.may_copy(junked, is_proven=who.is_proven)
            if may_copy and is_near_copy(features.sketch, sketches, good_sketches):
                return word
        return None

    def _lies_unclaimed(self, identity: bytes) -> bool:
        """In the inbox, where nobody put it back, and neither answered nor flagged."""
        store = self._store
        places = [place for place in store.folders.places(identity) if place.is_live]
        if not any(place.role is Role.INBOX for place in places):
            return False
        is_valued = any(Flags.VALUED in place.flags for place in places)
        was_valued = Flags.VALUED in self._store.messages.record(identity).stay.flags
        was_undone = store.journal.find(identity)[0].undone_at is not None
        if is_valued or was_valued or was_undone:
            return False
        return not store.intents.of(identity) and not self._was_placed_by_ward(identity)

    def _was_placed_by_ward(self, identity: bytes) -> bool:
        record = self._store.messages.record(identity)
        return any(stay.cause in _OWNERS_MOVES for stay in record.stays) or meaning_of(record).is_allowing

    def _record_verdict(self, identity: bytes, features: Features, rule: Rule, word: bytes) -> None:
        decision = replace(self._judge().score(features), verdict="spam", rule=rule)
        self._store.journal.record(identity, decision, time.time())
        self._store.scams.record_cause(identity, word)

    def _take_back(self, word: bytes) -> None:
        """Undo all that was junked for this word."""
        store = self._store
        junked = store.scams.junked_for(word)
        if any(store.intents.of(identity) for identity in junked):
            return  # a move is under way, and can be reversed only once it has ended
        is_gone = {identity: self._reader.is_deleted(identity) for identity in junked}
        with store.transaction():
            for identity in junked:
                self._bring_back(identity, is_gone[identity])
            store.scams.drop_heeded(word)

    def _bring_back(self, identity: bytes, is_gone: bool) -> None:
        store = self._store
        record = self._store.messages.record(identity)
        learned_at = meaning_of(record).learned_at
        is_as_we_left_it = record.stay.role is Role.JUNK and record.stay.cause in (Cause.CARER, Cause.US)
        if is_as_we_left_it and not is_gone:
            source = store.journal.find(identity)[0].moved_from or ""
            target = source if source in store.folders.all() else "INBOX"
            self._actor.intend(identity, Role.JUNK, target, Purpose.UNDO)
        elif any(stay.cause is Cause.CARER and stay.since == learned_at for stay in record.stays):
            forget(store, [identity])  # the ward has deleted it, so only its lesson can be taken back
