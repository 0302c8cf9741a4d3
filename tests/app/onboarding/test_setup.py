"""`setup` on Dovecot. Presets are tested only up to the point where they would connect."""

import os
import pty
import re
import select
import subprocess

import pytest

from mailfilter.app.setup.providers import by_address
from mailfilter.cli.setup.questions import SetupOptions, ask_server
from mailfilter.cli.setup.wizard import setup
from mailfilter.config import Folders, load_settings
from mailfilter.credentials import oauth
from mailfilter.credentials.secret import obtain
from tests.credentials.authority import CLIENT_ID, USER_CODE
from tests.support.letters import BLOCKED
from tests.support.owner import MAILFILTER
from tests.support.servers import HOST

QUIET = ["--no-backtest", "--no-service"]
NO_FLAGS = dict.fromkeys(option.name for option in setup.params)


@pytest.fixture
def config(home):
    return home / ".config/mailfilter/config.yaml"


def flags_of(owner):
    server = owner.server
    return ["--address", owner.user, "--host", HOST, "--port", server.port, "--ca-file", server.ca_file]


@pytest.fixture
def set_up(cli):
    def run(owner, *flags, password=None, exit_code=0):
        typed = f"{password or owner.password}\n"
        return cli("setup", *flags_of(owner), *QUIET, *flags, input=typed, exit_code=exit_code)

    return run


def users(config):
    return [account.user for account in load_settings(config).accounts]


@pytest.mark.parametrize(
    ("address", "flags", "expected"),
    [
        ("Me@GMail.com", {}, {"host": "imap.gmail.com"}),
        ("me@hotmail.co.uk", {}, {"host": "outlook.office365.com"}),
        ("me@firm.onmicrosoft.com", {}, {"host": "outlook.office365.com"}),
        ("me@icloud.com", {}, {"host": "imap.mail.me.com", "user": "me"}),
        ("me@yahoo.fr", {}, {"host": "imap.mail.yahoo.com"}),
        ("me@gmx.de", {}, {"host": "imap.gmx.net"}),
        ("me@gmx.fr", {}, {"host": "imap.gmx.com"}),
        ("me@pm.me", {}, {"host": "127.0.0.1", "port": 1143, "security": "starttls"}),
        ("me@own.example", {"provider": "fastmail"}, {"host": "imap.fastmail.com"}),
        (
            "me@gmail.com",
            {"host": "own.example:143"},
            {"host": "own.example", "port": 143, "security": "starttls"},
        ),
        ("me@own.example", {"host": "imaps://own.example/"}, {"host": "own.example"}),
    ],
)
def test_the_server_for_an_address(capsys, address, flags, expected):
    assert ask_server(address, SetupOptions(**NO_FLAGS | flags)).keys == {"user": address} | expected
    assert expected["host"] in capsys.readouterr().out


@pytest.mark.parametrize("address", ["me@gmail.com.example", "me@notgmail.com", "me@live.example", "me"])
def test_a_look_alike_gets_no_preset(address):
    assert by_address(address) is None


def test_a_typed_password_is_kept_privately_and_unchanged(new_owner, dovecot, set_up, config, cli):
    owner = new_owner(dovecot, password=" 007 #ü'\"")
    output = set_up(owner)
    assert output.index(f"Server: {HOST}") < output.index("Password for") < output.index("junk: Junk")
    assert "007 #" not in output + config.read_text()
    assert obtain(load_settings(config).accounts[0], config).secret == owner.password
    assert [path for path in (config.parent, *config.parent.iterdir()) if path.stat().st_mode & 0o077] == []
    cli("check")


@pytest.mark.parametrize(
    "source",
    [
        ["--password-file", "pw"],
        ["--password-env", "PW"],
        ["--password-command", "printenv PW"],
        ["--keyring"],
    ],
)
def test_each_source_of_the_password(owner, set_up, config, cli, monkeypatch, stored_passwords, source):
    (owner.folder / "pw").write_text(owner.password)
    monkeypatch.setenv("PW", owner.password)
    monkeypatch.chdir(owner.folder)
    set_up(owner, *source)
    assert list(config.parent.iterdir()) == [config]
    monkeypatch.chdir("/")
    cli("check")


def test_a_password_is_no_argument(cli):
    output = cli("setup", "--password", "hunter2", exit_code=2)
    assert "--password-file" in output and "hunter2" not in output


def test_a_script_is_told_which_flag_it_left_out(cli):
    assert "Use --host or --provider" in cli("setup", "--address", "me@own.example", exit_code=1)


def test_a_refused_login_saves_nothing(owner, set_up, home):
    assert "Nothing was saved" in set_up(owner, password="wrong", exit_code=1)
    assert not home.exists()


def test_a_config_is_added_to_or_backed_up_but_never_lost(owner, new_owner, dovecot, set_up, config):
    set_up(owner)
    first, second = config.read_text(), new_owner(dovecot)
    assert "Nothing was changed" in set_up(second, exit_code=1)
    assert "already has" in set_up(owner, "--add", exit_code=1)
    assert config.read_text() == first

    set_up(second, "--add")
    both = config.read_text()
    assert both.startswith(first) and users(config) == [owner.user, second.user]

    set_up(second, "--replace")
    set_up(owner, "--replace")
    assert users(config) == [owner.user]
    assert config.with_name("config.yaml.old").read_text() == both


def test_the_digest_is_on_for_a_new_account_and_an_old_one_keeps_its_setting(owner, new_owner, set_up):
    set_up(new_owner(owner.server), "--add", "--config", owner.config)
    assert [account.digest for account in load_settings(owner.config).accounts] == ["off", "weekly"]


