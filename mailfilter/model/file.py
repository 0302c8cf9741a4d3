"""Read and write a model file: joblib holding plain arrays, numbers and a format version."""

import os
import stat
from dataclasses import asdict
from math import isfinite
from pathlib import Path
from typing import Any

import numpy as np

from mailfilter.domain.calibration import Calibration
from mailfilter.errors import MailfilterError
from mailfilter.files import replacing
from mailfilter.model.arrays import read_arrays
from mailfilter.model.scoring import Model

FORMAT = 1
SHIPPED_STARTER = Path(__file__).parent.parent / "starter.joblib"

_COLUMNS = {"keys": "<u4", "weights": "<f4", "spam_counts": "<u2", "ham_counts": "<u2"}


def save_model(path: Path, model: Model) -> None:
    import joblib  # slow to import, and loading does without

    content = {name: getattr(model, name).astype(dtype) for name, dtype in _COLUMNS.items()}
    content |= {"format": FORMAT, "bias": model.bias, "calibration": asdict(model.calibration)}
    with replacing(path) as file:
        joblib.dump(content, file, compress=1)  # zlib's checksum also exposes damage


def load_model(path: Path, remedy: str = "Restore it or train it again.") -> Model:
    try:
        file = path.open("rb")
    except OSError as error:
        raise MailfilterError(f"Cannot read the model file {path}: {error.strerror}.") from error
    with file:
        if os.fstat(file.fileno()).st_mode & stat.S_IWOTH:
            raise MailfilterError(
                f"The model file {path} is world-writable, so anyone could decide what is junked. "
                f"If you trust it, run: chmod o-w {path}"
            )
        try:
            content = read_arrays(file)
            if content["format"] <= FORMAT:
                return _model_from(content)
        except Exception as error:  # unpickling damaged bytes can raise anything
            raise MailfilterError(
                f"The model file {path} is damaged, or is not a mailfilter model. {remedy}"
            ) from error
    raise MailfilterError(f"The model file {path} was written by a newer mailfilter. Upgrade to use it.")


def _model_from(content: dict[str, Any]) -> Model:
    keys, weights, spam_counts, ham_counts = (np.asarray(content[name], t) for name, t in _COLUMNS.items())
    if not keys.shape == weights.shape == spam_counts.shape == ham_counts.shape == (keys.size,):
        raise ValueError("columns of unequal length")
    if (keys[1:] <= keys[:-1]).any() or not np.isfinite(weights).all():
        raise ValueError("unsorted keys or impossible weights")
    calibration = Calibration(**content["calibration"])
    levels = (calibration.threshold, calibration.unsure_threshold, calibration.cautious_threshold)
    figures = [value for value in content["calibration"].values() if value is not None]
    if not all(map(isfinite, (content["bias"], *levels, *figures))):
        raise ValueError("impossible thresholds")
    return Model(keys, weights, spam_counts, ham_counts, float(content["bias"]), calibration)
