import itertools
import os
import sys

import numpy as np
import pytest

from mailfilter.cli.offline.datasets import progress
from mailfilter.clues.keys import extract, keys_of
from mailfilter.clues.world.answers import sent_from
from mailfilter.clues.world.repute import Repute
from mailfilter.domain.decision import Category
from mailfilter.model.file import load_model
from mailfilter.model.fit import fit
from mailfilter.model.starter import starter_from
from tests.support.lessons import content_of, features_of, history
from tests.training.verdicts import day_one_mail, first_contacts, moved


@pytest.fixture
def train(cli, tmp_path):
    def run(*arguments):
        cli("train", *arguments, "--output", tmp_path / "model.joblib")
        return load_model(tmp_path / "model.joblib")

    return run


def write_table(path, spam, ham):
    rows = [f"spam\t{text}\n" for text in spam] + [f"ham\t{text}\n" for text in ham]
    path.write_text("".join(rows))
    return path


def knows(model, token):
    return keys_of([token])[0] in model.keys


def test_a_trained_model_moves_spam_like_its_lessons_and_no_good_mail(train, stream, letters):
    model = train(stream)
    assert len(moved(model, [letters.spam() for _ in range(20)])) >= 15
    assert not moved(model, [letters.ham(is_signed=False) for _ in range(20)])


def test_a_starter_from_two_texts_junks_no_stranger_then_or_later(train, tmp_path, letters):
    train(write_table(tmp_path / "t.tsv", ["please confirm your order and account"], ["see you"]))
    starter = starter_from(tmp_path / "model.joblib")
    mail = day_one_mail(letters, is_spam=False) + [letters.write(**row) for row in first_contacts()]
    assert not moved(fit([], starter), mail)
    assert not moved(fit(history(letters, ham=40, spam=20), starter), mail)


def test_a_stream_that_gives_categories_teaches_them_and_becomes_the_reference(train, tmp_path, letters):
    words = {"letter": "quince", "notice": "medlar", "mailing": "damson", "": "jackpot"}
    rows = [(kind, word, number) for kind, word in words.items() for number in range(60)]
    folder = tmp_path / "stream"
    write_mail(
        folder,
        [
            letters.write(f"a@{word}{n}.example", body=f"{word} {'x' * (n % 10)} {'y' * (n // 10)}")
            for _, word, n in rows
        ],
    )
    labels = ["ham" if kind else "spam" for kind, _, _ in rows]
    (folder / "index").write_text("".join(f"{label} {at}.eml\n" for at, label in enumerate(labels)))
    (folder / "categories").write_text(
        "".join(f"{row[0] or 'either'} {at}.eml\n" for at, row in enumerate(rows))
    )
    model = train(folder)
    told = [model.decide(features_of(letters.write(body=word))).category for word in words.values()]
    assert told[:3] == list(Category)
    assert set(model.reference.categories.tolist()) == set(Category)
    assert len(model.reference.mail) <= labels.count("ham")


def test_data_that_calls_all_commerce_spam_junks_no_everyday_mail(train, tmp_path, letters):
    offers = [
        "Click here now",
        "Your account",
        "Free offer for you",
        "Order today",
        "Unsubscribe from this email",
    ]
    spam = [f"{one}. {other}!" for one in offers for other in offers]
    ham = [f"gas nomination meter {number} volume" for number in range(25)]
    model = train(write_table(tmp_path / "narrow.tsv", spam, ham))
    assert not moved(model, day_one_mail(letters, is_spam=False))


def test_headers_are_learned_only_when_asked(train, cli, tmp_path, letters):
    for label, year in (("ham", "2002"), ("spam", "2025")):
        (tmp_path / label).mkdir()
        for number in range(20):
            raw = letters.write(body=f"Note {number}", headers={"X-Mailer": f"Post {year}"})
            (tmp_path / label / f"{number}.eml").write_bytes(raw)
    mail = ["--spam", tmp_path / "spam", "--ham", tmp_path / "ham"]
    assert "same words" in cli("train", *mail, "--output", tmp_path / "none.joblib", exit_code=1).output
    assert np.abs(train(*mail, "--headers").weights).max() > 0.01


def test_rare_tokens_and_long_numbers_are_left_out_and_copies_count_once(train, tmp_path):
    spam = [f"jackpot {word} 07700900123" for word in ("one", "two", "three")] + ["zanzibar offer"] * 9
    model = train(write_table(tmp_path / "t.tsv", spam, ["see you", "at noon"]), "--min-count", 3)
    assert [knows(model, token) for token in ("jackpot", "zanzibar", "07700900123")] == [True, False, False]


def test_a_small_data_set_keeps_its_true_counts_beside_a_large_one(train, stream, tmp_path):
    model = train(
        stream, write_table(tmp_path / "t.tsv", ["zanzibar offer"], ["zanzibar trip", "zanzibar map"])
    )
    (clue,) = model.decide(extract({"zanzibar"}), 1).clues
    assert (clue.spam_count, clue.ham_count) == (1, 2)


