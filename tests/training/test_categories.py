"""The shipped starter's categories, on mail that it did not learn, all dressed as a shop's mailing."""

import csv
from email.utils import parseaddr
from pathlib import Path

import pytest

from mailfilter.domain.decision import Category
from mailfilter.model.file import SHIPPED_STARTER, load_model
from tests.support.lessons import features_of

with Path(__file__).with_name("kinds.tsv").open(encoding="utf-8") as table:
    ROWS = list(csv.DictReader(table, delimiter="\t"))
FOOTERS = {
    "de": "Shop|Angebote|Hilfe|Folge uns auf Instagram|Facebook|App herunterladen|Impressum|Datenschutz|AGB"
    "|Amtsgericht Jena, Geschäftsführung: K. Roth|Alle Rechte vorbehalten|Vom Newsletter abmelden",
    "en": "Shop|Offers|Help|Follow us on Instagram|Facebook|Get the app|Privacy policy|Terms"
    "|You are receiving this email because you signed up.|All rights reserved|Preferences|Unsubscribe",
}


def dressed(letters, row):
    domain = parseaddr(row["sender"])[1].partition("@")[2]
    lines = [f"<tr><td><p>{line}</p></td></tr>" for line in row["text"].split("|")]
    footer = FOOTERS["de" if domain.endswith(".de") else "en"].split("|")
    headers = {"Content-Type": "text/html; charset=utf-8", "List-Unsubscribe": f"<https://{domain}/u>"}
    if row["kind"] == "letter":
        footer = footer[-3:]
        headers["Reply-To"] = "visitor@berg.example"
    links = [
        f'<p><a href="https://{domain}/{at}"><img src="https://{domain}/{at}.png" width="90">{text}</a></p>'
        for at, text in enumerate(footer)
    ]
    body = f"<html><body><table>{''.join(lines)}</table>{''.join(links)}</body></html>"
    return letters.write(row["sender"], row["subject"], body, is_signed=True, headers=headers)


KNOWN_MISSES = {
    "Neuer Eintrag: Kontakt": "two lines from a web form, above a shop's footer, pass for a mailing",
}


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["subject"])
def test_only_newsletters_are_mailings(request, letters, row):
    if reason := KNOWN_MISSES.get(row["subject"]):
        request.applymarker(pytest.mark.xfail(strict=True, reason=reason))
    category = load_model(SHIPPED_STARTER).category_of(features_of(dressed(letters, row)))
    assert (category is Category.MAILING) == (row["kind"] == "mailing")


@pytest.mark.parametrize(
    ("opening", "is_code"),
    [
        *[(code, True) for code in ["7301", "R4T9WQ", "Use 482913.", "Use 482 913 now", "Use K7Q-2XD now"]],
        *[(other, False) for other in ["2026", "SAVE20", "Only 1299 euros", "Call 555-010-0199"]],
    ],
)
def test_no_promotion_around_a_code_makes_it_a_mailing(letters, opening, is_code):
    promotion = next(row for row in ROWS if row["subject"].startswith("Last chance"))
    raw = dressed(letters, promotion | {"text": f"{opening}|{promotion['text']}"})
    assert (load_model(SHIPPED_STARTER).category_of(features_of(raw)) is not Category.MAILING) == is_code
