"""Measure a model on labelled data sets."""

from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from mailfilter.app.offline.jobs import Progress, check_output
from mailfilter.errors import MailfilterError
from mailfilter.model.fit import fit
from mailfilter.model.scoring import EMPTY
from mailfilter.model.starter import starter_from
from mailfilter.training.datasets import Sources, read_examples
from mailfilter.training.evaluation import Evaluation, evaluate_as_it_is, evaluate_on_split, evaluate_online
from mailfilter.training.examples import require_both_labels
from mailfilter.training.learners import Learner, Product
from mailfilter.training.tables import Warn
from mailfilter.training.textbook import Textbook


class Experiment(NamedTuple):
    """What to measure and what to write, as the options of `evaluate` say."""

    textbook: bool
    online: bool
    model: Path | None
    test_size: float
    seed: int
    scores: Path | None
    report: Path | None


def evaluate(
    sources: Sources, experiment: Experiment, progress: Progress, warn: Warn
) -> tuple[str, Evaluation]:
    """Return the model's name too. The scores and the report are written where asked."""
    _check_outputs(sources, experiment)
    learner = _learner_for(sources, experiment, progress, warn)
    result = _measure(learner, experiment, progress)
    model_name = experiment.model.name if experiment.model else learner.name
    if experiment.scores:
        lines = [f"{score!r}\n" for score in result.scores.tolist()]
        experiment.scores.write_text("".join(lines))
    if experiment.report:
        from mailfilter.training.report import render  # it needs matplotlib, which is optional

        if experiment.online:  # the report's telling words need a model
            require_both_labels(learner.labels)
            learner.learn(result.rows)
        page = render(sources.name, model_name, learner, result)
        experiment.report.write_text(page, encoding="utf-8")
    return model_name, result


def _check_outputs(sources: Sources, experiment: Experiment) -> None:
    for output in (experiment.scores, experiment.report):
        if output:
            check_output(output, sources.paths)
    if experiment.report and not (find_spec("matplotlib") and find_spec("sklearn")):
        raise MailfilterError(
            "--report needs matplotlib and scikit-learn, which come with the extra imap-mailfilter[report]. "
            "Install mailfilter again with it. In a checkout, that is: pipx install --force '.[report]'"
        )


def _learner_for(sources: Sources, experiment: Experiment, progress: Progress, warn: Warn) -> Learner:
    model = fit([], starter_from(experiment.model)) if experiment.model else EMPTY
    examples = progress(read_examples(sources, warn), "Reading")
    if experiment.textbook:
        return Textbook(examples)
    return Product(examples, keep_words=bool(experiment.report), model=model)


def _measure(learner: Learner, experiment: Experiment, progress: Progress) -> Evaluation:
    if experiment.online:
        scores = progress(learner.online_scores(), "Scoring", total=len(learner.labels))
        return evaluate_online(learner.labels, scores)
    if experiment.model:
        result = evaluate_as_it_is(learner)
    else:
        result = evaluate_on_split(learner, experiment.test_size, experiment.seed)
    if isinstance(learner, Product) and (experiment.model or experiment.report):
        result.apply_thresholds(learner)
    return result
