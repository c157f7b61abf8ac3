"""`tiapp compile`: the built-in models, compiled before they are needed."""

import os
import sys
import threading
from contextlib import suppress
from typing import Annotated

import typer

from tiapp.cli.options import progress_bar


def command(
    all_users: Annotated[
        bool,
        typer.Option(
            "--all-users", help="Keep the code in the installation, for any processor of this kind."
        ),
    ] = False,
    first: Annotated[str | None, typer.Option(hidden=True)] = None,
    window: Annotated[int | None, typer.Option(hidden=True)] = None,
) -> None:
    """Compile the built-in models now, so that nothing waits for them later."""
    if hasattr(sys, "frozen"):
        print("This application comes with its models compiled.")
        return
    if window:
        _follow(window)
    from tiapp.precompiling import compile_models, compile_portably

    with progress_bar("Compiling") as progress:
        folder = compile_portably(progress) if all_users else compile_models(progress, first)
    print(f"The built-in models are compiled, in {folder}")


def _follow(window: int) -> None:
    """Run at low priority, and end when the window with this process number ends or crashes."""
    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            psutil.Process(window).wait()
        os._exit(0)

    psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS if sys.platform == "win32" else 19)
    threading.Thread(target=watch, daemon=True).start()
