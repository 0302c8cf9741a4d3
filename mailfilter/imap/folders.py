"""Tell what each folder is for: from the config, else its special-use flag (RFC 6154), else its name."""

import difflib
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from mailfilter.config import Folders
from mailfilter.domain.places import OWN, Rename, Role
from mailfilter.errors import MailfilterError
from mailfilter.text import printable

FOLDER_LIMIT = 10_000

# In order of preference, without case or accents.
_NAMES = {
    Role.JUNK: "junk|spam|junk e-mail|junk email|junk mail|junkmail|spam email|spam e-mail|spam mail|bulk|"
    "bulk mail|junk-e-mail|spamverdacht|unerwunscht|indesirables|courrier indesirable|pourriel|pourriels|"
    "correo no deseado|no deseado|posta indesiderata|indesiderata|lixo eletronico|ongewenste e-mail|"
    "ongewenst|skrappost|søppelpost|uønsket mail|roskaposti|wiadomosci-smieci|nevyzadana posta|levelszemet|"
    "спам|нежелательная почта|垃圾邮件|垃圾郵件|垃圾箱|迷惑メール|스팸메일함|정크 메일",
    Role.TRASH: "trash|deleted items|deleted messages|deleted|bin|wastebasket|papierkorb|geloscht|"
    "geloschte elemente|geloschte objekte|corbeille|elements supprimes|papelera|elementos eliminados|cestino|"
    "posta eliminata|lixeira|lixo|itens excluidos|prullenbak|verwijderde items|papperskorg|papperskorgen|"
    "borttaget|slettet post|slettede elementer|poistetut|elementy usuniete|odstranena posta|torolt elemek|"
    "itens eliminados|silinmis ogeler|cop kutusu|elemente sterse|видалені|"
    "papirkurv|roskakori|kosz|kos|kuka|корзина|удаленные|"
    "已删除|已删除邮件|垃圾桶|ゴミ箱|削除済みアイテム|휴지통",
    Role.SENT: "sent|sent items|sent messages|sent mail|sent-mail|gesendet|gesendete elemente|"
    "gesendete objekte|envoyes|elements envoyes|messages envoyes|enviados|elementos enviados|itens enviados|"
    "inviata|posta inviata|verzonden|verzonden items|skickat|sendt|lahetetyt|wysłane|odeslane|отправленные|"
    "已发送|已发送邮件|寄件備份|送信済み|보낸편지함",
    Role.ARCHIVE: "archive|archives|archiv|archivo|archivio|arquivo|archief|arkiv|archiwum|"
    "архив|归档|アーカイブ",
}
# Views of other folders, and places whose contents say nothing about spam.
_IGNORED_FLAGS = {"\\drafts", "\\flagged", "\\important", "\\all"}
_IGNORED_NAMES = (
    "drafts|draft|entwurfe|brouillons|borradores|bozze|черновики|草稿箱|outbox|notes|all mail|starred|"
    "calendar|contacts|tasks|journal|sync issues|conversation history"
)
_SHARED_NAMES = ("Other Users", "Shared Folders", "Public Folders")
# Good mail lies in these. Sorted, or learned as spam, it would end up in Junk.
_HOLDS_GOOD_MAIL = {"\\archive", "\\sent", "\\drafts", "\\trash", "\\all"}
_UNFIT_USES = dict.fromkeys(("junk", "unsure", "train_spam", "block", "watch"), _HOLDS_GOOD_MAIL)
_UNFIT_USES |= dict.fromkeys(("later", "filing", "allow"), _HOLDS_GOOD_MAIL | _IGNORED_FLAGS | {"\\junk"})
_CREATED = (Role.JUNK, Role.UNSURE, Role.TRAIN_SPAM, Role.TRAIN_HAM, Role.BLOCK, Role.ALLOW, Role.LATER)


@dataclass(frozen=True, slots=True)
class Listed:
    name: str
    delimiter: str
    flags: frozenset[str]  # lower case
    is_gmail: bool = False
    is_foreign: bool = False  # shared, or another user's

    @property
    def leaf(self) -> str:
        return _plain(self.name.rpartition(self.delimiter)[2] if self.delimiter else self.name)

    @property
    def depth(self) -> int:
        return self.name.count(self.delimiter) if self.delimiter else 0

    def lies_under(self, parent: str) -> bool:
        return bool(self.delimiter) and self.name.startswith(parent + self.delimiter)


