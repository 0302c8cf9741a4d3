"""`mailfilter setup`: from an address and a password to a config and a running service."""

import os
import shlex
from functools import partial
from pathlib import Path
from typing import Any

import click

from mailfilter.app.background.control import install_service, signal_daemon, start_detached
from mailfilter.app.background.managers import user_manager
from mailfilter.app.setup.adding import ConfigFile, Draft, MistypedServerError
from mailfilter.app.setup.check import describe_folders
from mailfilter.app.setup.mailbox import Mailbox
from mailfilter.app.setup.providers import PROVIDERS
from mailfilter.cli.options import FILE, config_option
from mailfilter.cli.reports.backtest import run_backtest, show_backtest
from mailfilter.cli.setup import questions
from mailfilter.cli.setup.consent import consent_by, flow_option
from mailfilter.cli.setup.folders import FolderQuestions, ask_language, languages_in_words
from mailfilter.cli.setup.questions import SetupOptions
from mailfilter.cli.sweep import sweep
from mailfilter.cli.terminal import confirm, on_terminal, say
from mailfilter.config import Settings, load_settings
from mailfilter.config.load import config_path_of
from mailfilter.errors import CredentialError, MailfilterError
from mailfilter.files import default_config_path
from mailfilter.imap.errors import CertificateError, LoginRefusedError, UnreachableError
from mailfilter.language import Language, find_language
from mailfilter.text import printable

LOGIN_ATTEMPTS = 3  # few enough that a provider does not lock the account


def _known_language(_context: click.Context, _option: click.Parameter, typed: str | None) -> Language | None:
    if typed is None:
        return None
    if language := find_language(typed):
        return language
    raise click.BadParameter(f"there are no notes in this language. Give one of: {languages_in_words()}.")


@click.command()
@click.option("--address", "--email", "address", metavar="ADDRESS", help="Your email address.")
@click.option(
    "--provider",
    type=click.Choice(list(PROVIDERS), case_sensitive=False),
    metavar="NAME",
    help=f"Who hosts your own domain: {', '.join(PROVIDERS)}.",
)
@click.option("--host", metavar="HOST", help="The IMAP server, if the provider is another.")
@click.option("--port", type=click.IntRange(1, 65535), metavar="PORT", help="Default: 993.")
@click.option(
    "--security",
    type=click.Choice(["tls", "starttls", "none"], case_sensitive=False),
    help="Default: starttls on ports 143 and 1143, else tls.",
)
@click.option("--ca-file", type=FILE, help="A certificate to trust, for a private server or Bridge.")
@click.option("--user", metavar="NAME", help="The login name, if it is not the address.")
@click.option("--password-file", type=FILE, help="Read the password from this file.")
@click.option("--password-command", metavar="COMMAND", help="A command that prints the password.")
@click.option("--password-env", metavar="VARIABLE", help="Read the password from this variable.")
@click.option("--password", hidden=True)
@click.option("--keyring", is_flag=True, help="Keep the password in the system keyring, not in a file.")
@click.option("--client-id", metavar="ID", help="Use OAuth, with this client id from Google or Microsoft.")
@click.option("--client-secret-file", type=FILE, help="A file that holds Google's client secret.")
@click.option("--tenant", metavar="ID", help="The Microsoft tenant. Default: chosen from the address.")
@flow_option
@click.option("--junk", metavar="FOLDER", help="The folder for spam, if it is not found by itself.")
@click.option("--add/--replace", default=None, help="If there is a config: add to it, or back it up.")
@click.option("--household/--no-household", default=None, help="Spam junked in one account counts in all.")
@click.option("--looked-after-by", metavar="NAME", help="That account sees this one's senders and subjects.")
@click.option(
    "--looks-after", metavar="NAME", multiple=True, help="This account sees that one's. Repeatable."
)
@click.option("--alert-command", metavar="COMMAND", help="Run this when sorting stops or works again.")
@click.option(
    "--language", metavar="CODE", callback=_known_language, help="For notes and new folders, such as de."
)
@click.option("--sanebox/--no-sanebox", default=None, help="Carry on from SaneBox's folders.")
@click.option("--filing", metavar="FOLDER", multiple=True, help="A filing folder, or 'Filed/*'. Repeatable.")
@click.option("--later/--no-later", default=None, help="Move newsletters and promotions to a Later folder.")
@click.option("--folders/--no-folders", default=None, help="Add an Unsure, a Block and an Allow folder.")
@click.option("--backtest/--no-backtest", default=True, help="Try the filter on your existing mail.")
@click.option("--sweep/--no-sweep", default=None, help="Move unread spam to Junk, and old mailings to Later.")
@click.option("--service/--no-service", default=None, help="Start filtering in the background.")
@click.option("--yes", "-y", is_flag=True, help="Short for --add --service.")
@config_option
def setup(yes: bool, password: str | None, **options: Any) -> None:
    """Connect a mailbox, write the config and start the service.

    It asks for whatever the options leave open. Run it again to add an account.

    \b
    Examples:
      mailfilter setup
      mailfilter setup --address me@example.org --provider fastmail
      mailfilter setup --address me@example.org --host imap.example.org \\
          --password-file ~/mail.password --yes
    """
    if password is not None:
        raise click.UsageError(
            "A password is never taken as an argument, which others on this machine can see. "
            "Let setup ask, or use --password-file, --password-command or --password-env."
        )
    flags = SetupOptions(yes=yes, **options)
    if yes and flags.add is None:
        flags.add = True
    if yes and flags.service is None:
        flags.service = True
    path = config_path_of(flags.config_path)
    config = _open_config(path, flags)
    try:
        draft, mailbox = _find_working_login(config, flags)
        _choose_language_and_folders(config, draft, mailbox, flags)
    except MailfilterError as error:
        raise MailfilterError(questions.without_keys(error)) from None
    questions.ask_household(config, flags)
    questions.ask_alert(config, flags)
    questions.ask_carers(config, draft, flags)
    say(*config.save(draft))
    settings = load_settings(path)
    _look_at_old_mail(settings, flags)
    click.echo()
    _offer_service(settings, flags)


