"""The languages of the notes. Each is one gettext catalog in this folder, so a translator needs no code."""

import io
from datetime import datetime, timedelta
from functools import cache
from gettext import GNUTranslations, NullTranslations
from pathlib import Path
from typing import NamedTuple

CATALOGS = Path(__file__).parent

# Babel is imported where it is used. Most commands write only English, and it takes time and memory to load.


class Language(NamedTuple):
    """A text's {placeholders} are filled in from the keyword arguments."""

    code: str

    def gettext(self, text: str, **values: object) -> str:
        return _translations(self.code).gettext(text).format(**values)

    def ngettext(self, singular: str, plural: str, count: int, **values: object) -> str:
        text = _translations(self.code).ngettext(singular, plural, count)
        return text.format(count=self.number(count), **values)

    def number(self, number: int) -> str:
        from babel.numbers import format_decimal

        return format_decimal(number, locale=self.code)

    def date(self, time: float, skeleton: str = "MMMMd") -> str:
        """In local time. A skeleton names the fields (Unicode TS 35), and the language orders them."""
        from babel.dates import format_skeleton

        return format_skeleton(skeleton, datetime.fromtimestamp(time), locale=self.code)

    def duration(self, seconds: float) -> str:
        """In the largest unit of which it holds two."""
        from babel.dates import format_timedelta

        return format_timedelta(timedelta(seconds=seconds), threshold=2, locale=self.code)

    @property
    def own_name(self) -> str:
        from babel import Locale

        return Locale.parse(self.code).get_language_name() or self.code

    @property
    def english_name(self) -> str:
        from babel import Locale

        return Locale.parse(self.code).get_language_name("en") or self.code


ENGLISH = Language("en")


def translatable(text: str) -> str:
    """Mark a text for the catalogs, where it is defined before the language is known."""
    return text


def known_languages() -> list[Language]:
    return [Language(path.stem) for path in sorted(CATALOGS.glob("*.po"))]


def find_language(typed: str) -> Language | None:
    """The language meant by a code (de), a locale (de_AT.UTF-8, pt-BR) or a name (German, Deutsch)."""
    wanted = typed.strip().casefold().replace("-", "_").partition(".")[0].partition("@")[0]
    by_code = {language.code.casefold(): language for language in known_languages()}
    if found := by_code.get(wanted) or by_code.get(wanted.partition("_")[0]):
        return found
    for language in by_code.values():
        if wanted in (language.own_name.casefold(), language.english_name.casefold()):
            return language
    return None


@cache
def _translations(code: str) -> NullTranslations:
    """A catalog is compiled as it is read, so there is no second file to keep up to date."""
    if code == ENGLISH.code:
        return NullTranslations()
    from babel.messages.mofile import write_mo
    from babel.messages.pofile import read_po

    compiled = io.BytesIO()
    with (CATALOGS / f"{code}.po").open("rb") as source:
        write_mo(compiled, read_po(source))
    compiled.seek(0)
    return GNUTranslations(compiled)