def test_a_script_gets_folders_and_a_sweep_only_by_asking(owner, new_owner, set_up, cli, config, letters):
    typed = f"{owner.password}\nno\nyes\nyes\n"
    assert "Nothing is filtered yet" in cli("setup", *flags_of(owner), input=typed)
    assert load_settings(config).accounts[0].folders == Folders()

    second = new_owner(owner.server)
    second.imap.create_folder("block")
    spam = second.put(letters.blocked(), age_days=50)
    config.write_text(f"block: [{BLOCKED}]\n{config.read_text()}")
    set_up(second, "--add", "--folders", "--sweep", "--junk", "Junk")
    wanted = Folders(junk="Junk", unsure="Unsure", block="mailfilter block", allow="Allow")
    assert (load_settings(config).accounts[1].folders, second.where(spam)) == (wanted, ["Junk"])


def test_with_later_the_sweep_takes_old_mailings_and_leaves_letters(owner, set_up, config, letters):
    text = "Read this week's stories and discover our new offers. Unsubscribe from this newsletter."
    bulk = {"List-Unsubscribe": "<https://shop.example/u>"}
    mailing = letters.write("Shop <news@shop.example>", "This week", text, is_signed=True, headers=bulk)
    mail = [owner.put(raw, age_days=50) for raw in (mailing, letters.write(body="Are you free on Friday?"))]
    set_up(owner, "--later", "--sweep")
    assert load_settings(config).accounts[0].folders == Folders(later="Later")
    assert list(map(owner.where, mail)) == [["Later"], ["INBOX"]]


@pytest.mark.parametrize(
    "mistake",
    [
        ["--host", "my server"],
        ["--security", "starttls", "--host", "a/b"],
        ["--ca-file", "missing.pem"],
        ["--junk", "INBOX"],
        ["--junk", "Sent"],
        ["--password-env", "not a name"],
        ["--password-env", "UNSET_VARIABLE"],
        ["--password-file", "missing"],
        ["--password-command", "false"],
    ],
    ids=" ".join,
)
def test_an_error_names_no_config_key(owner, set_up, mistake):
    error = set_up(owner, *mistake, exit_code=1).partition("Error: ")[2]
    assert error and not re.search(r"`|folders\.|ca_file|password_[a-z]+\b|, line \d", error)


def test_bridge_is_asked_for_its_certificate(owner, cli, config):
    flags = ["--address", owner.user, "--provider", "proton", "--port", owner.server.starttls_port]
    assert "Export TLS" in cli("setup", *flags, *QUIET, input=f"{owner.server.ca_file}\n{owner.password}\n")
    assert load_settings(config).accounts[0].security == "starttls"


def test_microsoft_asks_for_a_client_id_and_signs_in(oauth_owner, cli, monkeypatch):
    urls = {key: url for key, url in oauth_owner.authority.keys("device").items() if key.endswith("_url")}
    monkeypatch.setitem(oauth.PRESETS, "microsoft", urls | {"scope": "mail"})
    output = cli("setup", *flags_of(oauth_owner), "--provider", "microsoft", *QUIET, input=f"{CLIENT_ID}\n")
    assert USER_CODE in output and "Password" not in output
    assert "with OAuth" in cli("check")


def test_the_backtest_changes_no_mail_and_the_service_is_installed(owner, cli, systemctl):
    systemctl.fail("is-active")
    owner.file_history(ham=20, spam=10)
    before = owner.snapshot()
    output = cli("setup", *flags_of(owner), "--yes", input=f"{owner.password}\n")
    assert "Trying the filter" in output and "Skipped" not in output
    assert owner.snapshot() == before
    assert "--user restart mailfilter.service" in systemctl.calls()


def test_on_a_terminal_run_offers_setup_which_bears_mistakes_and_starts_the_daemon(owner, cli, letters):
    dialogue = [
        ("Set one up", ""),
        ("Email address", owner.user),
        ("That has no @", ""),
        ("IMAP server", "my server"),
        ("IMAP server", f"{HOST}:{owner.server.starttls_port}"),
        ("Security", "tls"),
        ("Password for", "wrong"),
        ("IMAP server", ""),
        ("Security", "starttls"),
        ("certificate to trust", "typo.pem"),
        ("certificate to trust", owner.server.ca_file),
        ("Password again", ""),
        ("Login name", ""),
        ("Password for", "wrong again"),
        ("Password again", owner.password),
        ("Which language", ""),
        ("called Later?", ""),
        ("Add them?", ""),
        ("under Filed", ""),
        ("in the background?", ""),
    ]
    ours, theirs = pty.openpty()
    setup = subprocess.Popen(
        [*MAILFILTER, "run"], stdin=theirs, stdout=theirs, stderr=theirs, start_new_session=True
    )
    os.close(theirs)
    screen = ""
    try:
        for question, answer in dialogue:
            start = len(screen)
            while question not in screen[start:] or not screen.endswith(": "):
                assert select.select([ours], [], [], 60)[0], f"it never asked: {question}"
                screen += os.read(ours, 4096).decode()
            os.write(ours, f"{answer}\n".encode())
        assert setup.wait(60) == 0
        assert owner.password not in screen
        assert "Stopped" in cli("stop")
    finally:
        print(screen)
        setup.kill()
        os.close(ours)
        subprocess.run([*MAILFILTER, "stop"], capture_output=True)
