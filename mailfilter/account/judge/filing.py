"""Where mail goes that is no spam: after the owner's latest placing of its like, else a mailing to Later."""

from mailfilter.account.meaning.routes import Route, routes_of
from mailfilter.account.meaning.standing import Standing
from mailfilter.account.reading import Read
from mailfilter.clues.world.form import gives_code
from mailfilter.domain.author import Placing
from mailfilter.domain.decision import Category, Decision
from mailfilter.domain.places import FOLLOWED, Role
from mailfilter.imap.folders import FolderMap
from mailfilter.mail.message import read_message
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
    if route := _latest_route(store, folder_map, who, read, decision.category):
        return route.folder
    later = folder_map.target(Role.LATER)
    if not later or decision.category is not Category.MAILING:
        return None
    return "INBOX" if who.valued_at > 0 or who.is_allowed or who.is_owner else later


def _latest_route(
    store: Store, folder_map: FolderMap, who: Standing, read: Read, category: Category
) -> Route | None:
    """The owner's latest move of like mail. A notice must match in wording, or codes follow receipts."""

    def is_alike(placing: Placing) -> bool:
        placed = store.lessons.features(placing.identity)
        if not placed or has_new_code(read.features, placed):
            return False
        record = store.messages.records([placing.identity])[placing.identity]
        if record.stays[0].is_from_sanebox and gives_code(read_message(read.raw)):
            return False  # SaneBox put the last one aside, not the owner, who is waiting for this one
        return category is Category.LETTER or is_same_template(read.features, placed)

    for route in routes_of(who, category, folder_map.roles):
        one = route.placing
        if route.takes_all or (who.came_by(one.way) and (category is Category.MAILING or is_alike(one))):
            return route
    return None
