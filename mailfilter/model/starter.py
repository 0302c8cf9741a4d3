"""Give any starter what it needs to judge safely: categories, and a reference of other people's good mail."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from mailfilter.clues.keys import Keys
from mailfilter.domain.lesson import Features
from mailfilter.model import parameters
from mailfilter.model.file import SHIPPED_STARTER, load_model
from mailfilter.model.fit import fit
from mailfilter.model.scoring import EMPTY, Model
from mailfilter.model.thresholds import on_first_day, scores_of


def starter_from(path: Path | None) -> Model:
    """With no path it has no weights and no reference, and only tells the categories apart."""
    if path is None:
        return with_categories(EMPTY)
    return with_reference(with_categories(load_model(path)))


def with_categories(model: Model) -> Model:
    """A model without a categorizer borrows the shipped one."""
    if len(model.categorizer.keys):
        return model
    return replace(model, categorizer=load_model(SHIPPED_STARTER).categorizer)


def with_reference(starter: Model) -> Model:
    """A starter without a reference borrows the shipped one. No threshold falls below its own."""
    if starter.reference.mail:
        return starter
    reference = load_model(SHIPPED_STARTER).reference
    scores = np.array([_score(starter, keys) for keys in reference.mail])
    measured = on_first_day(scores_of(reference)._replace(scores=scores), parameters.BUDGET)
    shortfalls = np.subtract(starter.calibration.thresholds, measured.thresholds).clip(min=0)
    scores += shortfalls[reference.categories]
    return replace(starter, reference=reference._replace(scores=scores.astype(np.float32)))


def _score(model: Model, keys: Keys) -> float:
    features = Features(tokens=keys.tobytes(), sketch=b"", version=0)
    return model.decide(features).score


def model_without_account(path: Path | None) -> Model:
    """What a new account would begin with. A file without a reference keeps its own thresholds."""
    model = with_categories(load_model(path or SHIPPED_STARTER))
    if not model.reference.mail:
        return model
    return fit([], model)
