"""Photograph the digest of the demo's mailbox at a phone's width, light and dark. Needs Chromium and Pillow.

python -m benchmarks.digest_picture docs/digest.png
python -m benchmarks.digest_picture --language de --width 320 --mailings 500 busy.png
"""

import os
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import click
from PIL import Image

from mailfilter.account.passes import glance
from mailfilter.app.notes.digest import PERIODS, gather_digest
from mailfilter.app.notes.digest_mail import compose_digest
from mailfilter.demo.letters import NEWSLETTER, OWNER, RECEIPT
from mailfilter.demo.story import tell
from mailfilter.language import Language, known_languages

GAP = 8
TALLEST = 5000
SHOPS = ("Garden", "Book", "Cycle", "Kitchen", "Travel", "Music", "Shoe", "Coffee", "Camera", "Toy")
TOWNS = ("Ashby", "Brook", "Carlton", "Dale", "Elm", "Fairview")
OFFERS = ("This week's news and offers", "Our picks for the weekend", "News and offers of the month")
CHROMIUM = [
    "chromium",
    "--headless",
    "--hide-scrollbars",
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--force-device-scale-factor=1",
]


@click.command(help=__doc__)
@click.argument("target", type=click.Path(dir_okay=False))
@click.option("--language", default="en", type=click.Choice([one.code for one in known_languages()]))
@click.option("--width", default=375, help="In CSS pixels.")
@click.option("--mailings", default=4, help="How many more mailings the week brings.")
def main(target, language, width, mailings):
    def epilogue(client, daemon):
        fill_week(client, daemon, mailings)
        picture = photograph(page_of(daemon.settings, Language(language)), width)
        picture.quantize(32).save(target, optimize=True)
        click.echo(f"The note is {picture.height:,} px high at a width of {width} px.")

    tell(epilogue)


def fill_week(client, daemon, mailings):
    senders = [f"{town} {shop} Club <news@{town}{shop}.example>" for town in TOWNS for shop in SHOPS]
    senders = senders[: max(1, mailings // 2)]
    decided = daemon.wait_for(lambda store: store.journal.decided(0))
    for number in range(mailings):
        subject = f"{OFFERS[number % len(OFFERS)]} ({number + 1})"
        client.put(NEWSLETTER._replace(sender=senders[number % len(senders)], subject=subject), "INBOX")
    daemon.wait_for(lambda store: len(store.journal.decided(0)) >= len(decided) + mailings)
    client.put(RECEIPT._replace(sender="Tea Shop <shop@teashop.example>"), "Junk")
    daemon.wait_for(lambda store: store.journal.not_returned(0))


def page_of(settings, language):
    [account] = settings.select(OWNER)
    account = replace(account, digest="weekly", language=language)
    now = time.time()
    with glance(settings, account, "read") as sorter:
        digest = gather_digest(sorter, now - PERIODS["weekly"], now, is_first=True)
    return compose_digest(digest).page


def photograph(page, width):
    style = f"border:0;flex:none;width:{width}px;height:{TALLEST}px;background:Canvas;color-scheme:"
    frames = "".join(
        f'<iframe src="page.html" style="{style}{scheme}"></iframe>' for scheme in ("light", "dark")
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "page.html").write_text(page, encoding="utf-8")
        Path(folder, "both.html").write_text(f'<body style="margin:0;display:flex;gap:{GAP}px">{frames}')
        options = [f"--window-size={2 * width + GAP},{TALLEST}", f"--user-data-dir={folder}"]
        if os.geteuid() == 0:
            options.append("--no-sandbox")  # it does not start as root otherwise
        options += ["--screenshot=both.png", f"file://{folder}/both.html"]
        subprocess.run([*CHROMIUM, *options], cwd=folder, check=True, capture_output=True)
        picture = Image.open(Path(folder, "both.png")).convert("RGB")
    ink = picture.crop((0, 0, width, picture.height)).point(lambda level: 255 - level).getbbox()
    return picture.crop((0, 0, picture.width, ink[3] + 20))


if __name__ == "__main__":
    main()
