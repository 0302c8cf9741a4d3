"""Where mail goes that is no spam: after the owner's latest placing of its like, else a mailing to Later."""

from mailfilter.account.meaning.standing import Standing
from mailfilter.account.reading import Read
from mailfilter.domain.author import Placing
from mailfilter.domain.decision import Category, Decision
from mailfilter.domain.places import FOLLOWED, Role
from mailfilter.imap.folders import FolderMap
from mailfilter.model.copies import has_new_code, is_same_template
from mailfilter.store.state import Store


def folder_for(
    store: Store, folder_map: FolderMap, who: Standing, read: Read, decision: Decision
) -> str | None:
    """The folder for new mail that is no spam. None means that its verdict decides."""
    if decision.verdict == "spam" or who.answered or not any(map(folder_map.target, FOLLOWED)):
        return None
    places = [one for one in store.folders.places(read.identity) if one.is_live]
    if any(one.folder != "INBOX" and one.role not in (Role.ALL, Role.OTHER) for one in places):
        return None  # a filter of the owner's has placed it
    placing = _latest_placing(store, folder_map, who, read, decision.category)
    folder = placing and (placing.folder if placing.folder in folder_map.roles else "INBOX")
    later = folder_map.target(Role.LATER)
    is_for_later = folder == later if folder else decision.category is Category.MAILING
    if not later or not is_for_later:
        return folder
    if who.valued_at > (placing.at if placing else 0):
        return "INBOX"
    return folder or ("INBOX" if who.is_allowed or who.is_owner else later)


def _latest_placing(
    store: Store, folder_map: FolderMap, who: Standing, read: Read, category: Category
) -> Placing | None:
    """The owner's latest move of like mail. A notice must match in wording, or codes follow receipts."""

    def is_alike(placing: Placing) -> bool:
        placed = store.lessons.features(placing.identity)
        if not placed or has_new_code(read.features, placed):
            return False
        return category is Category.LETTER or is_same_template(read.features, placed)

    for one in who.placings(category):
        role = folder_map.roles.get(one.folder or "", Role.INBOX)
        leads = role in FOLLOWED and who.came_by(one.way) and (category is Category.MAILING or is_alike(one))
        if leads or role is Role.INBOX:
            return one
    return None
