"""The questions of `setup` about the language and the extra folders."""

import os
from collections.abc import Callable
from dataclasses import replace

import click

from mailfilter.app.setup.adding import ConfigFile
from mailfilter.app.setup.mailbox import Mailbox, usual_name
from mailfilter.app.setup.system_language import system_language
from mailfilter.cli.numbered import NumberedList
from mailfilter.cli.setup.questions import SetupOptions
from mailfilter.cli.terminal import ask, say
from mailfilter.domain.places import Role
from mailfilter.language import ENGLISH, Language, find_language, known_languages
from mailfilter.text import printable

STEERING = {
    Role.UNSURE: "gets doubtful mail, which would otherwise stay in the inbox",
    Role.BLOCK: "blocks the sender of whatever you put there",
    Role.ALLOW: "keeps the sender of whatever you put there out of Junk",
}
CARRYING_ON = {
    Role.LATER: "gets new mailings, and notices like those in it",
    Role.FILING: "goes on getting the mailings of the senders in it",
    Role.BLOCK: "blocks the senders in it, whose mail then goes to Junk",
}


def languages_in_words() -> str:
    return ", ".join(f"{language.code} ({language.english_name})" for language in known_languages())


def ask_language(config: ConfigFile, flags: SetupOptions) -> Language:
    given: Language | None = flags.language
    if given:
        return given
    proposed = system_language(os.environ)
    if config.before and config.before.language != ENGLISH:
        proposed = config.before.language
    if not flags.may_offer:
        return proposed
    say(f"Notes and new folders can be in: {languages_in_words()}.")
    while True:
        typed = ask("Which language does this mailbox's owner read?", "--language", proposed.code)
        if language := find_language(typed):
            return language
        say(f"There are no notes in that language. Give one of: {languages_in_words()}.")


