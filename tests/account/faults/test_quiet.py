"""What a mailbox costs in commands when nothing happens, or little."""

import pytest

from tests.support.owner import SEEN
from tests.support.providers import Gmail, Server, Yahoo, rewritten
from tests.support.servers import wait_for

LABELS = [f"Project {number}" for number in range(14)]


class Inconsistent(Server):
    """Its STATUS differs from what opening the folder shows."""

    def __init__(self, pattern, replacement):
        super().__init__()
        self.change = pattern, replacement

    def serve(self, command, forward):
        return (
            rewritten(forward(command), *self.change) if command.matches("LIST|STATUS") else forward(command)
        )


@pytest.fixture
def with_labels(at_provider, letters):
    def make(provider, **settings):
        owner = at_provider(provider, **settings)
        for name in LABELS:
            owner.imap.create_folder(name)
            owner.put(letters.ham(age_days=30), name, [SEEN], 30)
        owner.run_once()
        return owner

    return make


@pytest.mark.parametrize(
    "provider",
    [Yahoo(), Inconsistent(rb" ?HIGHESTMODSEQ \d+", b""), Inconsistent(rb"(?<=MESSAGES )\d+", b"20000")],
    ids=["yahoo", "no-modseq-in-status", "another-count-in-status"],
)
def test_a_quiet_poll_costs_six_commands(with_labels, provider):
    owner = with_labels(provider, poll_seconds=0.2)
    owner.proxy.commands.clear()
    owner.start_daemon()
    wait_for(lambda: len(owner.proxy.sent("IDLE")) >= 4)
    sent = owner.proxy.sent()
    idles = [at for at, command in enumerate(sent) if command == "IDLE"]
    assert min(idles[2] - idles[1], idles[3] - idles[2]) <= 6, sent[idles[1] :]


@pytest.mark.parametrize("adding", [[], ["LIST-STATUS"]])
def test_a_modseq_for_the_whole_account_reopens_no_label(with_labels, letters, adding):
    owner = with_labels(Gmail(adding=adding))
    owner.start_daemon()
    wait_for(owner.proxy.is_idling)
    owner.proxy.commands.clear()
    owner.put(owner.put(letters.ham(), "[Gmail]/All Mail"))
    wait_for(lambda: owner.proxy.sent("UID FETCH .*BODY") and owner.proxy.is_idling())
    opened = [command.opened for command in owner.proxy.commands if command.opened]
    assert set(opened) == {"INBOX", "[Gmail]/Spam", "[Gmail]/All Mail"}
    assert len(opened) <= 5, opened


def test_with_such_a_modseq_flags_are_still_noticed(with_labels, letters):
    owner = with_labels(Gmail(adding=["LIST-STATUS"]), settle_hours=0)
    filed, missed = owner.put(letters.ham(), LABELS[0]), owner.put(letters.ham())
    owner.run_once()
    _, good_lessons = owner.lessons()
    owner.flag(filed, SEEN, folder=LABELS[0])
    owner.flag(missed, "$Junk", SEEN)
    owner.proxy.commands.clear()
    owner.run_once()
    assert (owner.lessons(), owner.corrections()) == ((1, good_lessons + 1), (1, 0))
    assert {command.opened for command in owner.proxy.commands} & set(LABELS) == {LABELS[0]}
