"""A model's thresholds. Model files and the state store them."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Calibration:
    """Where scores turn into verdicts, and the evidence behind that. Each sequence is by category."""

    thresholds: Sequence[float]
    unsure_thresholds: Sequence[float]
    local_shares: Sequence[float] = (1.0, 1.0, 1.0)  # how far clues of the sender and the route count
    calibrated: bool = False  # False: too little of the owner's mail, so the starter scores alone
    ham_count: int = 0
    spam_count: int = 0
    starter_weight: float = 0.0