def test_a_count_table_teaches_whole_words_and_no_fragments(train, tmp_path):
    (tmp_path / "counts.csv").write_text(
        "No.,won,winner,meeting,Prediction\nA,2,1,0,1\nB,1,0,1,0\nC,0,2,0,1\n"
    )
    model = train(tmp_path / "counts.csv")
    assert (knows(model, "winner"), knows(model, "won")) == (True, False)


def test_bad_input_leaves_the_old_model_in_place(train, cli, stream, tmp_path):
    train(stream)
    before = (tmp_path / "model.joblib").read_bytes()
    (tmp_path / "bad.csv").write_text("ham,Hello there\n" * 900 + "perhaps,Win\n")
    result = cli("train", stream, tmp_path / "bad.csv", "--output", tmp_path / "model.joblib", exit_code=1)
    assert "row 901" in result.stderr
    assert (tmp_path / "model.joblib").read_bytes() == before


def test_progress_shows_on_a_terminal_only(monkeypatch, capsys):
    assert list(progress(range(3), "Reading")) == [0, 1, 2]
    assert capsys.readouterr().err == ""
    screen, device = os.openpty()
    with (
        os.fdopen(screen, "rb", 0) as shown,
        os.fdopen(device, "w") as terminal,
        monkeypatch.context() as patch,
    ):
        patch.setattr(sys, "stderr", terminal)
        list(progress(range(3), "Reading"))
        print("end", file=terminal, flush=True)
        assert b"Reading" in shown.readline()


def test_a_place_that_cannot_take_a_model_is_refused(cli, stream, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "not an ordinary file" in cli("train", stream, "-o", tmp_path / "pipe", exit_code=1).stderr
    assert "no folder" in cli("train", stream, "-o", tmp_path / "gone" / "model", exit_code=1).stderr


def test_the_order_of_rows_and_files_changes_nothing(train, tmp_path):
    spam, ham = ([f"{kind} {n % 7} {kind}{n % 5} x{n}" for n in range(40)] for kind in ("prize", "lunch"))
    whole, part = write_table(tmp_path / "a", spam, ham), write_table(tmp_path / "b", spam[:9], ham[:9])
    first = content_of(train(whole, part))
    assert content_of(train(part, write_table(whole, spam[::-1], ham[::-1]))) == first


@pytest.mark.parametrize(
    ("ham", "options", "cause"), [("win cash", [], "same words"), ("lunch", ["--min-count", 9], "Lower")]
)
def test_a_model_that_would_know_nothing_is_not_written(cli, tmp_path, ham, options, cause):
    table, output = write_table(tmp_path / "a", ["win cash"] * 2, [ham] * 2), tmp_path / "model.joblib"
    assert cause in cli("train", table, *options, "--output", output, exit_code=1).output
    assert not output.exists()


def write_mail(folder, mail):
    folder.mkdir()
    for number, raw in enumerate(mail):
        (folder / f"{number}.eml").write_bytes(raw)
    return folder


def test_a_lists_marks_are_not_learned_and_the_worlds_signs_are(train, letters, tmp_path):
    footer = "\nZanzibar-talk mailing list\nhttps://lists.quagga.example/leave"
    posted = {"headers": {"List-Post": "<mailto:zanzibar-talk@lists.quagga.example>"}}
    spam = [
        letters.write(f"a@x{n}.shop", "[Zanzibar-talk] Win", f"jackpot {'x' * n}{footer}", **posted)
        for n in range(40)
    ]
    ham = [letters.write(f"b@firm{n}.example", body=f"lunch {'y' * n}") for n in range(40)]
    spam, ham = (
        [raw.replace(b"Subject: ", b"Subject: " + b"!" * n) for n, raw in enumerate(x)] for x in (spam, ham)
    )
    model = train("--spam", write_mail(tmp_path / "spam", spam), "--ham", write_mail(tmp_path / "ham", ham))
    assert [knows(model, token) for token in ("jackpot", "zanzibar", "mailing")] == [True, False, False]
    cheap, unknown = model.weights_of(keys_of([sent_from(Repute.THROW_AWAY), sent_from(Repute.UNKNOWN)]))
    assert cheap > unknown


def test_a_language_that_the_good_mail_lacks_is_not_learned(train, tmp_path):
    words = "we will meet you at the office for lunch today and talk about prize work".split()
    ham = [" ".join(some) for some in itertools.combinations(words, 5)][:2000]
    spam = [f"you will meet the prize today jackpot {word}" for word in words]
    spam += [f"sie haben heute einen preis gewonnen {word}" for word in words]
    model = train(write_table(tmp_path / "t.tsv", spam, ham))
    assert (knows(model, "jackpot"), knows(model, "haben")) == (True, False)


def test_a_favoured_data_set_outvotes_another(train, tmp_path):
    one, other = (
        write_table(tmp_path / spam, [f"{spam} {spam}x"], [f"{ham} {spam}y"])
        for spam, ham in (("red", "blue"), ("blue", "red"))
    )
    assert train(one, "--favour", other).decide(extract({"blue"})).score > 0
    assert train(other, "--favour", one).decide(extract({"blue"})).score < 0
