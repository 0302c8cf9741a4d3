"""Mail on disk: streams, mbox files, Maildirs and folders."""

import mailbox
from functools import partial

import pytest

from mailfilter.errors import MailfilterError
from mailfilter.mail.limits import READ_LIMIT
from mailfilter.parallel import on_all_cores
from mailfilter.training.datasets import Sources, read_examples
from mailfilter.training.examples import Example, message_of
from mailfilter.training.mailboxes import read_mail

ONE = b"Subject: one\n\nHello.\nFrom here on it is easy.\n"
TWO = b"Subject: two\n\nWin!\n"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def read(*datasets, spam=(), ham=()):
    return [(example.is_spam, example.content) for example in read_examples(Sources(datasets, spam, ham))]


@pytest.mark.parametrize("kind", [mailbox.mbox, mailbox.Maildir, mailbox.MH])
def test_a_mailbox_gives_back_its_messages_unchanged(tmp_path, kind):
    box = kind(tmp_path / "box")
    box.add(ONE)
    box.add(TWO)
    box.close()
    assert sorted(read(ham=[tmp_path / "box"])) == [(False, ONE), (False, TWO)]


def test_a_maildir_is_read_without_its_other_mailboxes_and_bookkeeping(tmp_path):
    write(tmp_path, {"cur/1": ONE, "new/2": TWO, "tmp/3": TWO, ".Junk/cur/4": TWO, "dovecot-uidlist": b"3"})
    assert read(spam=[tmp_path]) == [(True, ONE), (True, TWO)]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig"])
@pytest.mark.parametrize("top", ["", "\r\n\n", "\nFrom a@example.org Mon Jan  1 10:00:00 2024\n"])
def test_a_saved_message_is_read_past_a_bom_and_empty_lines(tmp_path, top, encoding):
    write(tmp_path, {"saved.eml": (top + ONE.decode()).encode(encoding)})
    assert read(ham=[tmp_path]) == [(False, ONE)]


def test_a_message_saved_as_utf_16_is_refused_by_name(tmp_path):
    write(tmp_path, {"saved.eml": ONE.decode().encode("utf-16")})
    with pytest.raises(OSError, match="UTF-16"):
        list(read_mail(tmp_path))


def test_a_long_message_is_cut_and_the_next_is_whole(tmp_path):
    separator = b"From a@example.org Mon Jan  1 10:00:00 2024\n"
    write(tmp_path, {"box": separator + ONE + b"line\n" * READ_LIMIT + b"\n" + separator + TWO})
    (_, first), (_, second) = read_mail(tmp_path / "box")
    assert (len(first), second) == (READ_LIMIT, TWO)


def test_an_unreadable_path_is_raised_or_handed_over(tmp_path):
    errors = []
    assert list(read_mail(tmp_path / "gone", errors.append)) == []
    assert [type(error) for error in errors] == [FileNotFoundError]
    with pytest.raises(FileNotFoundError):
        list(read_mail(tmp_path / "gone"))


@pytest.mark.parametrize("index", [b"spam m/b 2\nham m/a\n", b"\xef\xbb\xbfSPAM\tm\\b 2\r\n\r\nHam  m/a\r\n"])
def test_a_stream_is_read_in_the_order_of_its_index(tmp_path, index):
    write(tmp_path, {"index": index, "m/a": ONE, "m/b 2": TWO})
    assert read(tmp_path) == read(tmp_path / "index") == [(True, TWO), (False, ONE)]


def test_the_layout_of_enron_spam_is_read(tmp_path):
    write(
        tmp_path, {f"enron{n}/{name}": raw for n in (1, 2) for name, raw in [("ham/1", ONE), ("spam/2", TWO)]}
    )
    write(tmp_path, {"enron1/Summary.txt": b"Legitimate"})
    assert read(tmp_path) == read(tmp_path / "enron1") * 2 == [(False, ONE), (True, TWO)] * 2


@pytest.mark.parametrize("content", [b"Subject: gas\nto : all\nprices", "Subject: gas\nto : all\nprices"])
def test_a_body_straight_after_the_subject_is_a_body(content):
    message = message_of(Example(False, content))
    assert (message.envelope.subject, message.text.split()) == ("gas", ["to", ":", "all", "prices"])


@pytest.mark.parametrize(
    ("files", "name", "complaint"),
    [
        ({"index": b"ham a\nspam b\n", "a": ONE}, "index", "row 2: there is no file"),
        ({"index": b"ham a\neggs a\n", "a": ONE}, "index", 'row 2: "eggs a" is not "spam PATH"'),
        ({"index": b""}, "index", "holds no messages"),
        ({"a.eml": ONE}, ".", "--spam PATH or --ham PATH"),
        ({"box": b"From a@example.org Mon Jan  1 10:00:00 2024\n" + ONE}, "box", "mail with no label"),
    ],
)
def test_mail_without_sound_labels_is_refused(tmp_path, files, name, complaint):
    write(tmp_path, files)
    with pytest.raises(MailfilterError, match=complaint):
        read(tmp_path / name)


def test_a_stream_cannot_be_given_one_label(tmp_path):
    write(tmp_path, {"index": b"ham a\n", "a": ONE})
    with pytest.raises(MailfilterError, match="carries its own labels"):
        read(spam=[tmp_path])


def test_work_on_all_cores_keeps_the_order_and_reads_little_ahead():
    numbers = iter(range(5000))
    results = on_all_cores(partial(map, str), numbers)
    assert next(results) == "0"
    skipped = next(numbers)
    assert list(results) == [str(number) for number in range(1, 5000) if number != skipped]


def test_an_mbox_whose_lines_end_in_cr_gives_all_its_messages(tmp_path):
    separator = b"From a@example.org Mon Jan  1 10:00:00 2024\n"
    long = ONE + b"line\n" * READ_LIMIT
    mbox = separator + ONE + b"\n" + separator + long + b"\n" + separator + TWO
    write(tmp_path, {"box": mbox.replace(b"\n", b"\r")})
    assert [raw for _, raw in read_mail(tmp_path / "box")] == [ONE, long[:READ_LIMIT], TWO]


def test_a_long_message_in_a_file_of_its_own_is_cut(tmp_path):
    long = ONE + b"line\n" * READ_LIMIT
    write(tmp_path, {"long.eml": long})
    assert [raw for _, raw in read_mail(tmp_path)] == [long[:READ_LIMIT]]
