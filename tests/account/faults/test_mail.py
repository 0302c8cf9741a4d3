"""No message stops the ones behind it."""

import re

import pytest

from tests.support.letters import Letters
from tests.support.proxy import BODY_FETCH, hang_up

MIB = 1 << 20


def with_body(body, content_type="text/plain", encoding="8bit"):
    headers = {"Content-Type": content_type, "Content-Transfer-Encoding": encoding}
    return Letters(seed=7).write(body="", headers=headers) + body


def nested_parts(depth):
    part = b"--b%d\r\nContent-Type: multipart/mixed; boundary=b%d\r\n\r\n"
    return with_body(
        b"".join(part % (level, level + 1) for level in range(depth)), "multipart/mixed; boundary=b0"
    )


AWKWARD = {
    "8-bit headers": lambda: (
        b"From: J\xf6rg <j\xf6rg@\xff.example>\r\nSubject: \xe4\xf6\xfc \x80\r\n\r\nhi\r\n"
    ),
    "unknown charsets": lambda: (
        b"Subject: =?x-what?B?////?=\r\n" + with_body(b"\xff\xfe", "text/plain; charset=x-what")
    ),
    "broken MIME": lambda: with_body(
        b"--a\r\nContent-Type: ;;;name*\r\n--", "multipart/mixed; boundary=", "base64"
    ),
    "no body": lambda: b"Subject: nothing follows\r\n",
    "no headers": lambda: b"\r\nonly a body\r\n",
    "empty": lambda: b"",
    "IMAP in the text": lambda: with_body(b")\r\n* 1 EXPUNGE\r\n* BYE\r\n\x00 {99}\r\n"),
    "1,500 nested parts": lambda: nested_parts(1500),
    "60,000 nested tags": lambda: with_body(b"<div>" * 60_000, "text/html"),
    "5 MB of headers": lambda: b"X-Padding: %s\r\n" % (b"x" * 500) * 10_000 + with_body(b"hi"),
    "50 MB": lambda: with_body((b"A" * 76 + b"\r\n") * (50 * MIB // 78), "image/png", "base64"),
}


@pytest.mark.parametrize("make", AWKWARD.values(), ids=AWKWARD)
def test_awkward_mail_stays_and_the_spam_behind_it_moves(owner, proxy, letters, make):
    owner.server.deliver_many(owner.user, [make()])
    owner.imap.select_folder("INBOX")
    spam = owner.put(letters.blocked())
    owner.run_once()
    assert (owner.imap.search("ALL UNSEEN UNDELETED UID 1"), owner.messages("Junk")) == ([1], [spam])
    assert owner.status()["healthy"]
    assert sum(len(line) for command in proxy.commands for line in command.reply) < MIB

    owner.imap.select_folder("INBOX")
    owner.imap.move([1], "Junk")
    owner.run_once()
    assert owner.corrections() == (1, 0) or owner.status()["unreadable"] == 1


def names_uid(command, uid):
    for part in command.text.split()[2].replace("*", "4294967295").split(","):
        ends = [int(end) for end in part.split(":")]
        if min(ends) <= uid <= max(ends):
            return True
    return False


def fail(command, _):
    return command.answer("NO [SERVERBUG] UID FETCH Server error - Please try again later")


def leave_out(command, forward):
    return [line for line in forward(command) if not re.match(rb"\* \d+ FETCH \(UID 2 ", line)]


def give_nil(command, forward):
    *lines, done = leave_out(command, forward)
    section = "HEADER" if "HEADER" in command.text else ""
    return [*lines, f"* 2 FETCH (UID 2 BODY[{section}]<0> NIL)\r\n".encode(), done]


@pytest.mark.parametrize("fetch", ["UID FETCH .*BODY", BODY_FETCH], ids=["any part", "its body"])
@pytest.mark.parametrize("failure", [fail, leave_out, give_nil, hang_up])
def test_a_message_that_the_server_will_not_hand_over(owner, proxy, letters, failure, fetch):
    ahead, withheld, behind = (
        owner.put(raw) for raw in (letters.blocked(), letters.ham(), letters.blocked())
    )

    def withhold(command, forward):
        return failure(command, forward) if names_uid(command, 2) else forward(command)

    proxy.on(fetch, withhold, folder="INBOX", times=None)
    for _ in range(6 if failure is hang_up else 1):
        owner.run_once(exit_code=None)
    assert (owner.messages("INBOX"), sorted(owner.messages("Junk"))) == ([withheld], sorted([ahead, behind]))

    for _ in range(6):
        owner.run_once(exit_code=None)
    proxy.commands.clear()
    owner.junk()
    assert [
        sent
        for sent in proxy.commands
        if sent.matches(fetch) and sent.folder == "INBOX" and names_uid(sent, 2)
    ] == []
    assert owner.status()["unreadable"] == 1


def test_a_fetch_that_fails_once_is_tried_again(owner, proxy, letters):
    spam = owner.put(letters.blocked())
    proxy.on(BODY_FETCH, fail)
    owner.run_once(exit_code=None)
    owner.run_once()
    assert (owner.where(spam), owner.status()["unreadable"]) == (["Junk"], 0)


def test_a_large_delivery_is_asked_for_in_short_commands(owner, proxy, letters):
    owner.server.deliver_many(owner.user, (letters.write() for _ in range(4000)))
    owner.imap.select_folder("INBOX")
    for start in (1, 2001):  # with gaps, the UIDs make no ranges
        owner.imap.delete_messages(range(start, start + 2000, 2), silent=True)
    owner.imap.expunge()
    spam = owner.put(letters.blocked())
    owner.run_once()
    assert owner.messages("Junk") == [spam]
    assert max(map(len, proxy.sent())) < 8192  # the length that RFC 7162 asks clients to keep under
