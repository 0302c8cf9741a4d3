"""Each short cut to a key gives what the stored format defines."""

from zlib import crc32

import pytest

from mailfilter.clues.keys import Group, extract, extract_batch, keys_of
from mailfilter.clues.runs import LineRun


def key(token, group):
    return group << 29 | crc32(token.encode()) >> 3


@pytest.mark.parametrize(
    "groups",
    [
        {},
        {"to:a": Group.HEADERS, "to:b": Group.HEADERS},
        {"to:a": Group.HEADERS, "link:b": Group.LAYOUT},
        {"to:a": Group.HEADERS, "to": Group.WORDS},
        {"to": Group.WORDS, "to:a": Group.HEADERS},
        {"to:a\nto:b": Group.HEADERS, "word": Group.WORDS},
        {"number:99": Group.WORDS, "grüße": Group.WORDS},
    ],
)
def test_a_key_is_its_group_and_its_checksum(groups):
    assert keys_of(list(groups)).tolist() == [key(token, group) for token, group in groups.items()]


def test_a_line_is_cut_by_characters_and_not_by_bytes():
    run = LineRun("pair:", "a b\nüü üü\nlong words", longest=5)
    assert list(run) == ["pair:a b", "pair:üü üü", "pair:long "]
    assert len(run) == 3
    assert "pair:a b" in run


WORDS = LineRun("", "\n".join("ü" * length for length in range(1, 50)), longest=40)
PAIRS = LineRun("pair:", "a b\nb c\na b", longest=45)
NOTHING = LineRun("pair:", "", longest=45)


@pytest.mark.parametrize("step", [[WORDS, WORDS], [PAIRS, NOTHING], [WORDS, PAIRS], [PAIRS, ["to:a"], ()]])
def test_lines_give_the_features_of_their_tokens(step):
    assert extract_batch([step], message_count=len(step)) == [extract(set(run)) for run in step]
