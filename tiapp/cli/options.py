"""What the commands share: common options, KEY=VALUE words and the progress bar."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from tiapp import limits
from tiapp.errors import UserError

Words = list[str] | None  # an option that may be given more than once
DesignName = Annotated[str, typer.Argument(help="A design file or a preset's name.")]
Out = Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace earlier results.")]
Jobs = Annotated[
    int | None, typer.Option(min=1, max=limits.JOBS, help="Cores to use; all by default.")
]


def _load_plugins(files: list[Path] | None) -> None:
    for file in files or ():
        from tiapp.models import load_model

        load_model(file)


Plugins = Annotated[
    list[Path] | None,
    typer.Option(
        "--plugin", metavar="FILE", callback=_load_plugins, help="Load a model of your own."
    ),
]


def pairs(option: str, words: Words) -> dict[str, str]:
    """KEY=VALUE words as a dict."""
    found: dict[str, str] = {}
    for word in words or ():
        key, equals, value = (part.strip() for part in word.partition("="))
        if not (key and equals):
            raise UserError(f"{option} takes KEY=VALUE, not “{word}”.")
        if key in found:
            raise UserError(f"{option} names “{key}” twice. Give it once.")
        found[key] = value
    return found


def value_of(text: str) -> Any:
    """A typed value: a number, true or false, or else the text itself."""
    for read in (int, float):
        with suppress(ValueError):
            return read(text)
    return {"true": True, "false": False}.get(text.lower(), text)


def settings_of(words: Words) -> dict[str, Any]:
    """The values given with --set, by key."""
    return {key: value_of(text) for key, text in pairs("--set", words).items()}


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """Yield a function of (done, total) that moves a bar on a terminal."""
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    console = Console(stderr=True)
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
