"""What the provider's stamp, its Authentication-Results header, says of a message's sender. Pure."""

from enum import StrEnum

from mailfilter.account.meaning.policy import Policy
from mailfilter.domain.author import Way


class Stamp(StrEnum):
    """The values are those of `explain --json`."""

    PROVEN = "proven"
    FAILED = "failed"
    UNDECIDED = "undecided"
    DOUBTFUL = "doubtful"  # the sender may have written it
    MISSING = "missing"


STAMP_SENTENCES = {
    Stamp.PROVEN: "Your provider's stamp proves that it came from the sender's domain.",
    Stamp.FAILED: "Your provider's stamp says that the sender failed its check. The address may be forged.",
    Stamp.UNDECIDED: "Your provider's stamp neither proves the sender nor fails them.",
    Stamp.DOUBTFUL: "Its stamp is not known to be your provider's, so it does not prove the sender.",
    Stamp.MISSING: "Your provider's stamp is missing, so nothing proves the sender.",
}


def stamp_of(way: Way, policy: Policy) -> Stamp:
    authenticity = policy.authenticity(way)
    if authenticity == "pass":
        return Stamp.PROVEN
    if authenticity == "fail":
        return Stamp.FAILED
    if is_believed(way, policy):
        return Stamp.UNDECIDED
    has_stamp = way.stamped_by or way.stamp_is_certain or way.authenticity != "none"
    return Stamp.DOUBTFUL if has_stamp else Stamp.MISSING


def is_believed(way: Way, policy: Policy) -> bool:
    """Whether the stamp would count, if it vouched for the sender."""
    name, is_strange, _ = way.stamped_by.partition("=")  # see Origin.stamped_by
    if is_strange:
        vouching = Way(stamped_by=f"{name}=pass", relay=way.relay)
    else:
        vouching = way._replace(authenticity="pass")
    return policy.authenticity(vouching) == "pass"
