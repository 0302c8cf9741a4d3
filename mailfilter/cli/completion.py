"""`mailfilter completion`: print a shell's completion script."""

import click
from click.shell_completion import get_completion_class


@click.command("completion")
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"], case_sensitive=False))
@click.pass_context
def command(context: click.Context, shell: str) -> None:
    """Print the script that completes commands and options in a shell.

    \b
    Examples:
      mailfilter completion bash >> ~/.bashrc
      mailfilter completion zsh >> ~/.zshrc    (below compinit)
      mailfilter completion fish > ~/.config/fish/completions/mailfilter.fish
    """
    completion = get_completion_class(shell)
    assert completion
    click.echo(completion(context.find_root().command, {}, "mailfilter", "_MAILFILTER_COMPLETE").source())
