"""Read and write a model file: joblib holding plain arrays, numbers and a format version."""

import os
import stat
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from mailfilter.domain.decision import Calibration, Category
from mailfilter.errors import MailfilterError
from mailfilter.files import replacing
from mailfilter.model.arrays import read_arrays
from mailfilter.model.earlier_files import up_to_date
from mailfilter.model.scoring import COLUMNS, Categorizer, Model, Reference

FORMAT = 3
SHIPPED_STARTER = Path(__file__).parent.parent / "starter.joblib"

_ABOUT_REFERENCE = {
    "reference_ends": "<u4",
    "reference_categories": "u1",
    "reference_sources": "u1",
    "reference_scores": "<f4",
    "reference_is_real": "u1",
}
_TYPES = {
    **COLUMNS,
    "category_keys": "<u4",
    "category_weights": "<f4",
    "category_biases": "<f4",
    "reference_keys": "<u4",  # of all its messages, one after another
    **_ABOUT_REFERENCE,
}


def save_model(path: Path, model: Model) -> None:
    import joblib  # slow to import, and loading does without

    arrays = {name: getattr(model, name) for name in COLUMNS} | {
        "category_keys": model.categorizer.keys,
        "category_weights": model.categorizer.weights.ravel(),
        "category_biases": model.categorizer.biases,
        "reference_keys": np.concatenate([model.keys[:0], *model.reference.mail]),
        "reference_ends": np.cumsum([len(keys) for keys in model.reference.mail]),
        "reference_categories": model.reference.categories,
        "reference_sources": model.reference.sources,
        "reference_scores": model.reference.scores,
        "reference_is_real": model.reference.is_real,
    }
    content = {name: np.asarray(arrays[name], dtype) for name, dtype in _TYPES.items()}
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
            return _model_from(up_to_date(content))
    except (MailfilterError, MemoryError):  # a sound file must not be replaced because memory is short
        raise
    except OSError as error:
        raise MailfilterError(f"Cannot read the model file {path}: {error.strerror}.") from error
    except Exception as error:  # unpickling damaged bytes can raise anything
        problem = f"The model file {path} is damaged, or is not a mailfilter model."
        raise MailfilterError(f"{problem} {remedy}") from error
    raise MailfilterError(f"The model file {path} was written by a newer mailfilter. Upgrade to use it.")


def _model_from(content: dict[str, Any]) -> Model:
    """Raises if the parts do not fit together."""
    arrays = {name: np.asarray(content[name], dtype) for name, dtype in _TYPES.items()}
    levels = Calibration(**content["calibration"])
    bias = float(content["bias"])
    by_category = np.array(
        [
            levels.thresholds,
            levels.unsure_thresholds,
            levels.discounts_against,
            levels.discounts_for,
            arrays["category_biases"],
        ]
    )
    for names in (COLUMNS, _ABOUT_REFERENCE):
        if len({arrays[name].shape for name in names}) > 1:
            raise ValueError("columns of unequal length")
    if by_category.shape[1:] != (len(Category),) or (arrays["reference_categories"] >= len(Category)).any():
        raise ValueError("other categories")
    if not all(np.isfinite(numbers).all() for numbers in [*arrays.values(), by_category, np.array(bias)]):
        raise ValueError("impossible numbers")
    if (arrays["keys"][1:] <= arrays["keys"][:-1]).any():
        raise ValueError("unsorted keys")
    categorizer = Categorizer(
        keys=arrays["category_keys"],
        weights=arrays["category_weights"].reshape(len(arrays["category_keys"]), len(Category)),
        biases=arrays["category_biases"],
    )
    reference = Reference(
        mail=np.split(arrays["reference_keys"], arrays["reference_ends"])[:-1],
        categories=arrays["reference_categories"],
        sources=arrays["reference_sources"],
        scores=arrays["reference_scores"],
        is_real=arrays["reference_is_real"] > 0,
    )
    columns = {name: arrays[name] for name in COLUMNS}
    return Model(**columns, bias=bias, calibration=levels, categorizer=categorizer, reference=reference)
