"""Read and write a model file: joblib holding plain arrays, numbers and a format version."""

import os
import stat
from dataclasses import asdict
from itertools import pairwise
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mailfilter.clues.keys import Keys
from mailfilter.domain.decision import Calibration, Category
from mailfilter.errors import MailfilterError
from mailfilter.files import replacing
from mailfilter.model.arrays import read_arrays
from mailfilter.model.earlier_files import up_to_date
from mailfilter.model.scoring import COLUMNS, Categorizer, Model, Reference

FORMAT = 3
SHIPPED_STARTER = Path(__file__).parent.parent / "starter.joblib"

Arrays = dict[str, NDArray[Any]]

# These have one entry for each message of the reference.
_REFERENCE_COLUMNS = {
    "reference_ends": "<u4",
    "reference_categories": "u1",
    "reference_sources": "u1",
    "reference_scores": "<f4",
    "reference_is_real": "u1",
}
_ARRAY_TYPES = {
    **COLUMNS,
    "category_keys": "<u4",
    "category_weights": "<f4",
    "category_biases": "<f4",
    "reference_keys": "<u4",  # of all its messages, one after another
    **_REFERENCE_COLUMNS,
}


def save_model(path: Path, model: Model) -> None:
    import joblib  # slow to import, and loading does without

    content = {
        **_arrays_of(model),
        "format": FORMAT,
        "bias": model.bias,
        "calibration": asdict(model.calibration),
    }
    with replacing(path) as file:
        joblib.dump(content, file, compress=1)  # zlib's checksum also exposes damage


def _arrays_of(model: Model) -> Arrays:
    reference = model.reference
    no_keys = np.empty(0, np.uint32)
    columns = {name: getattr(model, name) for name in COLUMNS}
    return _in_stored_types(
        {
            **columns,
            "category_keys": model.categorizer.keys,
            "category_weights": model.categorizer.weights.ravel(),
            "category_biases": model.categorizer.biases,
            "reference_keys": np.concatenate([no_keys, *reference.mail]),
            "reference_ends": np.cumsum([len(keys) for keys in reference.mail]),
            "reference_categories": reference.categories,
            "reference_sources": reference.sources,
            "reference_scores": reference.scores,
            "reference_is_real": reference.is_real,
        }
    )


def _in_stored_types(content: dict[str, Any]) -> Arrays:
    return {name: np.asarray(content[name], dtype) for name, dtype in _ARRAY_TYPES.items()}


def load_model(path: Path, remedy: str = "Restore it or train it again.") -> Model:
    """`remedy` tells the user what to do if the file is damaged."""
    try:
        with path.open("rb") as file:
            _refuse_if_world_writable(file, path)
            content = read_arrays(file)
        if content["format"] > FORMAT:
            raise MailfilterError(
                f"The model file {path} was written by a newer mailfilter. Upgrade to use it."
            )
        return _model_from(up_to_date(content))
    except (MailfilterError, MemoryError):  # a sound file must not be replaced because memory is short
        raise
    except OSError as error:
        raise MailfilterError(f"Cannot read the model file {path}: {error.strerror}.") from error
    except Exception as error:  # unpickling damaged bytes can raise anything
        problem = f"The model file {path} is damaged, or is not a mailfilter model."
        raise MailfilterError(f"{problem} {remedy}") from error


def _refuse_if_world_writable(file: IO[bytes], path: Path) -> None:
    if os.fstat(file.fileno()).st_mode & stat.S_IWOTH:
        raise MailfilterError(
            f"The model file {path} is world-writable, so anyone could decide what is junked. "
            f"If you trust it, run: chmod o-w {path}"
        )


def _model_from(content: dict[str, Any]) -> Model:
    """Raises if the parts do not fit together."""
    if content["format"] != FORMAT:
        raise ValueError("no known format")
    arrays = _in_stored_types(content)
    calibration = Calibration(**content["calibration"])
    bias = float(content["bias"])
    _check_arrays(arrays)
    _check_finite(bias)
    _check_by_category(calibration, arrays["category_biases"])

    category_keys = arrays["category_keys"]
    categorizer = Categorizer(
        keys=category_keys,
        weights=arrays["category_weights"].reshape(len(category_keys), len(Category)),
        biases=arrays["category_biases"],
    )
    reference = Reference(
        mail=_split(arrays["reference_keys"], ends=arrays["reference_ends"].tolist()),
        categories=arrays["reference_categories"],
        sources=arrays["reference_sources"],
        scores=arrays["reference_scores"],
        is_real=arrays["reference_is_real"] > 0,
    )
    columns = {name: arrays[name] for name in COLUMNS}
    return Model(**columns, bias=bias, calibration=calibration, categorizer=categorizer, reference=reference)


def _split(keys: Keys, ends: list[int]) -> list[Keys]:
    """As np.split, which takes several times as long."""
    return [keys[start:end] for start, end in pairwise([0, *ends])]


def _check_arrays(arrays: Arrays) -> None:
    for columns in (COLUMNS, _REFERENCE_COLUMNS):
        shapes = {arrays[name].shape for name in columns}
        if len(shapes) > 1:
            raise ValueError("columns of unequal length")
    for array in arrays.values():
        _check_finite(array)
    keys = arrays["keys"]
    if (keys[1:] <= keys[:-1]).any():
        raise ValueError("unsorted keys")
    if (arrays["reference_categories"] >= len(Category)).any():
        raise ValueError("other categories")


def _check_by_category(calibration: Calibration, category_biases: NDArray[np.float32]) -> None:
    for numbers in (
        calibration.thresholds,
        calibration.unsure_thresholds,
        calibration.discounts_against,
        calibration.discounts_for,
        category_biases,
    ):
        if np.shape(numbers) != (len(Category),):
            raise ValueError("other categories")
        _check_finite(numbers)


def _check_finite(numbers: ArrayLike) -> None:
    if not np.isfinite(numbers).all():
        raise ValueError("impossible numbers")
