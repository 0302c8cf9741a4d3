"""A client junks or blocks a whole conversation, where the owner meant one of its writers."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

from mailfilter.account.meaning.standings import Standings
from mailfilter.account.observe.arrivals import Sight


def bystanders(standings: Standings, moved: Mapping[bytes, Sight]) -> Iterator[bytes]:
    """When a whole thread is junked or blocked, yield its messages by all but the least trusted author."""
    envelopes = {identity: sight.envelope for identity, sight in moved.items()}
    ancestors = {one.message_id: one.references[-1] for one in envelopes.values() if one.references}
    cited, threads = set(ancestors.values()), defaultdict[str, dict[bytes, Sight]](dict)
    for identity, envelope in envelopes.items():
        if (
            envelope.sender in standings.policy.own_addresses and envelope.delivered is None
        ):  # the owner wrote it
            yield identity
        elif envelope.references or envelope.message_id in cited:
            root, passed = (envelope.message_id, *envelope.references)[-1], set()
            while root in ancestors and root not in passed:
                passed.add(root)
                root = ancestors[root]
            threads[root][identity] = moved[identity]
    for thread in threads.values():
        first_to_last = sorted(thread, key=lambda one: (thread[one].received, len(envelopes[one].references)))
        authors = {one: (envelopes[one].sender, envelopes[one].author.behind) for one in first_to_last}
        began = min(sight.received for sight in thread.values())
        trust = {
            authors[one]: standings.before(envelopes[one].author, thread, began).trust for one in authors
        }
        pest = min(trust, key=trust.__getitem__)
        yield from (identity for identity, author in authors.items() if author != pest)
