"""The quick ways of reading mail give what the libraries' slow ways give."""

from email.utils import mktime_tz, parsedate_tz
from pathlib import Path

import pytest
from publicsuffixlist import PSLFILE, PublicSuffixList

from mailfilter.mail.dates import timestamp
from mailfilter.mail.domains import ascii_host, registered_domain
from mailfilter.mail.memo import memoized


@pytest.mark.parametrize("day", ["Tue, 3 Mar 2026", "03 mar 2026", "Sat,  31 Feb 2026", "1 Jan 0099"])
@pytest.mark.parametrize("time", ["00:00:00", "23:59:60", "99:99:99"])
@pytest.mark.parametrize("zone", ["+0000", "-0000", "-0330 (NST)", "+9999"])
def test_a_usual_date_is_read_as_the_email_package_reads_it(day, time, zone):
    date = f"{day} {time} {zone}"
    assert timestamp(date) == mktime_tz(parsedate_tz(date))


def test_the_suffix_list_in_pieces_answers_like_the_whole():
    whole = PublicSuffixList()
    for line in Path(PSLFILE).read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("//"):
            host = ascii_host("mail.shop." + line.lstrip("!").replace("*", "any"))
            assert registered_domain(host) == whole.privatesuffix(host)


def test_a_memo_keeps_only_a_few_short_keys():
    asked = []

    @memoized(most_entries=2, longest_key=3)
    def length(text):
        asked.append(text)
        return len(text)

    assert [length(text) for text in ("a", "a", "long", "long", "b", "c", "a")] == [1, 1, 4, 4, 1, 1, 1]
    assert asked == ["a", "long", "long", "b", "c", "a"]
