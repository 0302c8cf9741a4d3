import json
import random
import re
import subprocess
import sys

import numpy as np
import pytest
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline

WORDS = [f"word{number}" for number in range(150)] + ["the", "and"]


@pytest.fixture
def noisy():
    """Texts and labels that no model gets all right."""
    chance = random.Random(1)
    labels = [number % 3 == 0 for number in range(90)]
    return [" ".join(chance.choices(WORDS[30:] if x else WORDS[:120], k=6)) for x in labels], labels


@pytest.fixture
def table(tmp_path, noisy):
    path = tmp_path / "table.csv"
    path.write_text(
        "text,spam\n" + "".join(f"{text},{label:d}\n" for text, label in zip(*noisy, strict=True))
    )
    return path


def scores_of(cli, tmp_path, *arguments):
    cli("evaluate", *arguments, "--scores", tmp_path / "scores")
    return np.loadtxt(tmp_path / "scores")


def reference_scores(train, labels, test, *, counted=False):
    steps = [] if counted else [CountVectorizer(stop_words="english")]
    return np.diff(make_pipeline(*steps, MultinomialNB()).fit(train, labels).predict_log_proba(test))[:, 0]


def test_textbook_is_scikit_learns_model_on_its_split(cli, tmp_path, table, noisy):
    train, test, train_labels, labels = train_test_split(*noisy, test_size=0.25, random_state=42)
    expected = reference_scores(train, train_labels, test)
    assert scores_of(cli, tmp_path, table, "--textbook") == pytest.approx(expected)
    outcomes = list(zip(labels, expected > 0, strict=True))
    figures = json.loads(cli("evaluate", table, "--textbook", "--json").stdout)
    assert figures["confusion"] == [[outcomes.count((real, said)) for said in (0, 1)] for real in (0, 1)]


def test_textbook_takes_a_count_table_as_it_is(cli, tmp_path, noisy):
    texts, labels = noisy
    counts = [[text.split().count(word) for word in WORDS] for text in texts]
    rows = [[*WORDS, "Prediction"], *([*row, int(label)] for row, label in zip(counts, labels, strict=True))]
    (tmp_path / "counts.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    train, test, train_labels, _ = train_test_split(counts, labels, test_size=0.2, random_state=7)
    scores = scores_of(cli, tmp_path, tmp_path / "counts.csv", "--textbook", "--test-size", 0.2, "--seed", 7)
    assert scores == pytest.approx(reference_scores(train, train_labels, test, counted=True))


def test_textbook_online_equals_a_refit_before_each_message(cli, tmp_path, table, noisy):
    texts, labels = noisy
    scores = scores_of(cli, tmp_path, table, "--textbook", "--online")
    assert len(scores) == len(texts)
    for at in (2, 30, 89):
        assert scores[at] == pytest.approx(reference_scores(texts[:at], labels[:at], [texts[at]])[0])


@pytest.mark.parametrize("model", [[], ["--textbook"]])
def test_an_online_score_owes_nothing_to_its_own_label_or_later_ones(cli, tmp_path, stream, model):
    scores = scores_of(cli, tmp_path, stream, "--online", *model)
    assert scores[60::3].min() > scores[61::3].max()
    lines = (stream / "index").read_text().splitlines()
    flipped = [("ham " if line.startswith("spam") else "spam ") + line.split()[1] for line in lines[60:]]
    (stream / "index").write_text("\n".join(lines[:60] + flipped))
    assert scores_of(cli, tmp_path, stream, "--online", *model)[:61] == pytest.approx(scores[:61])


def test_the_product_model_sorts_mail_it_has_not_seen(cli, stream):
    figures = json.loads(cli("evaluate", stream, "--json").stdout)
    assert (figures["tested"], figures["errors"], figures["one_minus_roca_percent"]) == (30, 0, 0)
    assert "Accuracy   100.00%" in cli("evaluate", stream).stdout


@pytest.mark.parametrize("mode", [[], ["--textbook", "--online"]])
def test_the_report_is_one_page_that_loads_nothing(cli, tmp_path, stream, mode):
    named = stream.rename(tmp_path / "<img src=x>")
    cli("evaluate", named, *mode, "--report", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert "&lt;img src=x&gt;" in page
    assert not re.search(r"<(img|script|link)|href=\"[^#]|url\([^#]", page)
    assert page.count("<svg") == 4
    assert page.count('class="bar"') == 30
    assert bool(re.search(r"(spam|letter) above \d", page)) == (not mode)


def test_a_missing_extra_is_named(tmp_path, table):
    program = "import sys; sys.modules['matplotlib'] = None; from mailfilter.cli.main import main; main()"
    arguments = ["evaluate", table, "--report", tmp_path / "report.html"]
    result = subprocess.run([sys.executable, "-c", program, *arguments], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("Error:")
    assert "imap-mailfilter[report]" in result.stderr


@pytest.mark.parametrize(
    ("content", "complaint"),
    [("ham,Hello\nham,Good day\n", "Every message is ham"), ("ham,Hello\nspam,Win\n", "Give more messages")],
)
def test_too_little_to_learn_from_is_explained(cli, tmp_path, content, complaint):
    (tmp_path / "small.csv").write_text(content)
    assert complaint in cli("evaluate", tmp_path / "small.csv", exit_code=1).stderr


def test_a_data_set_is_never_written_over(cli, table, stream):
    for dataset, output in ((table, table), (stream, stream / "index")):
        before = output.read_bytes()
        assert "Write to another file" in cli("evaluate", dataset, "--scores", output, exit_code=1).stderr
        assert output.read_bytes() == before
