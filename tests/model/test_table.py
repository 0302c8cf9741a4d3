import numpy as np

from mailfilter.clues.keys import GROUP_SHIFT, Group, unit_shares, unpack
from mailfilter.model import table as tables
from tests.support.lessons import history


def test_a_table_of_many_blocks_holds_each_lessons_tokens_and_their_shares(letters, monkeypatch):
    monkeypatch.setattr(tables, "_BLOCK_CELLS", 97)
    lessons = history(letters, ham=6, spam=6)
    factors = np.arange(1, len(Group) + 1, dtype=np.float32)
    table = tables.tabulate(lessons)
    table.scale(factors)
    table.erase(table.keys % 3 == 0)

    assert table.cells.nnz > 5 * 97
    for row, lesson in zip(table.cells.toarray(), lessons, strict=True):
        keys = unpack(lesson.features.tokens)
        values = unit_shares(keys) * factors[keys >> GROUP_SHIFT]
        is_kept = keys % 3 != 0
        assert table.keys[row > 0].tolist() == keys[is_kept].tolist()
        assert row[row > 0].tolist() == values[is_kept].tolist()
