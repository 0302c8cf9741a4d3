"""Measure a model on a labelled data set, and write the scores and the report."""

import importlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import Any

from mailfilter.app.outputs import check_outputs
from mailfilter.errors import MailfilterError
from mailfilter.model.fit import fit
from mailfilter.model.scoring import EMPTY
from mailfilter.model.starter import starter_from
from mailfilter.training import evaluation
from mailfilter.training.datasets import Sources, read_examples
from mailfilter.training.product import Product
from mailfilter.training.textbook import Textbook


@dataclass(frozen=True, slots=True)
class Experiment:
    textbook: bool
    online: bool
    model_path: Path | None
    test_size: float
    seed: int
    scores_path: Path | None
    report_path: Path | None


@dataclass(frozen=True, slots=True)
class Measurement:
    model: str
    result: evaluation.Evaluation
    at_threshold: list[list[int]] | None  # the confusion matrix of a model file's verdicts
    is_order_unfair: bool  # scored in order, with all of one label first


def _report_module() -> ModuleType:
    try:
        return importlib.import_module("mailfilter.training.report")
    except ModuleNotFoundError as error:
        raise MailfilterError(
            f"--report needs {error.name}, which comes with the extra imap-mailfilter[report]. "
            "Install mailfilter again with it; in a checkout, that is: pipx install --force '.[report]' "
            "(or pip install)"
        ) from None


def evaluate(sources: Sources, plan: Experiment, progress: Callable[..., Iterable[Any]]) -> Measurement:
    check_outputs(sources.paths, plan.scores_path, plan.report_path)
    report = _report_module() if plan.report_path else None
    model = fit([], starter_from(plan.model_path)) if plan.model_path else EMPTY
    examples = progress(read_examples(sources), "Reading")
    learner: evaluation.Learner = (
        Textbook(examples) if plan.textbook else Product(examples, keep_words=bool(report), model=model)
    )
    labels = learner.labels
    if plan.online:
        result = evaluation.online(learner, progress(learner.online_scores(), "Scoring", total=len(labels)))
    elif plan.model_path:
        result = evaluation.without_learning(learner)
    else:
        result = evaluation.on_a_split(learner, plan.test_size, plan.seed)

    name = plan.model_path.name if plan.model_path else learner.name
    if plan.scores_path:
        plan.scores_path.write_text("".join(f"{score!r}\n" for score in result.scores.tolist()))
    sorting = learner.sorting(result.rows) if plan.model_path or (report and not plan.online) else None
    if report and plan.report_path:
        if plan.online:
            evaluation.learn_everything(learner)  # for the telling words
        plan.report_path.write_text(report.render(sources.name, name, learner, result, sorting), "utf-8")
    at_threshold = sorting.confusion if sorting and plan.model_path else None
    is_sorted = len(labels) > 20 and (labels[1:] != labels[:-1]).sum() == 1
    return Measurement(name, result, at_threshold, plan.online and is_sorted)
