"""A table gives the same messages however it was saved, or an error that names the row and the cause."""

import csv
import io
import os
import zipfile
from pathlib import Path

import pytest

from mailfilter.errors import MailfilterError
from mailfilter.training import datasets, tables, textfile
from mailfilter.training.datasets import Sources, read_examples

MESSAGES = [
    (False, "See you at the café, then; bring the “blue” folder"),
    (True, 'WIN £900 now, just say "yes"'),
    (False, "Déjà vu: the train is late again"),
    (True, "Free entry | text GO to claim"),
]
COUNTS = "Email No.,the,spam,label,free,Prediction\nEmail 1,2,0,1,0,0\nEmail 2,0,1,0,3,1\nEmail 3,1,0,0,0,0\n"


def table(header=("v1", "v2"), labels=("ham", "spam"), shape=lambda label, text: [label, text], **dialect):
    text = io.StringIO()
    rows = [shape(labels[is_spam], message) for is_spam, message in MESSAGES]
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows([header, *rows] if header else rows)
    return text.getvalue()


def read(path):
    return [(example.is_spam, example.content) for example in read_examples(Sources([path]))]


@pytest.fixture
def saved(tmp_path):
    def save(content, name="table.csv"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


FORMS = {
    "kaggle": table(("v1", "v2", "", "", ""), shape=lambda *row: [*row, "", "", ""]).encode("cp1252"),
    "uci": "".join(f"{'spam' if is_spam else 'ham'}\t{text}\n" for is_spam, text in MESSAGES),
    "text first": table(("text", "spam"), ("0", "1"), lambda label, text: [text, label]),
    "semicolons": table(delimiter=";"),
    "quoted tabs": table(delimiter="\t"),
    "bars": table(delimiter="|"),
    "no header": table(None),
    "no header, a column more": table(None, shape=lambda *row: [*row, "checked"]),
    "crlf": table(lineterminator="\r\n"),
    "cr": table(lineterminator="\r"),
    "bom": table().encode("utf-8-sig"),
    "utf-16": table(delimiter="\t").encode("utf-16"),
    "letter case": table(("LABEL", "Message"), (" Ham", "SPAM ")),
    "floats": table(("label", "text"), ("0.0", "1.000e+00")),
    "title and blank rows": "My messages, 2024\n\n" + table().replace("\n", "\n,\n\n"),
    "row numbers": table(("", "label", "text"), shape=lambda *row: [len(row[1]), *row]),
    "zip": zipped({"data/sms.csv": table(), "readme": "About", "__MACOSX/data/._sms.csv": "x"}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_messages(saved, form):
    assert read(saved(FORMS[form])) == MESSAGES


def test_a_pipe_is_read():
    reading, writing = os.pipe()
    os.write(writing, table().encode())
    os.close(writing)
    with os.fdopen(reading):
        assert read(Path(f"/dev/fd/{reading}")) == MESSAGES


def test_an_accent_after_much_ascii_still_settles_the_encoding(saved):
    filler = f"ham,{'word ' * 2000}\n" * 250
    assert read(saved(filler + table(None)))[250:] == MESSAGES


def test_a_bare_quote_in_tab_separated_text_swallows_no_row(saved):
    assert read(saved('ham\t"Open\nspam\tWin\nham\tclosed"\n')) == [
        (False, '"Open'),
        (True, "Win"),
        (False, 'closed"'),
    ]


def test_unquoted_commas_stay_in_the_text(saved):
    assert read(saved("v1,v2,,\nham,one, two,three\nspam,four,,\n")) == [
        (False, "one,two,three"),
        (True, "four"),
    ]


@pytest.mark.parametrize("content", [COUNTS, "Counts\n\n" + COUNTS.replace(",", ";").replace(";3;", ";3e0;")])
def test_counted_words_are_not_taken_for_the_label(saved, content):
    rows = [
        (is_spam, {row.words[column]: count for column, count in zip(row.columns, row.counts, strict=True)})
        for is_spam, row in read(saved(content))
    ]
    assert rows == [(False, {"the": 2, "label": 1}), (True, {"spam": 1, "free": 3}), (False, {"the": 1})]


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (table() + "\nmaybe,Hello\n", 'row 7: the label is "maybe"'),
        ("hm,Hello there\n" + table(None), 'row 1: the label is "hm"'),
        (table() + ",Hello\n", "row 6: the label is missing"),
        (table() + "spam\n", "row 6: the text is missing"),
        (table() + 'ham,"never closed\nham,Hello\n', "row 6: a quoted cell does not end"),
        (table() + "\x1b[2J,Hello\n", r'the label is "\?\[2J"'),
        (COUNTS + "Email 4,1,n/a,0,0,1\n", 'row 5: the count of "spam" is "n/a"'),
        (COUNTS + "Email 4,-1,0,0,0,1\n", 'row 5: the count of "the" is "-1"'),
        (COUNTS + "Email 4,1.200,0,0,0,1\n", 'is "1.200". That could be thousands or a fraction'),
        (COUNTS + "Email 4,1,0,0,0,1,7\n", "row 5: it has 7 cells, and the header has 6"),
        ("name,town\nAda,Leeds\n", "row 1: no message has a label"),
        ("a,b,c\nHello there,1,0\nGood day,0,1\n", "could both be the labels"),
        ("label,text\nham,\nspam,\n", "no column holds text"),
        ("v1,v2\n", "no message has a label"),
        ("\n\n", "is empty"),
        (bytes(range(256)) * 9, "is not text"),
        (zipped({"a.csv": table(), "b.csv": table()}), "holds 2 files"),
        (zipped({"[Content_Types].xml": ""}), "Save the sheet as CSV"),
        (zipped({"a.csv": table()}).replace(b"a.csv", b"b.csv", 1), "damaged zip"),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_a_table_that_cannot_be_understood_names_the_cause(saved, content, complaint):
    with pytest.raises(MailfilterError, match=complaint):
        read(saved(content))


@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        ("a.csv", "label,text\n" + "ham,Hello\n" * 11, "10 messages"),
        ("a.zip", zipped({"a.tsv": "ham\tHello\n" * 11}), "10 messages"),
        ("index", "ham index\n" * 11, "10 messages"),
        ("a.csv", table() + ",\n" * 200, "200 rows"),
        ("a.csv", table() + "\r" * 1001, "1,000 lines"),
    ],
    ids=["table", "zip", "index", "blank rows", "blank lines"],
)
def test_too_much_is_refused_before_the_first_message(saved, monkeypatch, name, content, limit):
    for module in (datasets, tables):
        monkeypatch.setattr(module, "MESSAGE_LIMIT", 10)
    monkeypatch.setattr(tables, "ROW_LIMIT", 200)
    monkeypatch.setattr(textfile, "LINE_COUNT_LIMIT", 1000)
    assert len(read(saved("label,text\n" + "ham,Hello\n" * 10))) == 10
    with pytest.raises(MailfilterError, match=f"past the limit of {limit}"):
        next(read_examples(Sources([saved(content, name)])))


def test_limits_are_refused_by_name(saved, monkeypatch):
    with pytest.raises(MailfilterError, match="row 6 is past the limit of 4 MB"):
        read(saved(table() + "ham," + "x" * textfile.LINE_LIMIT))
    monkeypatch.setattr(textfile, "SIZE_LIMIT", textfile.MB)
    large = "ham,Hello\n" * 200_000
    with pytest.raises(MailfilterError, match="unpacked, is past the limit of 1 MB"):
        read(saved(zipped({"a.csv": large})))
    with pytest.raises(MailfilterError, match="is past the limit of 1 MB"):
        read(saved(large))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("body,label,urls\nHi there,safe,1\nWin now,phishing,0\n", 'row 2: the label is "safe"'),
        ("text,spam,read\nHi there,,yes\nWin now,x,no\n", "row 2: the label is missing"),
        ("text,is_ham\nHi there,1\nWin now,0\n", "column 2 marks the good mail"),
        ("text,ham\nHi there,1\nWin now,0\n", "column 2 marks the good mail"),
        ("unsure,see you\n,hello there\nham,Hi there\nspam,Win now\n", "row 2: the label is missing"),
        ("text,label\nHi there,ham\nWin now,spam\n#1 offer,\n", "row 4: the label is missing"),
    ],
)
def test_no_other_column_or_row_stands_in_for_labels_that_cannot_be_read(saved, content, cause):
    with pytest.raises(MailfilterError, match=cause):
        read(saved(content))


