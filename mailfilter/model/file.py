"""Read and write a model file: joblib holding plain arrays, numbers and a format version."""

import os
import stat
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from mailfilter.clues.keys import GROUP_SHIFT, LOCAL_GROUPS
from mailfilter.domain.decision import Calibration, Category
from mailfilter.errors import MailfilterError
from mailfilter.files import replacing
from mailfilter.model.arrays import read_arrays
from mailfilter.model.scoring import ALL_LETTERS, COLUMNS, Categorizer, Model, Reference

FORMAT = 2
SHIPPED_STARTER = Path(__file__).parent.parent / "starter.joblib"

_CATEGORIZER = {"category_keys": "<u4", "category_weights": "<f4", "category_biases": "<f4"}
_REFERENCE = {
    "reference_keys": "<u4",  # of all its messages, one after another
    "reference_ends": "<u4",
    "reference_categories": "u1",
    "reference_sources": "u1",
    "reference_scores": "<f4",
}


def save_model(path: Path, model: Model) -> None:
    import joblib  # slow to import, and loading does without

    categorizer, (mail, *about_mail) = model.categorizer, model.reference
    arrays = (
        *(getattr(model, name) for name in COLUMNS),
        *(categorizer.keys, categorizer.weights.ravel(), categorizer.biases),
        *(np.concatenate([model.keys[:0], *mail]), np.cumsum(list(map(len, mail))), *about_mail),
    )
    types = COLUMNS | _CATEGORIZER | _REFERENCE
    content = {name: np.asarray(values, types[name]) for name, values in zip(types, arrays, strict=True)}
    plain = {"format": FORMAT, "bias": model.bias, "calibration": asdict(model.calibration)}
    with replacing(path) as file:
        joblib.dump(content | plain, file, compress=1)  # zlib's checksum also exposes damage


def load_model(path: Path, remedy: str = "Restore it or train it again.") -> Model:
    try:
        with path.open("rb") as file:
            if os.fstat(file.fileno()).st_mode & stat.S_IWOTH:
                raise MailfilterError(
                    f"The model file {path} is world-writable, so anyone could decide what is junked. "
                    f"If you trust it, run: chmod o-w {path}"
                )
            content = read_arrays(file)
        if content["format"] <= FORMAT:
            return _model_from(_from_format_1(content) if content["format"] == 1 else content)
    except (MailfilterError, MemoryError):  # a sound file must not be replaced because memory is short
        raise
    except OSError as error:
        raise MailfilterError(f"Cannot read the model file {path}: {error.strerror}.") from error
    except Exception as error:  # unpickling damaged bytes can raise anything
        problem = f"The model file {path} is damaged, or is not a mailfilter model."
        raise MailfilterError(f"{problem} {remedy}") from error
    raise MailfilterError(f"The model file {path} was written by a newer mailfilter. Upgrade to use it.")


def _from_format_1(content: dict[str, Any]) -> dict[str, Any]:
    """It had one threshold for all mail, and neither categories nor a reference."""
    old, each = content["calibration"], len(Category)
    levels = {name: old[name] for name in ("calibrated", "ham_count", "spam_count", "starter_weight")}
    levels |= {"thresholds": [old["threshold"]] * each, "unsure_thresholds": [old["unsure_threshold"]] * each}
    has_local_clues = np.isin(content["keys"] >> GROUP_SHIFT, LOCAL_GROUPS).any()
    levels["local_shares"] = [float(has_local_clues)] * each
    lacking = dict.fromkeys(_CATEGORIZER | _REFERENCE, ()) | {"category_biases": ALL_LETTERS.biases}
    return content | lacking | {"calibration": levels}


def _model_from(content: dict[str, Any]) -> Model:
    columns, (category_keys, by_category, biases), (mail, ends, categories, sources, scores) = (
        [np.asarray(content[name], dtype) for name, dtype in types.items()]
        for types in (COLUMNS, _CATEGORIZER, _REFERENCE)
    )
    (keys, weights, spam_counts, ham_counts), levels = columns, Calibration(**content["calibration"])
    for_each_category = (levels.thresholds, levels.unsure_thresholds, levels.local_shares, biases)
    lengths = [*np.shape(columns)[1:], *np.shape([ends, categories, sources, scores])[1:]]
    if lengths != [len(keys), len(ends)] or np.array(for_each_category).shape[1:] != (len(Category),):
        raise ValueError("columns of unequal length")
    bias = float(content["bias"])
    numbers = np.concatenate([weights, by_category, scores, *for_each_category, [bias]])
    if (keys[1:] <= keys[:-1]).any() or not np.isfinite(numbers).all() or (categories >= len(Category)).any():
        raise ValueError("unsorted keys or impossible numbers")
    categorizer = Categorizer(category_keys, by_category.reshape(len(category_keys), len(Category)), biases)
    reference = Reference(np.split(mail, ends)[:-1], categories, sources, scores)
    return Model(keys, weights, spam_counts, ham_counts, bias, levels, categorizer, reference)
