"""`tiapp serve`: a class in its browsers, with no window."""

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tiapp.cli.options import DesignName, Out, Overwrite, Plugins

if TYPE_CHECKING:
    from tiapp.participants.lab_class import LabClass

_REPORT_SECONDS = 1.0


def command(
    design: DesignName,
    out: Out,
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS",
            help="Where to listen. By default only this computer can join; "
            "0.0.0.0 is every network that it is on.",
        ),
    ] = "127.0.0.1",
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, help="By default, the class's last one, or any free one."),
    ] = None,
    overwrite: Overwrite = False,
    plugins: Plugins = None,
) -> None:
    """Let a class do a design in its own browsers. Repeat the command to carry on."""
    from tiapp.design import load_design
    from tiapp.participants.lab_class import last_port, open_class
    from tiapp.participants.network import listen
    from tiapp.participants.server import serve
    from tiapp.participants.wording import attendance

    chosen, stop, started = load_design(design), threading.Event(), threading.Event()
    with (
        listen(host, last_port(out) if port is None else port) as listener,
        open_class(chosen, out, overwrite, (Path(design).expanduser(),)) as lab,
    ):

        def announce(link: str) -> None:
            _invite(link, host, out)
            started.set()

        endings = (signal.SIGINT, signal.SIGTERM)
        before = {number: signal.signal(number, lambda *_: stop.set()) for number in endings}
        with ThreadPoolExecutor(1) as pool:
            serving = pool.submit(serve, lab, listener, stop, announce)
            try:
                said = ("", "")
                while wait([serving], _REPORT_SECONDS).not_done:
                    said = _report(lab, said) if started.is_set() else said
            finally:
                stop.set()
                for number, handler in before.items():
                    signal.signal(number, handler)
        serving.result()
    print(f"The class has ended: {attendance(lab.runs, ended=True)}. Its tables are in {out}")


def _invite(link: str, host: str, out: Path) -> None:
    import segno

    from tiapp.participants.network import is_loopback

    print(f"Join at {link}")
    if is_loopback(host):
        print("Only this computer can open it. To let phones join, add --host 0.0.0.0")
    else:
        if sys.stdout.isatty():
            segno.make_qr(link).terminal(compact=True)
        print("Anyone who has the link and can reach this computer can join.")
    print(f"Every choice is saved in {out}. Press Ctrl+C to end the class.", flush=True)


def _report(lab: "LabClass", said: tuple[str, str]) -> tuple[str, str]:
    """Print the attendance and any problem, where they differ from what was last `said`."""
    from tiapp.participants.wording import attendance

    count, problem = attendance(lab.runs) if lab.sessions else "", lab.problem
    if count != said[0]:
        print(count, flush=True)
    if problem and problem != said[1]:
        print(f"Warning: {problem}", file=sys.stderr, flush=True)
    return count, problem
