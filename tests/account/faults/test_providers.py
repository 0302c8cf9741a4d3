"""Sorting and learning against our models of hosted providers."""

import pytest

from tests.support.owner import SEEN
from tests.support.providers import Gmail, Microsoft, Server, Yahoo
from tests.support.proxy import hang_up
from tests.support.servers import wait_for


def test_gmail_labels_give_one_lesson(at_provider, letters):
    owner = at_provider(Gmail(), settle_hours=0)
    owner.imap.create_folder("Work")
    good = letters.ham()
    for label in ("INBOX", "Work", "[Gmail]/Important", "[Gmail]/Starred"):
        owner.put(good, label, [SEEN])
    owner.run_once()
    assert (owner.lessons(), len(owner.where(good))) == ((0, 1), 5)

    owner.move(good, "INBOX", "[Gmail]/Spam")
    owner.run_once()
    assert (owner.lessons(), owner.corrections(), owner.where(good)) == ((1, 0), (1, 0), ["[Gmail]/Spam"])


def test_gmail_archiving_is_no_correction_even_out_of_spam(at_provider, letters):
    owner = at_provider(Gmail())
    archived = owner.put(letters.ham())
    skipped_the_inbox = owner.put(letters.blocked(), "[Gmail]/All Mail")
    rescued = owner.junk("[Gmail]/Spam")
    owner.delete(archived, "INBOX")
    owner.run_once()
    assert owner.corrections() == (0, 0)

    owner.move(rescued, "[Gmail]/Spam", "[Gmail]/All Mail")
    owner.run_once()
    assert owner.corrections() == (0, 0)
    assert set(owner.messages("[Gmail]/All Mail")) == {archived, skipped_the_inbox, rescued}


def test_gmails_connection_limit_is_no_wrong_password(at_provider):
    owner = at_provider(Gmail())
    owner.proxy.refuse("LOGIN|AUTHENTICATE", "NO [ALERT] Too many simultaneous connections. (Failure)")
    output = owner.run_once(exit_code=1).output
    assert "slow down" in output
    assert "password" not in output


def test_elsewhere_a_view_of_all_mail_is_not_read(at_provider, letters):
    provider = Server()
    provider.folders = provider.folders | {"All": "Everything"}
    owner = at_provider(provider)
    spam = owner.junk()
    owner.put(spam, "Everything")
    owner.delete(spam, "Junk")
    owner.run_once()
    assert (owner.corrections(), owner.proxy.sent(".*Everything")) == ((0, 0), [])


def test_gmail_spam_that_a_filter_labelled_is_no_lesson(at_provider, letters):
    owner = at_provider(Gmail())
    spam = owner.put(owner.put(letters.blocked()), "[Gmail]/Important")
    owner.run_once()
    owner.run_once()
    assert (owner.where(spam), owner.lessons()) == (["[Gmail]/Spam"], (0, 0))


def test_microsoft_ends_the_session_when_the_token_expires(at_provider, letters):
    owner = at_provider(Microsoft())

    def expire(command, _):
        command.link.client.send(Microsoft.TOKEN_EXPIRED)
        hang_up()

    owner.proxy.on("IDLE", expire)
    owner.proxy.on("UID MOVE", expire)
    daemon = owner.start_daemon()
    wait_for(owner.proxy.is_idling)
    owner.wait_until_in(owner.put(letters.blocked()), "Junk Email")
    assert (daemon.stop(), owner.corrections()) == (0, (0, 0))


@pytest.mark.parametrize("command", ["LOGIN|AUTHENTICATE", "UID FETCH .*BODY", "UID MOVE"])
def test_microsofts_suggested_backoff_is_kept(at_provider, letters, command):
    owner = at_provider(Microsoft(), poll_seconds=0.1)
    spam = owner.put(letters.blocked())
    owner.proxy.commands.clear()
    owner.proxy.refuse(command, Microsoft.THROTTLED.format(2500))
    owner.start_daemon()
    owner.wait_until_in(spam, "Junk Email")
    commands = [sent for sent in owner.proxy.commands if not sent.matches("LOGOUT")]
    refused = next(at for at, sent in enumerate(commands) if sent.matches(command))
    assert commands[refused + 1].time - commands[refused].time >= 2.5
    assert owner.status()["unreadable"] == 0


@pytest.mark.parametrize("command", ["LOGIN|AUTHENTICATE", "LIST"])
def test_microsofts_not_connected_is_no_wrong_password(at_provider, letters, command):
    owner = at_provider(Microsoft())
    owner.proxy.refuse(command, Microsoft.NOT_CONNECTED)
    spam = owner.put(letters.blocked())
    owner.start_daemon()
    owner.wait_until_in(spam, "Junk Email")


def test_yahoo_shows_old_mail_again_as_new_mail_leaves(proxied, bare_dovecot, letters):
    yahoo = Yahoo()
    yahoo.window = 4
    owner = proxied(yahoo, server=bare_dovecot)
    yahoo.furnish(owner)
    hidden = [owner.put(letters.blocked(age_days=age), age_days=age) for age in (300, 200, 5)]
    shown = [owner.put(letters.ham()) for _ in range(4)]
    owner.run_once()
    for raw in shown[1:]:
        owner.move(raw, "INBOX", "Trash")
    owner.run_once()
    assert (owner.messages("INBOX"), owner.corrections()) == ([*hidden, shown[0]], (0, 0))

    owner.junk("Bulk")
    owner.move(shown[0], "INBOX", "Bulk")
    owner.run_once()
    assert (owner.messages("INBOX"), owner.corrections()) == (hidden, (1, 0))


def test_yahoo_answers_for_a_thousand_messages_at_a_time(at_provider, letters):
    owner = at_provider(Yahoo())
    spam = owner.put(letters.blocked())
    owner.server.deliver_many(owner.user, (letters.write() for _ in range(1100)))
    owner.run_once()
    assert owner.messages("Bulk") == [spam]
