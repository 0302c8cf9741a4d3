"""Messages that speak for their author's later mail, because of the folder that the owner put them in."""

from mailfilter.domain.author import Placing, Way, is_mailing
from mailfilter.domain.decision import BY_NAME, Category
from mailfilter.store.database import Queries
from mailfilter.store.lists import ListName
from mailfilter.store.messages import WAY, lies_in
from mailfilter.store.senders import PAST_LIMIT

_IN_JUNK = lies_in("role = 'junk'")
_IN_BLOCK = lies_in("role = 'block'")


class Placings(Queries):
    def in_folder(self, name: ListName) -> list[Placing]:
        """The messages by which the owner blocks or allows."""
        return self._select(f"messages_{name}ing", f"is_{name}ing")

    def of(self, address: str, category: Category) -> list[Placing]:
        """The author's mail that the owner put in Later, a filing folder or the inbox. The latest first."""
        placed = "placed_in IS NOT NULL AND sender = ? AND sender > '' AND category = ?"
        latest = "ORDER BY placed_at DESC, received DESC LIMIT ?"
        return self._select("messages_placed", f"{placed} {latest}", address, str(category), PAST_LIMIT)

    def _select(self, index: str, condition: str, *parameters: object) -> list[Placing]:
        rows = self._db.rows(
            "SELECT identity, sender, sender_name, behind, category, is_bulk, is_post, "
            f"coalesce(placed_at, 0), placed_in, {WAY} FROM messages INDEXED BY {index} WHERE {condition}",
            *parameters,
        )
        return [
            Placing(
                identity=identity,
                address=address,
                name=name,
                behind=behind,
                way=Way(*way),
                is_mailing=is_mailing(BY_NAME.get(category), is_bulk),
                is_post=is_post,
                at=placed_at,
                folder=folder,
            )
            for identity, address, name, behind, category, is_bulk, is_post, placed_at, folder, *way in rows
        ]

    def deleted_blockers(self, identity: bytes) -> list[bytes]:
        """The messages that block this one's author, and no longer lie in the Block folder."""
        return self._db.column(
            "SELECT identity FROM messages WHERE is_blocking "
            "AND (sender, behind) = (SELECT sender, behind FROM messages WHERE identity = ?) "
            f"AND NOT {_IN_BLOCK}",
            identity,
        )

    def junked_before_allowed(self) -> list[bytes]:
        """What lies in Junk from an address whose mail was put in the Allow folder since."""
        return self._db.column(
            "SELECT DISTINCT messages.identity FROM messages AS allower INDEXED BY messages_allowing "
            "CROSS JOIN messages USING (sender) WHERE allower.is_allowing AND messages.home = 'junk' "
            f"AND messages.since < allower.placed_at AND {_IN_JUNK}"
        )
