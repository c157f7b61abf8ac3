"""The `tiapp` command. Each subcommand is a module that loads what it needs only when it runs."""

import errno
import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import typer

from tiapp.cli import (
    compile,
    fit,
    importing,
    listing,
    plan,
    plot,
    reproduce,
    run,
    scoreboard,
    serve,
    window,
)
from tiapp.errors import UserError, suggest
from tiapp.version import VERSION

COMMANDS: dict[str, Callable[..., None]] = {
    "open": window.command,
    "run": run.command,
    "reproduce": reproduce.command,
    "import": importing.command,
    "fit": fit.command,
    "plan": plan.command,
    "plot": plot.command,
    "scoreboard": scoreboard.command,
    "serve": serve.command,
    "list": listing.command,
    "compile": compile.command,
}


def main(arguments: Sequence[str] | None = None) -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe on Windows has no δ
            stream.reconfigure(errors="backslashreplace")
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words == ["--version"]:
        print(f"tiapp {VERSION}")
        return
    app = typer.Typer(
        help="A laboratory for transitive inference. `tiapp` alone, or `tiapp DESIGN`, opens it.",
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, command in COMMANDS.items():
        app.command(name, short_help=command.__doc__)(command)  # or it is cut short
    try:
        with _ending_quietly_if_unread():
            app(_with_command(words), prog_name="tiapp")
    except UserError as error:
        print(f"tiapp: {error.for_command()}", file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        sys.exit("tiapp: out of memory. Try --jobs 1, a lower --record or a smaller design.")


@contextmanager
def _ending_quietly_if_unread() -> Iterator[None]:
    """A pipe's reader may stop early, as in `tiapp list | head`."""
    try:
        try:
            yield
        finally:
            print(end="", flush=True)
    except OSError:
        try:  # Windows calls a closed pipe an invalid argument, so see whether printing is at fault
            print(flush=True)
        except OSError as error:
            if error.errno in (errno.EPIPE, errno.EINVAL):
                os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
                sys.exit(1)
        raise


def _with_command(words: list[str]) -> list[str]:
    """The window is the command when none is named."""
    if words and words[0] in (*COMMANDS, "-h", "--help"):
        return words
    if len(words) > 1 and words[0].isalpha() and ("--out" in words or words[1][:1] != "-"):
        raise UserError(f"There is no command “{words[0]}”. {suggest(words[0], COMMANDS)}")
    return ["open", *words]
