"""Train the shipped starter's recipe without some of its sources."""

from benchmarks.accuracy.sources import examples_in
from benchmarks.starter import MIN_COUNT, manifest
from mailfilter.training.pool import SampleSet
from mailfilter.training.trainer import train


def starter_without(data, *left_out, half_of=None):
    """Of the source `half_of`, it learns only the earlier half."""
    sets = []
    for entry in manifest():
        if entry.name not in left_out:
            examples = examples_in(data, entry.name)
            end = len(examples) // 2 if entry.name == half_of else None
            sets.append(SampleSet(examples[:end], entry.favoured))
    return train(sets, MIN_COUNT).model
