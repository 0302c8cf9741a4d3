import os
import subprocess
import sys
import threading
import time

import pytest

from mailfilter.children import Child, ChildError


@pytest.fixture(params=[False, True], ids=["fresh", "forked"])
def child(request):
    with Child(may_fork=request.param) as started:
        yield started


def test_results_come_in_order_however_large(child):
    texts = [letter * 2_000_000 for letter in "abc"]
    for text in texts:
        child.begin(str.upper, text)
    assert [child.finish(60) for _ in texts] == [text.upper() for text in texts]


def test_an_error_quotes_nothing_and_the_child_goes_on(child):
    child.begin(int, "private words")
    child.begin(int, "7")
    with pytest.raises(ChildError, match="ValueError") as raised:
        child.finish()
    assert "private" not in str(raised.value)
    assert child.finish() == 7


def test_a_child_that_overruns_is_ended_and_reaped(child):
    child.begin(os.getpid)
    pid = child.finish()
    child.begin(time.sleep, 600)
    with pytest.raises(ChildError, match="too long"):
        child.finish(0.05)
    with pytest.raises(ProcessLookupError):
        os.kill(pid, 0)


def test_another_thread_can_kill_it(child):
    child.begin(time.sleep, 600)
    killer = threading.Timer(0.05, child.kill)
    killer.start()
    with pytest.raises(ChildError, match="killed"):
        child.finish(60)
    killer.join()


@pytest.mark.parametrize("may_fork", [False, True])
def test_busy_children_end_with_a_killed_parent(may_fork):
    script = f"""
import os, time
from mailfilter.children import Child
children = [Child(may_fork={may_fork}) for _ in range(2)]
for child in children:
    child.begin(time.sleep, 100)
os.kill(os.getpid(), 9)
"""
    # The output ends only when the children, who share it, are gone.
    ended = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (ended.returncode, ended.stderr) == (-9, b"")