def _open_config(path: Path, flags: SetupOptions) -> ConfigFile:
    """The config to add to, or a new one."""
    question = printable(f"There is a config at {path}. Add an account to it?")
    if path.exists() and flags.add is None and not confirm(question, "--add"):
        raise MailfilterError("Nothing was changed. Use --add, or --replace to back it up and start afresh.")
    return ConfigFile(path, add=path.exists() and flags.add is not False)


def _find_working_login(config: ConfigFile, flags: SetupOptions) -> tuple[Draft, Mailbox]:
    """Ask and try until the server lets us in. Without a terminal, the first failure ends it."""
    address = questions.ask_address(flags)
    draft = questions.ask_server(address, flags, config.others)
    questions.choose_login(draft, flags)
    consent = consent_by(flags.flow, may_ask=flags.may_offer)
    logins_left = LOGIN_ATTEMPTS
    while True:
        try:
            mailbox = config.log_in(draft, consent, questions.ask_password)
            say(f"Logged in. Folders: {describe_folders(mailbox.folder_map)}")
            return draft, mailbox
        except CredentialError as error:
            if not flags.tenant and draft.turn_personal(error):
                say("Microsoft takes this for no work or school sign-in. Trying it as a personal account.")
                continue
            # There is no account yet for `login` to sign in.
            advice = str(error).replace("run mailfilter login", "run mailfilter setup")
            raise MailfilterError(f"{advice}\nNothing was saved.") from None
        except (MistypedServerError, UnreachableError, CertificateError, LoginRefusedError) as error:
            if isinstance(error, LoginRefusedError):
                logins_left = logins_left - 1 if draft.password else 0  # only a typed one can be typed again
            if not logins_left or not on_terminal():
                raise MailfilterError(f"{error}\nNothing was saved.") from None
            say(questions.without_keys(error))
            _ask_what_failed_again(draft, error)


def _ask_what_failed_again(draft: Draft, error: MailfilterError) -> None:
    if isinstance(error, LoginRefusedError):
        questions.ask_login_again(draft)
        return
    if isinstance(error, CertificateError) and questions.ask_certificate(draft, or_skip=True):
        return
    questions.ask_server_again(draft)


def _choose_language_and_folders(
    config: ConfigFile, draft: Draft, mailbox: Mailbox, flags: SetupOptions
) -> None:
    language = ask_language(config, flags)
    draft.keys["language"] = language.code
    folders = FolderQuestions(mailbox, language, flags, is_empty=partial(config.is_empty, draft)).ask()
    if folders:
        draft.keys["folders"] = draft.keys.get("folders", {}) | folders
        config.check_folders(draft, mailbox)


def _look_at_old_mail(settings: Settings, flags: SetupOptions) -> None:
    """Run the backtest and the sweeps for the new account. A failure skips them, and setup goes on."""
    account = settings.accounts[-1]
    will_sweep = flags.sweep or (flags.sweep is None and flags.may_offer and flags.backtest)
    options = {"yes": flags.sweep, "account": account.name, "config_path": settings.path}
    run_sweep = partial(click.get_current_context().invoke, sweep, **options)
    try:
        if flags.backtest:
            click.echo("\nTrying the filter on your existing mail. This moves nothing; Ctrl-C skips it.")
            show_backtest(run_backtest(settings, account, with_unread=not will_sweep))
        if will_sweep:
            click.echo("\nLooking for spam among your unread mail. Ctrl-C skips it.")
            run_sweep()
        if will_sweep and account.folders.later:
            click.echo("\nLooking for old mailings in your inbox. Ctrl-C skips it.")
            run_sweep(later=True)
    except (MailfilterError, KeyboardInterrupt, click.Abort) as error:
        say(f"Skipped. {questions.without_keys(error)}")


def _offer_service(settings: Settings, flags: SetupOptions) -> None:
    suffix = "" if settings.path == default_config_path() else f" --config {shlex.quote(str(settings.path))}"
    has_manager = user_manager().is_reachable()
    question = "Install and start the service?" if has_manager else "Start filtering in the background?"
    if "MAILFILTER_CONTAINER" in os.environ:  # this one ends with setup, and cannot signal another
        click.echo("To begin filtering, start the container. If it is running, restart it.")
    elif signal_daemon(settings.state_dir):
        click.echo("mailfilter is already running, and was told to read the config again.")
    elif not _agrees_to_start(flags, question):
        start = "service install" if has_manager else "run --detach"
        say(f"Nothing is filtered yet. To start: mailfilter {start}{suffix}")
        return
    elif has_manager:
        say(*install_service(settings, start=True))
    else:
        status = start_detached(settings)
        if status:
            raise click.exceptions.Exit(status)
        say(f"With no service manager here, start it after each boot: mailfilter run --detach{suffix}")
    click.echo("To correct it, move mail into or out of Junk in any mail client.")
    whose = "the carer's" if settings.accounts[-1].looked_after_by else "your"
    click.echo(f"Once a week, a note in {whose} inbox says what it did.")
    say(f"To see it work now: mailfilter status{suffix}")


def _agrees_to_start(flags: SetupOptions, question: str) -> bool:
    if flags.service is None:
        return confirm(question, "--service")
    return bool(flags.service)
