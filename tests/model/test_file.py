import os
import zlib

import joblib
import numpy as np
import pytest

from mailfilter.errors import MailfilterError
from mailfilter.model.arrays import MOST_BYTES
from mailfilter.model.file import FORMAT, load_model, save_model
from mailfilter.model.fit import fit
from tests.support.lessons import content_of, history


@pytest.fixture
def model(letters):
    return fit(history(letters, ham=20, spam=10))


@pytest.fixture
def path(model, tmp_path):
    save_model(tmp_path / "model.joblib", model)
    return tmp_path / "model.joblib"


def test_a_model_comes_back_whole_from_plain_values(model, path):
    assert content_of(load_model(path)) == content_of(model)
    assert set(map(type, joblib.load(path).values())) == {np.ndarray, dict, float, int}


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"format": FORMAT + 1}, "newer mailfilter"),
        ({"weights": np.zeros(1)}, "damaged"),
        ({"calibration": {}}, "damaged"),
        ({"bias": float("nan")}, "damaged"),
        ({"extra": np.array([1, "one"], object)}, "damaged"),
    ],
)
def test_other_content_is_refused_with_the_reason(path, change, words):
    joblib.dump(joblib.load(path) | change, path)
    with pytest.raises(MailfilterError, match=words):
        load_model(path)


@pytest.mark.parametrize("kept", [0, 0.5, 0.9])
def test_a_file_cut_short_is_refused(path, kept):
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(MailfilterError, match="damaged"):
        load_model(path)


class Call:
    def __init__(self, folder):
        self.folder = str(folder)

    def __reduce__(self):
        return os.mkdir, (self.folder,)


@pytest.mark.parametrize("compress", [0, 1])
@pytest.mark.parametrize("wrap", [lambda call: call, lambda call: np.array([call], object)])
def test_loading_calls_nothing_that_the_file_names(path, tmp_path, compress, wrap):
    joblib.dump(joblib.load(path) | {"extra": wrap(Call(tmp_path / "made"))}, path, compress=compress)
    with pytest.raises(MailfilterError, match="not a mailfilter model"):
        load_model(path)
    assert not (tmp_path / "made").exists()


def test_a_file_that_unpacks_past_the_limit_is_refused(path):
    path.write_bytes(zlib.compress(zlib.decompress(path.read_bytes()) + bytes(MOST_BYTES), 1))
    with pytest.raises(MailfilterError, match="damaged"):
        load_model(path)
