"""A model's thresholds. Model files and the state store them, so a new field needs a default."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Calibration:
    """Where scores turn into verdicts, and the evidence behind that."""

    threshold: float
    unsure_threshold: float
    cautious_threshold: float
    calibrated: bool  # False: too little of the owner's mail, so only blatant spam moves
    ham_count: int
    spam_count: int
    expected_ham_junked: float | None
    expected_spam_missed: float | None
    starter_weight: float
