"""Photograph the digest of the demo's mailbox at a phone's width, light and dark. Needs Chromium and Pillow.

python -m benchmarks.digest_picture docs/digest.png
"""

import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from PIL import Image

from mailfilter.account.passes import glance
from mailfilter.app.notes.digest import PERIODS, gather_digest
from mailfilter.app.notes.digest_mail import compose_digest
from mailfilter.demo.letters import OWNER, RECEIPT
from mailfilter.demo.story import tell

WIDTH, GAP, TALLEST, SCALE = 375, 8, 2000, 1


def photograph(client, daemon):
    client.put(RECEIPT._replace(sender="Tea Shop <shop@teashop.example>"), "Junk")
    daemon.wait_for(lambda store: store.journal.not_returned(0))
    account, now = replace(*daemon.settings.select(OWNER), digest="weekly"), time.time()
    since = now - PERIODS["weekly"]
    with glance(daemon.settings, account, "read") as sorter:
        digest = gather_digest(sorter, since, now, is_first=False)
    page = compose_digest(digest).page
    style = f"border:0;flex:none;width:{WIDTH}px;height:{TALLEST}px;background:Canvas;color-scheme:"
    frames = "".join(
        f'<iframe src="page.html" style="{style}{scheme}"></iframe>' for scheme in ("light", "dark")
    )
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "page.html").write_text(page)
        Path(folder, "both.html").write_text(f'<body style="margin:0;display:flex;gap:{GAP}px">{frames}')
        options = ["--headless", "--no-sandbox", "--hide-scrollbars", "--host-resolver-rules=MAP * ~NOTFOUND"]
        options += [f"--window-size={2 * WIDTH + GAP},{TALLEST}", f"--force-device-scale-factor={SCALE}"]
        options += [f"--user-data-dir={folder}", "--screenshot=both.png", f"file://{folder}/both.html"]
        subprocess.run(["chromium", *options], cwd=folder, check=True, capture_output=True)
        picture = Image.open(Path(folder, "both.png")).convert("RGB")
    ink = picture.crop((0, 0, WIDTH, picture.height)).point(lambda level: 255 - level).getbbox()
    picture.crop((0, 0, picture.width, ink[3] + 24)).quantize(32).save(sys.argv[1], optimize=True)


if __name__ == "__main__":
    tell(photograph)
