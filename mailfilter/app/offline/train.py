"""Make a starter from labelled data sets."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from mailfilter.app.offline.jobs import Progress, check_output
from mailfilter.errors import MailfilterError
from mailfilter.model.file import save_model
from mailfilter.model.fit import fit
from mailfilter.model.scoring import Model
from mailfilter.model.starter import with_reference
from mailfilter.parallel import on_all_cores
from mailfilter.text import printable
from mailfilter.training.datasets import Sources, read_examples
from mailfilter.training.examples import Example, Sample, sample_of
from mailfilter.training.pool import SampleSet
from mailfilter.training.tables import Warn
from mailfilter.training.trainer import Trained, train


def train_starter(
    sources: Sources,
    output: Path,
    *,
    favour: Sequence[Path],
    min_count: int,
    headers: bool,
    progress: Progress,
    warn: Warn,
) -> Trained:
    """The file is replaced only once the new model is whole."""
    check_output(output, [*sources.paths, *favour])
    if output.exists() and not output.is_file():
        raise MailfilterError(f"{output} is not an ordinary file. Write the model to one.")

    def read(source: Sources) -> list[Sample]:
        examples = progress(read_examples(source, warn), f"Reading {printable(source.name, 40)}")
        return list(on_all_cores(partial(_sample_batch, headers=headers), examples))

    def sample_sets() -> Iterator[SampleSet]:
        """Not a list, which would keep every sample in memory after the trainer is done with it."""
        for source in sources.apart():
            yield SampleSet(read(source))
        for source in Sources(favour, code_page=sources.code_page).apart():
            yield SampleSet(read(source), is_favoured=True)

    trained = train(sample_sets(), min_count, partial(progress, title="Checking", unit="folds"))
    model = _with_new_accounts_thresholds(trained.model)
    save_model(output.resolve(), model)
    return trained._replace(model=model)


def _sample_batch(examples: list[Example], *, headers: bool) -> list[Sample]:
    return [sample_of(example, headers=headers) for example in examples]


def _with_new_accounts_thresholds(starter: Model) -> Model:
    """Narrow data cannot show where other good mail scores, which a reference does."""
    first_day = fit([], with_reference(starter)).calibration
    calibration = replace(
        starter.calibration, thresholds=first_day.thresholds, unsure_thresholds=first_day.unsure_thresholds
    )
    return replace(starter, calibration=calibration)
