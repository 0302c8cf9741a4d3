import os
import pickle
import shutil
import subprocess
import sys
import tracemalloc
import zlib
from pathlib import Path

import joblib
import numpy as np
import pytest

from mailfilter.clues.keys import FIRST_KEYS, Group
from mailfilter.errors import MailfilterError
from mailfilter.model.arrays import MOST_BYTES
from mailfilter.model.file import FORMAT, SHIPPED_STARTER, load_model, save_model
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
        ({"calibration": {"thresholds": [1.0], "unsure_thresholds": [0.5]}}, "damaged"),
        ({"category_weights": np.zeros(2, "<f4")}, "damaged"),
        ({"reference_scores": np.zeros(1, "<f4")}, "damaged"),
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


def test_categories_and_the_reference_come_back_whole(starter, path):
    def rest_of(model):
        categorizer, (mail, *about_mail) = model.categorizer, model.reference
        arrays = [categorizer.keys, categorizer.weights, categorizer.biases, *mail, *about_mail]
        return [array.tolist() for array in arrays]

    save_model(path, starter)
    assert joblib.load(path)["format"] == 3
    assert starter.reference.mail
    assert (content_of(load_model(path)), rest_of(load_model(path))) == (
        content_of(starter),
        rest_of(starter),
    )


def test_a_file_of_format_1_keeps_its_weights_and_its_threshold(path):
    shutil.copyfile(Path(__file__).parents[1] / "formats" / "starter-1" / "starter.joblib", path)
    old, model = joblib.load(path), load_model(path)
    assert old["format"] == 1
    assert (model.keys.tolist(), model.weights.tolist()) == (old["keys"].tolist(), old["weights"].tolist())
    assert list(model.calibration.thresholds) == [old["calibration"]["threshold"]] * 3


def test_a_file_of_format_2_keeps_its_wording_its_categories_and_its_reference(path):
    shutil.copyfile(Path(__file__).parents[1] / "formats" / "starter-2" / "starter.joblib", path)
    old, model = joblib.load(path), load_model(path)
    wording = old["keys"] < FIRST_KEYS[Group.WORLD]
    assert old["format"] == 2
    assert model.weights_of(old["keys"][wording]).tolist() == old["weights"][wording].tolist()
    assert model.categorizer.weights.ravel().tolist() == old["category_weights"].tolist()
    assert (model.reference.scores <= old["reference_scores"]).all()
    assert list(model.calibration.thresholds) == old["calibration"]["thresholds"]


def test_a_lack_of_memory_is_not_called_damage(path, monkeypatch):
    def exhausted(*_):
        raise MemoryError

    monkeypatch.setattr(np, "frombuffer", exhausted)
    with pytest.raises(MemoryError):
        load_model(path)


@pytest.mark.parametrize("claim", [pickle.BYTEARRAY8, pickle.BINBYTES8, pickle.BINUNICODE8, pickle.FRAME])
def test_damage_is_not_called_a_lack_of_memory(path, claim):
    path.write_bytes(pickle.PROTO + b"\5" + claim + (1 << 60).to_bytes(8, "little"))
    with pytest.raises(MailfilterError, match="damaged"):
        load_model(path)


def test_a_damaged_memo_number_reserves_no_memory(path):
    far_memo = pickle.LONG_BINPUT + (1 << 24).to_bytes(4, "little")
    path.write_bytes(pickle.PROTO + b"\4" + pickle.EMPTY_DICT + far_memo + pickle.STOP)
    tracemalloc.start()
    try:
        with pytest.raises(MailfilterError, match="damaged"):
            load_model(path)
        assert tracemalloc.get_traced_memory()[1] < MOST_BYTES / 4
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_every_pickle_protocol_that_joblib_may_choose_is_read(model, path, protocol):
    joblib.dump(joblib.load(path), path, protocol=protocol)
    assert content_of(load_model(path)) == content_of(model)


def test_loading_takes_memory_by_the_files_size_and_not_by_the_limit():
    tracemalloc.start()
    try:
        load_model(SHIPPED_STARTER)
        assert tracemalloc.get_traced_memory()[1] < MOST_BYTES / 4
    finally:
        tracemalloc.stop()


def test_loading_and_scoring_import_no_heavy_library(path):
    script = f"""
import sys
from pathlib import Path
from mailfilter.clues.keys import extract
from mailfilter.model.starter import model_without_account
for path in None, Path({str(path)!r}):
    model_without_account(path).decide(extract(["hello"]), clues=3)
print(sorted({{"joblib", "scipy", "sklearn"}} & set(sys.modules)))
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"
