"""Make a starter's file from labelled data sets."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from mailfilter.app.outputs import check_outputs
from mailfilter.errors import MailfilterError
from mailfilter.model.file import save_model
from mailfilter.model.fit import fit
from mailfilter.model.starter import with_reference
from mailfilter.text import printable
from mailfilter.training.datasets import Sources, read_examples
from mailfilter.training.lessons import lesson_of
from mailfilter.training.parallel import on_all_cores
from mailfilter.training.pool import LessonSet
from mailfilter.training.trainer import Trained, train

Progress = Callable[[Iterable[Any], str, str], Iterable[Any]]  # takes items, a title and their unit


def train_starter(
    sources: Sources,
    output: Path,
    *,
    favoured: Sequence[Path],
    min_count: int,
    headers: bool,
    progress: Progress,
) -> Trained:
    """`favoured` are more data sets. The file is replaced only once the new model is whole."""
    check_outputs([*sources.paths, *favoured], output)
    if output.exists() and not output.is_file():
        raise MailfilterError(f"{output} is not an ordinary file. Write the model to one.")

    def read(source: Sources, *, is_favoured: bool) -> LessonSet:
        examples = progress(read_examples(source), f"Reading {printable(source.name, 40)}", "messages")
        return LessonSet(list(on_all_cores(partial(lesson_of, headers=headers), examples)), is_favoured)

    lesson_sets = [read(source, is_favoured=False) for source in sources.apart()]
    lesson_sets += [read(source, is_favoured=True) for source in Sources(favoured).apart()]
    trained = train(lesson_sets, min_count, lambda folds: progress(folds, "Checking", "folds"))
    # Narrow data cannot show where other good mail scores, so the file gets a new account's thresholds.
    checked, model = fit([], with_reference(trained.model)).calibration, trained.model
    levels = replace(
        model.calibration, thresholds=checked.thresholds, unsure_thresholds=checked.unsure_thresholds
    )
    model = replace(model, calibration=levels)
    save_model(output.resolve(), model)
    return replace(trained, model=model)