@pytest.mark.parametrize("title", ["SMS, collected in March", "Spam, collected in March", "Version,1"])
def test_a_title_that_looks_like_a_header_or_a_message_is_skipped(saved, title):
    assert read(saved(f"{title}\n{table()}")) == MESSAGES


def test_a_column_of_addresses_is_not_the_text(saved):
    content = table(
        ("Email", "Message Body", "Label"), shape=lambda label, text: ["a@b.example", text, label]
    )
    assert read(saved(content)) == MESSAGES


FRENCH = "Désolé, je suis déjà à la gare. Ça te gêne si on se voit après le dîner, près du théâtre ?"
POLISH = "Cześć, dziękuję za wiadomość. Będę w domu później, więc proszę, żebyś kupił chleb i masło."
RUSSIAN = "Привет, спасибо за письмо. Я сегодня буду дома поздно, поэтому купи, пожалуйста, хлеба и молока."
TURKISH = "Merhaba, mesajın için teşekkür ederim. Bu akşam eve geç geleceğim, lütfen ışıkları açık bırak."
GREEK = "Καλημέρα, ευχαριστώ για το μήνυμα. Θα γυρίσω αργά στο σπίτι, γι' αυτό αγόρασε ψωμί και γάλα."


@pytest.mark.parametrize("line_end", ["\n", "\r"], ids=["lf", "cr"])
@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("mac-roman", FRENCH),
        ("cp1252", FRENCH),
        ("cp850", FRENCH),
        ("cp1250", POLISH),
        ("mac-latin2", POLISH),
        ("cp852", POLISH),
        ("cp1251", RUSSIAN),
        ("koi8-r", RUSSIAN),
        ("cp866", RUSSIAN),
        ("cp1254", TURKISH),
        ("cp1253", GREEK),
        ("utf-16-be", POLISH),
    ],
    ids=lambda value: value if value.isascii() else "",
)
def test_a_code_page_is_told_even_below_many_plain_rows(saved, encoding, text, line_end):
    content = "spam\tWin a prize today\n" * 2000 + f"ham\t{text}\n"
    assert read(saved(content.replace("\n", line_end).encode(encoding)))[-1] == (False, text)