class FolderQuestions:
    """Settles each extra folder, by its flag or by asking. `is_empty` asks the server about a folder."""

    def __init__(
        self, mailbox: Mailbox, language: Language, flags: SetupOptions, is_empty: Callable[[str], bool]
    ) -> None:
        self._mailbox = mailbox
        self._language = language
        self._flags = flags
        self._is_empty = is_empty
        self._chosen: dict[Role, str] = {}

    def ask(self) -> dict[str, str | list[str]]:
        """The keys for the account's `folders`."""
        self._ask_sent()
        self._ask_sanebox()
        self._ask_later()
        self._ask_steering()
        filing = self._ask_filing()
        keys: dict[str, str | list[str]] = {str(role): name for role, name in self._chosen.items()}
        if filing:
            keys["filing"] = filing
        return keys

    def _agrees(self, flag: bool | None, question: str, *, default: bool = True) -> bool:
        """The flag if it was given, or else the owner's answer. Where nobody can be asked, no."""
        if flag is not None:
            return flag
        return self._flags.may_offer and click.confirm(printable(question), default)

    def _ask_sent(self) -> None:
        if self._mailbox.folder_map.first(Role.SENT):
            return
        say("Found no folder of sent mail. It tells mailfilter whom you write to, and so whom to trust.")
        names = self._mailbox.fit_for_sent() if self._flags.may_offer else []
        if picked := _pick_sent(names):
            self._chosen[Role.SENT] = picked
            roles = self._mailbox.folder_map.roles | {picked: Role.SENT}  # so it is offered for nothing else
            self._mailbox = self._mailbox._replace(folder_map=replace(self._mailbox.folder_map, roles=roles))
        else:
            say("If you have one, name it in the config as folders.sent.")

    def _ask_sanebox(self) -> None:
        flags = self._flags
        folders = self._mailbox.sanebox_folders()
        if flags.later is False:
            folders.pop(Role.LATER, None)
        if not folders:
            if flags.sanebox:
                say("Found no folders of SaneBox to carry on from.")
            return
        if flags.sanebox is False:
            return
        if flags.sanebox is None and not flags.may_offer:
            say("Left SaneBox's folders alone. --sanebox carries on from them.")
            return
        say("mailfilter can carry on from SaneBox's folders:")
        for role, name in folders.items():
            click.echo(f"  {printable(name)} {CARRYING_ON[role]}.")
        say("Letters that people write to you stay in the inbox, unless their sender is blocked.")
        if self._agrees(flags.sanebox, "Carry on from them?"):
            self._chosen |= folders
            say("Turn SaneBox off now, or its moves will pass for yours. Keep these folders and their mail.")

    def _ask_later(self) -> None:
        if Role.LATER in self._chosen:
            return
        name = self._existing(Role.LATER) or self._new_name(Role.LATER)
        question = f"Keep newsletters and promotions out of the inbox, in a folder called {name}?"
        if self._agrees(self._flags.later, question):
            self._chosen[Role.LATER] = name

    def _ask_steering(self) -> None:
        roles = [role for role in STEERING if role not in self._chosen]
        if self._flags.folders is None and self._flags.may_offer:
            say("These folders let you steer it from your mail client:")
            for role in roles:
                name = self._existing(role) or self._new_name(role)
                click.echo(f"  {printable(name)} {STEERING[role]}.")
        if self._agrees(self._flags.folders, "Add them?"):
            for role in roles:
                existing = self._existing(role)
                if existing and self._may_reuse(existing, role):
                    self._chosen[role] = existing
                else:
                    self._chosen[role] = self._new_name(role)

    def _may_reuse(self, name: str, role: Role) -> bool:
        """A folder of the owner's that happens to be called Block must not block everyone in it."""
        is_spelled_as_ours = name.endswith((usual_name(role, self._language), usual_name(role, ENGLISH)))
        if is_spelled_as_ours and self._is_empty(name):
            return True
        question = f"You have a folder {name} already. Use it, with all that it holds, as the {role} folder?"
        if self._agrees(None, question, default=False):
            return True
        say(f"{name} stays as it is. The {role} folder is called {self._new_name(role)}.")
        return False

    def _ask_filing(self) -> list[str]:
        filing = []
        if Role.FILING in self._chosen:  # SaneBox's
            filing.append(self._chosen.pop(Role.FILING))
        if self._flags.filing or not self._flags.may_offer:
            return list(dict.fromkeys([*filing, *self._flags.filing]))
        say("Move a receipt or a newsletter to a filing folder, and the next ones like it follow.")
        parent = self._existing(Role.FILING) or self._new_name(Role.FILING)
        has_parent = self._agrees(None, f"Make every folder that you put under {parent} a filing folder?")
        own = self._mailbox.fit_for_filing(self._chosen.values(), parent if has_parent else None)
        filing += _pick_folders(own)
        if has_parent:
            filing.append(f"{parent}/*")
        return filing

    def _existing(self, role: Role) -> str | None:
        """A folder that has the usual name, in the owner's language or in English."""
        for language in (self._language, ENGLISH):
            name = self._mailbox.find(usual_name(role, language))
            if name and self._mailbox.is_free(name):
                return name
        return None

    def _new_name(self, role: Role) -> str:
        """The usual name, unless the owner has a folder of that name."""
        name = usual_name(role, self._language)
        return f"mailfilter {name.lower()}" if self._mailbox.find(name) else name


def _pick_sent(names: list[str]) -> str | None:
    if not names:
        return None
    listing = NumberedList([printable(name) for name in names])
    listing.show_more()
    while True:
        question = f"Which holds the mail that you sent? Type its number, or Enter for none{listing.hint}"
        picked = _ask_numbers(listing, question, "folders.sent")
        if picked is None:
            continue
        if not picked:
            return None
        if len(picked) == 1:
            return names[picked.pop()]
        say("Give one number only.")


def _pick_folders(names: list[str]) -> list[str]:
    if not names:
        return []
    say("Your own folders can be filing folders too. New mail then follows what already lies in them.")
    listing = NumberedList([printable(name) for name in names])
    listing.show_more()
    while True:
        question = f"Which of them? Type their numbers, or Enter for none{listing.hint}"
        picked = _ask_numbers(listing, question, "--filing")
        if picked is not None:
            return [names[index] for index in sorted(picked)]


def _ask_numbers(listing: NumberedList, question: str, flag: str) -> set[int] | None:
    """The indexes of the lines meant. None means ask again."""
    typed = ask(question, flag, default="")
    if typed.lower() in ("n", "no", "none"):
        return set()
    return listing.pick(typed)
