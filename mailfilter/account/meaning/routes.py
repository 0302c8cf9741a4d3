"""Where the owner's placings send an author's mail. Filing follows this, and the reports list it. Pure."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from mailfilter.account.meaning.standing import Standing
from mailfilter.domain.author import Placing
from mailfilter.domain.decision import Category
from mailfilter.domain.places import FOLLOWED, Role


class Route(NamedTuple):
    """One placing that is still in force."""

    placing: Placing
    folder: str  # where its like goes now
    takes_all: bool = False  # of the category, alike or not


def routes_of(who: Standing, category: Category, roles: Mapping[str, Role]) -> Iterator[Route]:
    """The latest first. A move to the inbox, or to a folder that is gone, ends all earlier ones."""
    for placing in who.placings(category):
        folder = placing.folder if placing.folder and placing.folder in roles else "INBOX"
        role = roles.get(folder, Role.INBOX)
        if role is Role.INBOX:
            yield Route(placing, folder, takes_all=True)
            return
        if role is Role.LATER and who.valued_at > placing.at:
            yield Route(placing, "INBOX")
        elif role in FOLLOWED:
            yield Route(placing, folder)