@pytest.mark.parametrize("text", ["\x1b[32mWin\x1b[0m now", "\x1b[1m\x1b[32mDéjà\x1b[0m vu", "Win\0\0\0"])
def test_control_characters_in_a_row_leave_it_a_table(saved, text):
    assert read(saved("ham,See you at the station\n" * 100 + f"spam,{text}\n"))[-1] == (True, text)


def test_a_guessed_code_page_is_named_with_what_it_gives(cli, saved):
    result = cli("evaluate", saved((table(None) * 5).encode("mac-roman")), "--textbook")
    assert 'read as MacRoman, which gives "café “blue” £900 Déjà"' in result.stderr
    assert "--encoding" in result.stderr
    assert cli("evaluate", saved(table(None) * 5), "--textbook").stderr == ""


def test_a_named_code_page_holds_for_every_table_that_is_not_unicode(saved):
    paths = [saved("ham,Það\n".encode("mac-iceland"), "a.csv"), saved("spam,Það\n", "b.csv")]
    notes = []
    examples = read_examples(Sources(paths, code_page="mac-iceland"), notes.append)
    assert [example.content for example in examples] == ["Það", "Það"]
    assert notes == []


@pytest.mark.parametrize(("name", "cause"), [("roman?", "no known encoding"), ("utf-8", "not text in utf-8")])
def test_a_wrong_encoding_option_is_named(cli, saved, name, cause):
    path = saved(table().encode("mac-roman"))
    assert cause in cli("evaluate", path, "--encoding", name, exit_code=1).stderr


@pytest.mark.parametrize(
    ("content", "column"),
    [
        ("ham,Lunch today,See you at the usual place\nspam,Winner,Claim your prize right now\n", 2),
        ("ham,See you at the usual place,Lunch\nspam,Claim your prize right now,Winner\n", 3),
        ("午饭,明天中午老地方见,ham\n中奖,请立即领取您的奖品,spam\n", 1),
        ("label,,text\nham,Lunch today,See you\nspam,,Claim it\n", 2),
        ("label,text,\nham,See you,Lunch today\nspam,Claim it,You won\n", 3),
        ("Unnamed: 0,text,label\nLunch today,See you,ham\nYou won,Claim it,spam\n", 1),
    ],
)
def test_a_second_column_of_text_needs_a_heading(saved, content, column):
    with pytest.raises(MailfilterError, match=f'column {column} has no heading.*"subject"'):
        read(saved(content))


@pytest.mark.parametrize("cell", ["id-{}", "sam{}@example.org", "Mon 1{} Jan 2024 10:00", "train"])
def test_ids_addresses_dates_and_tags_need_no_heading(saved, cell):
    content = table(None, shape=lambda label, text: [cell.format(len(text)), label, text])
    assert read(saved(content)) == MESSAGES


@pytest.mark.parametrize("heading", ["subject", "Subject Line", "email_subject"])
def test_a_headed_subject_is_read(saved, heading):
    content = f"label,{heading},text\nham,Lunch at the usual place,See you\n"
    assert read(saved(content)) == [(False, "Subject: Lunch at the usual place\nSee you")]


def test_text_under_an_unknown_heading_is_left_out_with_a_note(saved):
    path = saved("label,Betreff,text\nham,Heute Mittag,Bis gleich\n")
    notes = []
    assert [example.content for example in read_examples(Sources([path]), notes.append)] == ["Bis gleich"]
    assert notes == [f'{path}: the column "Betreff" is left out. If it holds subjects, head it "subject".']
