"""Every catalog has every text of the source, with the same placeholders."""

from pathlib import Path
from string import Formatter

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_dir
from babel.messages.plurals import get_plural
from babel.messages.pofile import read_po

import mailfilter
from mailfilter.config.load import parse_settings
from mailfilter.errors import MailfilterError
from mailfilter.language import CATALOGS, ENGLISH, Language, known_languages

TRANSLATED = [language.code for language in known_languages() if language != ENGLISH]
ACCOUNT = "{host: imap.example.org, user: me, password: x"


@pytest.fixture(scope="module")
def texts():
    keywords = DEFAULT_KEYWORDS | {"translatable": None}
    return {found[2] for found in extract_from_dir(Path(mailfilter.__file__).parent, keywords=keywords)}


def catalog(code):
    with (CATALOGS / f"{code}.po").open("rb") as file:
        return read_po(file, abort_invalid=True)


def placeholders(text):
    return {field[1:] for field in Formatter().parse(text) if field[1] is not None}


def settings_with(top, own=""):
    return parse_settings(f"{top}\naccounts: [{ACCOUNT}{own}}}]", Path("config.yaml"))


def test_eight_languages_are_shipped():
    assert set(TRANSLATED) >= {"de", "es", "fr", "it", "nl", "pl", "pt"}


@pytest.mark.parametrize("code", ["en", *TRANSLATED])
def test_a_catalog_holds_the_texts_of_the_source(code, texts):
    assert {message.id for message in catalog(code) if message.id} == texts, "run make catalogs"


@pytest.mark.parametrize("code", TRANSLATED)
def test_every_text_is_translated_with_its_placeholders(code):
    messages = catalog(code)
    assert messages.num_plurals == get_plural(code).num_plurals
    for message in filter(lambda one: one.id, messages):
        english = message.id[1] if message.pluralizable else message.id
        forms = message.string if message.pluralizable else [message.string]
        assert len(forms) == (messages.num_plurals if message.pluralizable else 1), english
        assert all(forms), f"translate “{english}” in mailfilter/language/{code}.po"
        assert not message.fuzzy, f"“{english}” is marked fuzzy in mailfilter/language/{code}.po"
        assert [placeholders(form) for form in forms] == [placeholders(english)] * len(forms), english


def test_plurals_and_numbers_follow_the_language():
    english = "mailfilter: {ward} got {count} more likely scam"
    forms = [Language("pl").ngettext(english, f"{english}s", count, ward="X") for count in (1, 3, 5, 12_003)]
    assert len({form.replace(digit, "") for form, digit in zip(forms[:3], "135", strict=True)}) == 3
    assert "12\N{NO-BREAK SPACE}003" in forms[3]


@pytest.mark.parametrize("typed", ["de", "DE", "de_AT.UTF-8", "de-CH", "German", "deutsch"])
def test_a_language_is_understood_as_people_type_it(typed):
    settings = settings_with(f"language: {typed}")
    assert settings.language_of(settings.accounts[0]) == Language("de")


def test_an_accounts_language_overrides_the_one_at_the_top():
    settings = settings_with("language: de", ", language: en")
    assert settings.language_of(settings.accounts[0]) == ENGLISH


@pytest.mark.parametrize("typed", ["sv", "no", "../de", "Klingon"])
def test_an_unknown_language_gets_the_list_of_known_ones(typed):
    with pytest.raises(MailfilterError, match=r"de \(German\), en \(English\), es .* pt \(Portuguese\)"):
        settings_with(f"language: {typed}")