@dataclass(frozen=True, slots=True)
class FolderMap:
    roles: dict[str, Role]  # the main folder of a role comes before the others
    missing: dict[Role, str]  # folders that we need, by the name to create
    problems: tuple[str, ...] = ()  # other folders that the config names and the server lacks
    missing_parents: tuple[str, ...] = ()  # to create, so that the owner can put filing folders below them

    @property
    def junk(self) -> str | None:
        return None if Role.JUNK in self.missing else self.first(Role.JUNK)

    def own_folders(self) -> frozenset[str]:
        """Those that the owner made for a purpose that no flag or name tells, also under the archive."""
        main = self.first(Role.ARCHIVE) or ""
        nested = {name for name, role in self.roles.items() if role is Role.ARCHIVE and name.startswith(main)}
        return frozenset(name for name, role in self.roles.items() if role in OWN or name in nested - {main})

    def first(self, role: Role) -> str | None:
        return next((name for name, its_role in self.roles.items() if its_role is role), None)

    def target(self, role: Role) -> str | None:
        """Where mail for that role goes, even if the folder has yet to be made."""
        return self.missing.get(role) or self.first(role)


def map_folders(listing: Sequence[Listed], configured: Folders, renames: Mapping[str, Rename]) -> FolderMap:
    """A renamed folder keeps its role in the config, and a renamed Junk stays Junk."""
    if len(listing) > FOLDER_LIMIT:
        raise MailfilterError(f"The mailbox has more than {FOLDER_LIMIT:,} folders, which is our limit.")
    usable = [folder for folder in listing if not folder.flags & {"\\noselect", "\\nonexistent"}]
    trashed = _in_trash(listing, configured)
    new_names = {old: new.name for old, new in renames.items() if new.name not in trashed}
    folder_map = _map_configured(usable, configured, new_names, trashed)
    usable = [folder for folder in usable if not _is_anothers(folder)]  # they are not the owner's word
    former_junk = {new.name for new in renames.values() if new.was_junk}
    roles, missing = folder_map.roles, folder_map.missing
    nested = {one.name for one in usable if one.name in trashed and any(map(one.lies_under, trashed))}
    usable = [one for one in usable if one.name not in nested]
    for role in _NAMES:
        for folder in usable:
            if f"\\{role}" in folder.flags:
                roles.setdefault(folder.name, role)
    # Clients often keep a Junk or Trash of their own beside the server's, so every match counts.
    for role, names in _NAMES.items():
        ranks = {name: rank for rank, name in enumerate(_plain(names).split("|"))}
        named = [folder for folder in usable if folder.leaf in ranks and _is_near_the_top(folder)]
        for folder in sorted(named, key=lambda folder: (folder.depth, ranks[folder.leaf])):
            roles.setdefault(folder.name, role)
    roles |= {one.name: Role.JUNK for one in usable if one.name in former_junk - roles.keys()}
    if Role.JUNK not in roles.values():
        missing.setdefault(Role.JUNK, _prefix(usable) + "Junk")
    parents = {name: role for name, role in roles.items() if role in _NAMES}
    for folder in usable:
        if folder.name not in roles and (lesser := _lesser_role(folder, parents)):
            roles[folder.name] = lesser
    roles |= dict.fromkeys(sorted(nested - roles.keys()), Role.TRASH)
    missing_parents = []
    for parent in _filing_parents(listing, configured, new_names, trashed):
        below = [one.name for one in listing if one.lies_under(parent)]
        for name in below:
            is_only_under_archive = roles.get(name) is Role.ARCHIVE and name not in parents
            if roles.get(name) is Role.OTHER or is_only_under_archive:
                roles[name] = Role.FILING
        if not below and not find_folder(listing, parent) and parent not in missing.values():
            missing_parents.append(parent)
    return replace(folder_map, missing_parents=tuple(missing_parents))


def _parent_in(pattern: str, listing: Sequence[Listed]) -> str | None:
    """Filed, for Filed/*. The server's own separator serves as well."""
    separators = {"/", *(folder.delimiter for folder in listing[:1] if folder.delimiter)}
    is_pattern = len(pattern) > 2 and pattern[-2] in separators and pattern[-1] == "*"
    return pattern[:-2] if is_pattern else None


def _filing_parents(
    listing: Sequence[Listed], configured: Folders, new_names: Mapping[str, str], trashed: set[str]
) -> Iterator[str]:
    """The server's name for the parent in each pattern, which need not exist."""
    as_before = [replace(listing[0], name=old) for old in new_names]
    for pattern in configured.filing:
        if typed := _parent_in(pattern, listing):
            wanted = _server_form(listing, typed)
            old_name = find_folder(as_before, typed) or find_folder(as_before, wanted) or ""
            parent = replace(
                listing[0], name=find_folder(listing, typed) or new_names.get(old_name) or wanted
            )
            _refuse_trash("filing", parent, trashed)
            yield parent.name


