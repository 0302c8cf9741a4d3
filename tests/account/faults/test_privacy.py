"""What reaches a log, at the most talkative level."""

import base64

import pytest

from tests.support.proxy import BODY_FETCH
from tests.support.servers import wait_for

BODY = "The safe opens with xylophonequartz."


def all_output(owner):
    """The log of a pass in a real process, and the commands that show what happened."""
    daemon = owner.start_daemon("--once")
    daemon.wait(60)
    return daemon.log() + owner.cli("status", exit_code=None).output + owner.cli("history").output


def assert_is_discreet(output, *passwords):
    for secret in ("xylophonequartz", *passwords):
        assert secret not in output
        assert ascii(secret)[1:-1] not in output
        assert repr(secret.encode())[2:-1] not in output


def test_a_debug_log_holds_no_secret_and_no_body(owner, letters):
    owner.configure(log_level="debug")
    owner.put(letters.ham(body=BODY))
    owner.put(letters.blocked(subject="Shown", body=BODY))
    output = all_output(owner)
    assert "Shown" in output
    assert_is_discreet(
        output, owner.password, base64.b64encode(f"\0{owner.user}\0{owner.password}".encode()).decode()
    )


@pytest.mark.parametrize("password", ["wrong-password-1", "wröng-pässwörd"])
def test_a_refused_password_is_not_shown(owner, password):
    owner.configure(log_level="debug", account={"password": password})
    output = all_output(owner)
    assert "password" in output
    assert_is_discreet(output, password)


def test_a_server_that_repeats_the_login_command(owner, proxy):
    owner.configure(log_level="debug")

    def repeat(command, _):
        return command.answer(f"BAD Cannot parse: {command.text} {owner.password}")

    proxy.on("LOGIN|AUTHENTICATE", repeat)
    assert_is_discreet(all_output(owner), owner.password)


@pytest.mark.parametrize(
    "garble",
    [
        lambda reply: reply.replace(b"}\r\n", b"}\r\n" + b" " * 60),
        lambda reply: reply.replace(b" FETCH (", b" FETCH (( ODD "),
    ],
    ids=["wrong length", "wrong syntax"],
)
def test_a_garbled_reply_spills_no_body(owner, proxy, letters, garble):
    owner.configure(log_level="debug")
    owner.put(letters.write(body=f"Dear owner,\n{'-' * 70}\n{BODY}"))
    proxy.on(BODY_FETCH, lambda command, forward: [garble(line) for line in forward(command)])
    assert_is_discreet(all_output(owner), owner.password)


def assert_is_plain_text(output):
    assert "harmless" in output
    assert output.replace("\n", "").isprintable()
    assert [line for line in output.splitlines() if line.lstrip().startswith("FORGED")] == []


def test_a_subject_cannot_forge_a_line_or_steer_the_terminal(owner, letters):
    text = "harmless\r\nFORGED \x1b[2J\x1b]0;title\x07\x9b31m\u202e\u2028FORGED %s %(name)s {0}"
    encoded = f"=?utf-8?B?{base64.b64encode(text.encode()).decode()}?="
    owner.configure(log_level="debug")
    spam = owner.put(letters.blocked(subject=encoded, sender=f"{encoded} <seller@blocked.example>"))
    assert_is_plain_text(owner.run_once("--dry-run").output)
    assert_is_plain_text(all_output(owner))
    assert owner.where(spam) == ["Junk"]


def test_neither_can_the_server(owner, proxy):
    proxy.refuse("LIST", "NO harmless \x1b[2J\rFORGED", times=None)
    daemon = owner.start_daemon()
    wait_for(lambda: "harmless" in owner.problem())
    assert_is_plain_text(owner.cli("status").output)
    assert daemon.stop() == 0
    assert_is_plain_text(daemon.log())
