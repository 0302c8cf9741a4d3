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
    firms = set(map(firm_of, who.answered.recipients)) - {""}
    is_recipient = who.author.address in who.written_to or firm_of(who.author.address) in firms
    return who.answers_owner and (is_recipient or who.is_proven)


def is_objectionable(who: Standing, by_model: Verdict, earlier: Sequence[Fate], now: float) -> bool:
    """Whether the host seems right to junk it, by its content or by the author's `earlier` mail."""
    if by_model == "spam" or who.is_allowed:
        return by_model == "spam"
    written_at = who.written_to.get(who.author.address, 0)
    kept = [one.time for one in earlier if one.was_kept and not one.was_discarded]
    last_approval = max(who.rescued_at, written_at, *kept)
    since = [one for one in earlier if one.time >= last_approval]
    # One message in Junk is easily overlooked, and some owners delete all that they have read.
    ignored = sum(one.was_ignored_in_junk or one.was_discarded for one in since)
    is_estranged = now - last_approval > ESTRANGED_SECONDS and any(one.was_discarded for one in since)
    is_shunned = ignored > 1 or is_estranged or any(one.was_turned_down for one in since)
    was_only_answered = not kept and any(one.was_suspect and one.time <= written_at for one in earlier)
    return is_shunned or (not who.was_rescued and (was_only_answered or by_model == "unsure"))