def _refuse_trash(key: str, folder: Listed, trashed: set[str]) -> None:
    if folder.name in trashed or any(map(folder.lies_under, trashed)):
        raise MailfilterError(
            f"folders.{key}: {printable(folder.name)} is in the Trash. Name another folder."
        )


def _in_trash(listing: Sequence[Listed], configured: Folders) -> set[str]:
    """The Trash and all below it. Many clients delete a folder by moving it there."""
    bins = {folder.name for folder in listing if "\\trash" in folder.flags}
    # Where the server marks its Trash, a folder that the config names is not one by its name alone.
    chosen = {find_folder(listing, name) for _, name in configured.named()} if bins else set()
    names = _plain(_NAMES[Role.TRASH]).split("|")
    bins |= {one.name for one in listing if one.leaf in names and _is_near_the_top(one)} - chosen
    bins |= {find_folder(listing, name) or name for key, name in configured.named() if key == "trash"}
    return bins | {folder.name for folder in listing if any(map(folder.lies_under, bins))}


def _map_configured(
    usable: Sequence[Listed], configured: Folders, new_names: Mapping[str, str], trashed: set[str]
) -> FolderMap:
    by_name = {folder.name: folder for folder in usable}
    as_before = [replace(by_name[new], name=old) for old, new in new_names.items() if new in by_name]
    problems = []
    roles = {"INBOX": Role.INBOX}
    missing: dict[Role, str] = {}
    for key, name in configured.named():
        if key == "filing" and _parent_in(name, usable):
            continue  # it takes the folders that no other role has claimed
        role = Role.INBOX if key == "watch" else Role(key)
        found = find_folder(usable, name) or new_names.get(find_folder(as_before, name) or "")
        wanted = Listed(
            found or _server_form(usable, name), usable[0].delimiter if usable else "", frozenset()
        )
        if key not in ("trash", "train_ham"):
            _refuse_trash(key, wanted, trashed)
        if found:
            if uses := by_name[found].flags.intersection(_UNFIT_USES.get(key, ())):
                raise MailfilterError(
                    f"folders.{key}: {printable(found)} is the server's {min(uses)[1:].title()} folder. "
                    "Name another folder."
                )
            if roles.setdefault(found, role) is not role:
                raise MailfilterError(f"folders.{key}: {found} is already the {roles[found]} folder.")
        elif role in _CREATED:
            missing[role] = _server_form(usable, name)
        else:
            close = difflib.get_close_matches(name, by_name.keys() - (() if key == "trash" else trashed), 1)
            fix = f"Did you mean {printable(close[0])}?" if close else "Create it, or correct the config."
            problems.append(f"folders.{key}: the server has no folder called {printable(name)}. {fix}")
    return FolderMap(roles, missing, tuple(problems))


def _lesser_role(folder: Listed, parents: dict[str, Role]) -> Role | None:
    if folder.is_gmail and "\\all" in folder.flags:
        return Role.ALL
    is_ignored_name = folder.leaf in _plain(_IGNORED_NAMES).split("|") and _is_near_the_top(folder)
    if folder.flags & _IGNORED_FLAGS or is_ignored_name:
        return None
    return next((role for parent, role in parents.items() if folder.lies_under(parent)), Role.OTHER)


def _is_anothers(folder: Listed) -> bool:
    """The usual names serve where the server does not tell its namespaces."""
    return folder.is_foreign or folder.name.startswith("#") or any(map(folder.lies_under, _SHARED_NAMES))


def _is_near_the_top(folder: Listed) -> bool:
    """Projects/Spam is a folder about spam."""
    top = folder.name.partition(folder.delimiter or "\n")[0]
    return folder.depth == 0 or (folder.depth == 1 and (top.upper() == "INBOX" or top.startswith("[")))


def find_folder(usable: Sequence[Listed], name: str) -> str | None:
    """The server's name for the folder that a person calls so."""
    names = [folder.name for folder in usable]
    for form in (name, _server_form(usable, name)):
        matches = [form] if form in names else [each for each in names if _plain(each) == _plain(form)]
        if len(matches) == 1:
            return matches[0]
    return None


def _server_form(usable: Sequence[Listed], name: str) -> str:
    """People write Lists/Work, whatever the server's separator and prefix."""
    delimiter = next((folder.delimiter for folder in usable if folder.delimiter), "/")
    name = name.replace("/", delimiter)
    prefix = _prefix(usable)
    return name if name.upper().startswith(prefix.upper()) else prefix + name


def _prefix(usable: Sequence[Listed]) -> str:
    others = [folder for folder in usable if folder.name != "INBOX" and not folder.is_foreign]
    is_prefixed = others and all(folder.lies_under("INBOX") for folder in others)
    return "INBOX" + others[0].delimiter if is_prefixed else ""


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
