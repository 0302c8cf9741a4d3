"""Bring the content of a model file of an earlier format up to the current one."""

from typing import Any

import numpy as np

from mailfilter.clues.keys import FIRST_KEYS, GROUP_SHIFT, LOCAL_GROUPS, Group, find, unit_shares
from mailfilter.domain.decision import Category

Content = dict[str, Any]

# Format 2 kept a second weight of each of the world's clues for each category, under these keys.
_CROSSED = FIRST_KEYS[7]
_SALTS = np.array([0x05BD1E99, 0x1B873593, 0x0C2B2AE3], np.uint32)
_HASH_BITS = np.uint32((1 << GROUP_SHIFT) - 1)


def up_to_date(content: Content) -> Content:
    for step in (_from_format_1, _from_format_2)[content["format"] - 1 :]:
        content = step(content)
    return content


def _from_format_1(content: Content) -> Content:
    """It had one threshold for all mail, and neither categories nor a reference."""
    old = content["calibration"]
    levels = {name: old[name] for name in ("calibrated", "ham_count", "spam_count", "starter_weight")}
    levels["thresholds"] = [old["threshold"]] * len(Category)
    levels["unsure_thresholds"] = [old["unsure_threshold"]] * len(Category)
    levels["local_shares"] = [1.0] * len(Category)
    lacking = ["category_keys", "category_weights"]
    lacking += [f"reference_{name}" for name in ("keys", "ends", "categories", "sources", "scores")]
    empty = dict.fromkeys(lacking, np.empty(0, np.uint32))
    return content | empty | {"category_biases": np.zeros(len(Category)), "calibration": levels}


def _from_format_2(content: Content) -> Content:
    """Some of its weights depended on the category. Each takes its lowest, so no message scores higher."""
    levels = dict(content["calibration"])
    keys, weights = content["keys"], content["weights"].copy()
    weights[np.isin(keys >> GROUP_SHIFT, LOCAL_GROUPS)] *= min(levels.pop("local_shares"))
    is_world = keys >> GROUP_SHIFT == Group.WORLD
    by_category = np.zeros((len(Category), len(keys)), np.float32)
    for category, salt in enumerate(_SALTS):
        known, rows = find(keys, (keys[is_world] & _HASH_BITS) ^ salt | _CROSSED)
        by_category[category, np.flatnonzero(is_world)[known]] = weights[rows]
    lowest = by_category.min(axis=0)
    columns = {
        "keys": keys,
        "weights": weights + lowest,
        "learned": np.zeros_like(weights),
        "spam_counts": content["spam_counts"],
        "ham_counts": content["ham_counts"],
    }
    scores = content["reference_scores"].astype(np.float32)
    for number, mail in enumerate(np.split(content["reference_keys"], content["reference_ends"])[:-1]):
        known, rows = find(keys, mail)
        change = lowest[rows] - by_category[content["reference_categories"][number], rows]
        scores[number] += change @ unit_shares(mail)[known]
    kept = {name: column[keys < _CROSSED] for name, column in columns.items()}
    reference = {"reference_scores": scores, "reference_is_real": np.ones(len(scores))}
    return content | kept | reference | {"calibration": levels}
