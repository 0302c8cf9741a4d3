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
    if decision.verdict == "spam" or who.answered:
        return None
    has_somewhere_to_file = any(folder_map.target(role) for role in FOLLOWED)
    if not has_somewhere_to_file or _was_placed_by_filter(store, read.identity):
        return None
    route = _latest_route(store, folder_map, who, read, decision.category)
    if route:
        return route.folder
    later = folder_map.target(Role.LATER)
    if not later or decision.category is not Category.MAILING:
        return None
    is_wanted = who.valued_at > 0 or who.is_allowed or who.is_owner
    return "INBOX" if is_wanted else later


def _was_placed_by_filter(store: Store, identity: bytes) -> bool:
    """Whether a filter of the owner's has already put it somewhere."""
    for place in store.folders.places(identity):
        if place.is_live and place.folder != "INBOX" and place.role not in (Role.ALL, Role.OTHER):
            return True
    return False


def _latest_route(
    store: Store, folder_map: FolderMap, who: Standing, read: Read, category: Category
) -> Route | None:
    """The owner's latest move of like mail."""
    for route in routes_of(who, category, folder_map.roles):
        if route.takes_all:
            return route
        if not who.came_by(route.placing.way):
            continue
        if category is Category.MAILING or _is_alike(store, read, category, route.placing):
            return route
    return None


def _is_alike(store: Store, read: Read, category: Category, placing: Placing) -> bool:
    """A notice must match the placed message in wording, or codes would follow receipts."""
    placed = store.lessons.features(placing.identity)
    if not placed or has_new_code(read.features, placed):
        return False
    record = store.messages.record(placing.identity)
    if record.stays[0].is_from_sanebox and gives_code(read_message(read.raw)):
        return False  # SaneBox put the last one aside, not the owner, who is waiting for this one
    return category is Category.LETTER or is_same_template(read.features, placed)
