"""The demo tells its whole story, and leaves no file and no process behind."""

import os
import re
import signal
import subprocess

import pytest

from tests.support.owner import MAILFILTER


@pytest.fixture
def demo(tmp_path):
    places = dict.fromkeys(["HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_STATE_HOME"], str(tmp_path))
    with subprocess.Popen(
        [*MAILFILTER, "demo"],
        cwd=tmp_path,
        env=os.environ | places,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
    ) as process:
        yield process
    assert list(tmp_path.iterdir()) == []
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)


def test_the_story(demo):
    output = demo.stdout.read()
    assert demo.wait() == 0, output
    _, first_day, _, second_day, rescue, care, ending = output.split("\n\n")
    assert re.findall(r"(?m)^ +(INBOX|Later|Junk) .* (\w+)$", first_day) == [
        ("INBOX", "letter"),
        ("INBOX", "notice"),
        *[("Later", "mailing")] * 2,
        ("INBOX", "letter"),
        ("Junk", "spam"),
    ]
    assert "The name says Costco" in first_day
    assert re.findall(r"(?m)^ +(INBOX|Later|Junk) ", second_day) == ["Later", "INBOX", "Junk"]
    assert re.search("INBOX +Re: .*returned from Junk", rescue)
    assert re.search("(?s)Her note: .*Vorsicht.*Your note: .*really from.*Junk +Meine neue Nummer", care)
    assert ending.startswith("This week: caught 2, missed 1, returned 1 from Junk")


def test_an_interrupted_demo_tidies_up(demo):
    assert any("Lunch" in line for line in demo.stdout)
    demo.send_signal(signal.SIGINT)
    assert "Traceback" not in demo.stdout.read()
