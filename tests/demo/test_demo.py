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
    _, day_one, first_day, corrections, second_day, rescue, ending = output.split("\n\n")
    assert re.search("Junk +Your Costco reward", day_one) and "The name says Costco" in day_one
    assert re.findall(r"(?m)^ +(INBOX|Junk) ", first_day) == ["INBOX", "Junk"] * 3
    assert re.findall("a miss|a false alarm", output) == ["a miss", "a false alarm"]
    assert "You correct 2 mistakes" in corrections
    assert re.findall(r"(?m)^ +(INBOX|Junk) ", second_day) == ["Junk", "INBOX", "INBOX", "Junk"]
    assert re.search("INBOX +Re: .*returned from Junk", rescue)
    assert ending.startswith("This week: caught 4, missed 1, returned 1 from Junk")


def test_an_interrupted_demo_tidies_up(demo):
    assert any("Lunch" in line for line in demo.stdout)
    demo.send_signal(signal.SIGINT)
    assert "Traceback" not in demo.stdout.read()
