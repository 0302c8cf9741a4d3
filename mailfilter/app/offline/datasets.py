"""Make a starter from labelled data sets, or measure a model on them."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from mailfilter.errors import MailfilterError
from mailfilter.model.file import save_model
from mailfilter.model.fit import fit
from mailfilter.model.scoring import EMPTY
from mailfilter.model.starter import starter_from, with_reference
from mailfilter.parallel import on_all_cores
from mailfilter.text import printable
from mailfilter.training.datasets import Sources, read_examples
from mailfilter.training.evaluation import Evaluation, on_a_split, on_all
from mailfilter.training.examples import Sample, require_both_labels, sample_of
from mailfilter.training.learners import Product, Textbook
from mailfilter.training.pool import SampleSet
from mailfilter.training.trainer import Trained, train

Progress = Callable[..., Iterable[Any]]  # takes items, a title, and optionally their unit and number


def train_starter(
    sources: Sources, output: Path, favour: Sequence[Path], min_count: int, headers: bool, progress: Progress
) -> Trained:
    """The file is replaced only once the new model is whole."""
    _check_outputs([*sources.paths, *favour], output)
    if output.exists() and not output.is_file():
        raise MailfilterError(f"{output} is not an ordinary file. Write the model to one.")

    def read(source: Sources) -> list[Sample]:
        examples = progress(read_examples(source), f"Reading {printable(source.name, 40)}")
        return list(on_all_cores(partial(map, partial(sample_of, headers=headers)), examples))

    sets = [SampleSet(read(one)) for one in sources.apart()]
    sets += [SampleSet(read(one), is_favoured=True) for one in Sources(favour).apart()]
    trained = train(sets, min_count, lambda folds: progress(folds, "Checking", "folds"))
    # Narrow data cannot show where other good mail scores, so the file gets a new account's thresholds.
    new, own = fit([], with_reference(trained.model)).calibration, trained.model.calibration
    levels = replace(own, thresholds=new.thresholds, unsure_thresholds=new.unsure_thresholds)
    save_model(output.resolve(), model := replace(trained.model, calibration=levels))
    return trained._replace(model=model)


def evaluate(
    sources: Sources,
    progress: Progress,
    *,
    textbook: bool,
    online: bool,
    model: Path | None,
    test_size: float,
    seed: int,
    scores: Path | None,
    report: Path | None,
) -> tuple[str, Evaluation]:
    """Return the model's name too. The scores and the report are written where asked."""
    _check_outputs(sources.paths, scores, report)
    if report and not find_spec("matplotlib"):
        raise MailfilterError(
            "--report needs matplotlib, which comes with the extra imap-mailfilter[report]. "
            "Install mailfilter again with it. In a checkout, that is: pipx install --force '.[report]'"
        )
    given = fit([], starter_from(model)) if model else EMPTY
    examples = progress(read_examples(sources), "Reading")
    learner = Textbook(examples) if textbook else Product(examples, keep_words=bool(report), model=given)
    if online:
        result = on_all(learner, progress(learner.online_scores(), "Scoring", total=len(learner.labels)))
    else:
        result = on_all(learner) if model else on_a_split(learner, test_size, seed)
    if isinstance(learner, Product) and (model or (report and not online)):
        result.apply_thresholds(learner)
    name = model.name if model else learner.name
    if scores:
        scores.write_text("".join(f"{score!r}\n" for score in result.scores.tolist()))
    if report:
        from mailfilter.training.report import render

        if online:  # the report's telling words need a model
            require_both_labels(learner.labels)
            learner.learn(result.rows)
        report.write_text(render(sources.name, name, learner, result), "utf-8")
    return name, result


def _check_outputs(sources: Sequence[Path], *outputs: Path | None) -> None:
    """Refuse before the long work what would fail, or do harm, after it."""
    inputs = [path for source in sources for path in (source, source / "index") if path.exists()]
    for output in filter(None, outputs):
        if output.exists() and any(map(output.samefile, inputs)):
            raise MailfilterError(f"{output} is one of the data sets. Write to another file.")
        if not output.parent.is_dir():
            raise MailfilterError(f"Cannot write {output}: there is no folder {output.parent}.")
        if not os.access(output if output.exists() else output.parent, os.W_OK):
            raise MailfilterError(f"Cannot write {output}: permission denied.")
