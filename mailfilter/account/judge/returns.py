"""Mail leaves Junk for a reason that no stranger can borrow, if nothing speaks against it. Pure."""

from collections.abc import Sequence

from mailfilter.account.meaning.standing import Standing
from mailfilter.clues.world.repute import firm_of
from mailfilter.domain.author import Fate
from mailfilter.domain.decision import Verdict
from mailfilter.domain.durations import DAY

ESTRANGED_SECONDS = 180 * DAY  # with no sign of approval for so long, one deleted message is enough


def has_reason_to_return(who: Standing) -> bool:
    if who.is_proven and (who.is_allowed or who.was_rescued or who.is_correspondent):
        return True
    # Anyone can quote a post to a list, even to one that we do not know. So it matters who answers.
    if not who.answered or who.answered.is_public or who.author.is_post or who.looks_forged:
        return False
    firms = {firm_of(recipient) for recipient in who.answered.recipients}
    firms.discard("")
    is_recipient = who.author.address in who.written_to or firm_of(who.author.address) in firms
    return who.answers_owner and (is_recipient or who.is_proven)


def is_objectionable(who: Standing, by_model: Verdict, earlier: Sequence[Fate], now: float) -> bool:
    """Whether the host seems right to junk it, by its content or by the author's `earlier` mail."""
    if by_model == "spam":
        return True
    if who.is_allowed:
        return False
    written_at = who.written_to.get(who.author.address, 0)
    kept_times = [fate.time for fate in earlier if fate.was_kept and not fate.was_discarded]
    last_approval = max(who.rescued_at, written_at, *kept_times)
    if _is_shunned(earlier, last_approval, now):
        return True
    if who.was_rescued:
        return False
    was_suspect_when_answered = any(fate.was_suspect and fate.time <= written_at for fate in earlier)
    was_only_answered = was_suspect_when_answered and not kept_times
    return was_only_answered or by_model == "unsure"


def _is_shunned(earlier: Sequence[Fate], last_approval: float, now: float) -> bool:
    """Whether the owner has ignored or turned down the author's mail since they last approved of it."""
    since = [fate for fate in earlier if fate.time >= last_approval]
    # One message in Junk is easily overlooked, and some owners delete all that they have read.
    ignored_count = sum(fate.was_ignored_in_junk or fate.was_discarded for fate in since)
    is_estranged = now - last_approval > ESTRANGED_SECONDS and any(fate.was_discarded for fate in since)
    return ignored_count > 1 or is_estranged or any(fate.was_turned_down for fate in since)
