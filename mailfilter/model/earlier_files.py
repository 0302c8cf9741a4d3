"""Bring the content of a model file of an earlier format up to the current one."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mailfilter.clues.keys import FIRST_KEYS, GROUP_SHIFT, LOCAL_GROUPS, Group, Keys, find, unit_shares
from mailfilter.domain.decision import Category

Content = dict[str, Any]

_ARRAYS_NEW_IN_FORMAT_2 = (
    "category_keys",
    "category_weights",
    "reference_keys",
    "reference_ends",
    "reference_categories",
    "reference_sources",
    "reference_scores",
)

# Format 2 crossed each of the world's clues with each category, and kept those weights under salted keys.
_FIRST_CROSSED_KEY = FIRST_KEYS[7]
_CATEGORY_SALTS = np.array([0x05BD1E99, 0x1B873593, 0x0C2B2AE3], np.uint32)
_HASH_BITS = np.uint32((1 << GROUP_SHIFT) - 1)


def up_to_date(content: Content) -> Content:
    if content["format"] == 1:
        content = _from_format_1(content)
    if content["format"] == 2:
        content = _from_format_2(content)
    return content


def _from_format_1(content: Content) -> Content:
    """It had one threshold for all mail, and neither categories nor a reference."""
    old = content["calibration"]
    calibration = {name: old[name] for name in ("calibrated", "ham_count", "spam_count", "starter_weight")}
    calibration["thresholds"] = [old["threshold"]] * len(Category)
    calibration["unsure_thresholds"] = [old["unsure_threshold"]] * len(Category)
    calibration["local_shares"] = [1.0] * len(Category)
    return {
        **content,
        **dict.fromkeys(_ARRAYS_NEW_IN_FORMAT_2, np.empty(0, np.uint32)),
        "category_biases": np.zeros(len(Category)),
        "calibration": calibration,
        "format": 2,
    }


def _from_format_2(content: Content) -> Content:
    """Some of its weights depended on the category. Each takes its lowest, so no message scores higher."""
    calibration = dict(content["calibration"])
    local_shares = calibration.pop("local_shares")
    keys = content["keys"]
    weights = content["weights"].copy()
    is_local = np.isin(keys >> GROUP_SHIFT, LOCAL_GROUPS)
    weights[is_local] *= min(local_shares)

    crossed_weights = _crossed_weights(keys, weights)
    weights += crossed_weights.min(axis=0)
    reference_scores = _rescored_reference(content, crossed_weights)
    is_kept = keys < _FIRST_CROSSED_KEY
    return {
        **content,
        "keys": keys[is_kept],
        "weights": weights[is_kept],
        "learned": np.zeros_like(weights[is_kept]),
        "spam_counts": content["spam_counts"][is_kept],
        "ham_counts": content["ham_counts"][is_kept],
        "reference_scores": reference_scores,
        "reference_is_real": np.ones(len(reference_scores)),
        "calibration": calibration,
        "format": 3,
    }


def _crossed_weights(keys: Keys, weights: NDArray[np.float32]) -> NDArray[np.float32]:
    """What format 2 added to each key's weight, with a row for each category."""
    world_rows = np.flatnonzero(keys >> GROUP_SHIFT == Group.WORLD)
    hashes = keys[world_rows] & _HASH_BITS
    crossed_weights = np.zeros((len(Category), len(keys)), np.float32)
    for category, salt in enumerate(_CATEGORY_SALTS):
        crossed_keys = (hashes ^ salt) | _FIRST_CROSSED_KEY
        known, rows = find(keys, crossed_keys)
        crossed_weights[category, world_rows[known]] = weights[rows]
    return crossed_weights


def _rescored_reference(content: Content, crossed_weights: NDArray[np.float32]) -> NDArray[np.float32]:
    """The reference's scores once each crossed weight is its lowest."""
    changes = crossed_weights.min(axis=0) - crossed_weights
    scores: NDArray[np.float32] = content["reference_scores"].astype(np.float32)
    start = 0
    for number, end in enumerate(content["reference_ends"].tolist()):
        message = content["reference_keys"][start:end]
        category = content["reference_categories"][number]
        known, rows = find(content["keys"], message)
        scores[number] += changes[category, rows] @ unit_shares(message)[known]
        start = end
    return scores
