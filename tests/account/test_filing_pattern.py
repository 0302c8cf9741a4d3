"""`filing: [Filed/*]`"""

import pytest

from mailfilter.config import Folders
from mailfilter.domain.places import Rename, Role
from mailfilter.errors import MailfilterError
from mailfilter.imap.folders import map_folders
from mailfilter.imap.listing import Listed
from tests.support.kinds import code, receipt
from tests.support.servers import Dovecot


def listing_of(names, delimiter="/", flags=None):
    return [Listed(name, delimiter, frozenset((flags or {}).get(name, ()))) for name in ["INBOX", *names]]


def filing_in(listing, pattern="Filed/*", renames=None, **folders):
    found = map_folders(listing, Folders(filing=(pattern,), **folders), renames or {})
    assert (found.problems, found.missing_parents) == ((), ())
    return [name for name, role in found.roles.items() if role is Role.FILING]


def test_it_takes_any_depth_but_no_folder_with_another_role():
    names = "Filed Filed/A Filed/A/B Filed/Later Filed/Bin Filed/Bin/C Filed/D Filedx/E Trash Trash/Filed/F"
    flags = {"Filed": ["\\noselect"], "Filed/Bin": ["\\trash"], "Filed/D": ["\\drafts"]}
    assert filing_in(listing_of(names.split(), flags=flags), later="Filed/Later") == ["Filed/A", "Filed/A/B"]


@pytest.mark.parametrize("pattern", ["Filed/*", "filed/*", "INBOX/Filed/*", "INBOX.Filed.*"])
def test_any_separator_and_prefix(pattern):
    assert filing_in(listing_of(["INBOX.Filed", "INBOX.Filed.A"], "."), pattern) == ["INBOX.Filed.A"]


def test_a_parent_that_is_unlisted_renamed_or_the_archive():
    assert filing_in(listing_of(["Filed/A"])) == ["Filed/A"]
    assert filing_in(listing_of(["Kept", "Kept/A"]), renames={"Filed": Rename("Kept", False)}) == ["Kept/A"]
    assert filing_in(listing_of(["Archive", "Archive/A"]), "Archive/*") == ["Archive/A"]


def test_a_parent_in_the_trash_is_refused():
    with pytest.raises(MailfilterError, match="is in the Trash"):
        filing_in(listing_of(["Trash", "Trash/A"]), "Trash/*")


def test_a_phone_adds_a_filing_folder(new_owner, letters):
    with Dovecot(prefix="INBOX.") as server:
        owner = new_owner(server, starter="shipped")
        owner.configure(account={"folders": {"filing": ["Filed/*"]}})
        assert "under INBOX.Filed (to be created)" in owner.cli("check").output
        first = owner.keep(receipt(letters))
        assert "INBOX.Filed" in owner.folders() and not owner.problem()
        owner.imap.create_folder(folder := "INBOX.Filed.Läden.Bücher")
        owner.move(first, "INBOX", folder)
        mail = [owner.put(raw) for raw in (receipt(letters), code(letters))]
        owner.run_once()
        assert list(map(owner.where, mail)) == [[folder], ["INBOX"]]
