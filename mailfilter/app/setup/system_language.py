"""The language that the system's locale asks for."""

from collections.abc import Mapping

from mailfilter.language import ENGLISH, Language, find_language

LOCALE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")  # in gettext's order


def system_language(environment: Mapping[str, str]) -> Language:
    """The first variable that is set decides. LANGUAGE may list several, such as ca:es."""
    values = [environment[name] for name in LOCALE_VARIABLES if environment.get(name)]
    locales = values[0] if values else ""
    for locale in locales.split(":"):
        if language := find_language(locale):
            return language
    return ENGLISH
