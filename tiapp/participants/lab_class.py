"""A class: everybody who has joined one design, kept in a results folder. No network code."""

import hashlib
import secrets
import threading
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from tiapp import limits
from tiapp.data.folder import Folder
from tiapp.data.writing import csv_bytes
from tiapp.design import Design, from_toml, to_toml
from tiapp.errors import UserError, prefixed
from tiapp.participants.journal import (
    JOURNAL,
    Answered,
    Chose,
    Event,
    Header,
    Joined,
    Journal,
    Listening,
    Stopped,
    read_events,
    read_header,
    start_journal,
)
from tiapp.participants.session import ParticipantSession, Run, check_for_people, next_group
from tiapp.participants.tables import DESIGN, TABLES, tables_of

_KEY_LETTERS = "abcdefghjkmnpqrstuvwxyz23456789"  # none that is read as another
_UNSEEN_KEYS = {"version", "title", "description", "source", "departures", "model", "cohort"}
_UNSEEN_KEYS |= {"format", "interventions", "inspection"}


class LabClass:
    """One thread applies events. Any thread may read `runs` and call `save`."""

    def __init__(self, folder: Folder, header: Header, journal: Journal) -> None:
        self.path, self.key, self.journal = folder.path, header.key, journal
        self.design = from_toml(header.design, str(journal.path))
        self.sessions: list[ParticipantSession] = []
        self.events = 0  # how many have been applied, by which a view can tell that it is behind
        self.journal_problem = self.tables_problem = ""
        self._folder, self._seed = folder, header.seed
        self._tickets: dict[str, ParticipantSession] = {}
        self._saving = threading.Lock()
        for line, event in read_events(journal.path):
            with prefixed(f"{journal.path}, line {line:,}"):
                self.apply(event)

    @property
    def runs(self) -> list[Run]:
        return [session.run for session in self.sessions[:]]

    @property
    def problem(self) -> str:
        """What the lecturer must see to, if anything."""
        if self.journal_problem:
            return f"{self.journal_problem} The class is waiting until choices can be saved."
        return self.tables_problem and f"{self.tables_problem} Every choice is in {JOURNAL}."

    def session_of(self, secret: str) -> ParticipantSession | None:
        return self._tickets.get(_ticket(secret))

    def joining(self, newcomers: Iterable[str]) -> list[Joined]:
        """The events by which the holders of these secrets would join, while there is room."""
        tickets = [t for t in dict.fromkeys(map(_ticket, newcomers)) if t not in self._tickets]
        groups, events = [run.group for run in self.runs] if tickets else [], []
        for ticket in tickets[: max(0, limits.PARTICIPANTS - len(groups))]:
            groups.append(next_group(self.design, groups))
            events.append(Joined(agent=len(groups), group=groups[-1], ticket=ticket))
        return events

    def apply(self, event: Event) -> None:
        """Act on an event that is in the journal."""
        if isinstance(event, Listening):
            return
        if isinstance(event, Joined) and event.agent == len(self.sessions) + 1:
            session = ParticipantSession(self.design, self._seed, event.agent, event.group)
            self._tickets[event.ticket] = session
            self.sessions.append(session)
        elif isinstance(event, Joined) or not 1 <= event.agent <= len(self.sessions):
            raise UserError(f"participant {event.agent} is out of turn. A line has been lost.")
        else:
            _continue(self.sessions[event.agent - 1], event)
        self.events += 1

    def save(self, ended: bool = False) -> None:
        """Write the tables as they stand. Once the class has `ended`, everyone is judged."""
        with self._saving:
            tables = tables_of(self.design, self.runs, ended)
            files = {name: csv_bytes(table) for name, table in tables.items()}
            self._folder.keep.clear()
            self._folder.save(files | {DESIGN: to_toml(self.design).encode()})


def _continue(session: ParticipantSession, event: Chose | Stopped | Answered) -> None:
    if isinstance(event, Stopped):
        session.stop()
    elif isinstance(event, Answered):
        session.answer(event.text)
    elif 0 <= event.position < len(event.board) and event == choosing(
        session, event.position, event.seconds
    ):
        session.choose(event.position, event.seconds)
    else:
        raise UserError(
            f"this is not the trial that participant {event.agent} was due. The journal has been "
            "edited, or another version of tiapp wrote it. Its trials.csv still opens."
        )


def choosing(session: ParticipantSession, position: int, seconds: float | None) -> Chose:
    """The event by which a participant would answer the board that is due."""
    run = session.run
    board = tuple(run.design.series.names[item] for item in session.board)
    return Chose(
        agent=run.agent, trial=len(run.trials) + 1, board=board, position=position, seconds=seconds
    )


def class_design(path: Path) -> Design:
    """The design of the class in this folder."""
    if not (path / JOURNAL).is_file():
        raise UserError(f"{path} holds no class: it has no {JOURNAL}. Choose the class's folder.")
    return from_toml(read_header(path / JOURNAL).design, str(path / JOURNAL))


def last_port(path: Path) -> int:
    """The port that the class in this folder was last on, or 0 if there is none."""
    if not (path / JOURNAL).is_file():
        return 0
    read_header(path / JOURNAL)
    events = (event for _, event in read_events(path / JOURNAL))
    return [0, *(event.port for event in events if isinstance(event, Listening))][-1]


@contextmanager
def open_class(
    design: Design, path: Path, overwrite: bool = False, inputs: tuple[Path, ...] = ()
) -> Iterator[LabClass]:
    """Start a class in the folder `path`, or carry on with the one that is there.

    `overwrite` allows other results to be replaced. Nothing ever replaces a class's journal.
    """
    check_for_people(design)
    names, journal_path = (*TABLES, DESIGN), path / JOURNAL
    resuming = journal_path.exists()
    folder = Folder(path, "class", names, () if resuming else inputs)
    if resuming and _as_met(class_design(path)) != _as_met(design):
        raise UserError(
            f"{path} holds a class that did another design. To carry on with it, give "
            f"{path / DESIGN} as the design. For a new class, choose another folder."
        )
    folder.keep = folder.recorded() & set(names) if resuming else set()  # ours to replace
    if resuming:
        folder.check(overwrite, "More trials would outdate those. Move them")
    with folder.claim(overwrite):
        if not journal_path.exists():
            seed = secrets.randbits(63)
            start_journal(journal_path, Header(key=_new_key(), seed=seed, design=to_toml(design)))
        with closing(Journal(journal_path)) as journal:
            yield LabClass(folder, read_header(journal_path), journal)


def _as_met(design: Design) -> dict[str, object]:
    """The keys that make a difference to a person."""
    return {key: value for key, value in design.data().items() if key not in _UNSEEN_KEYS}


def _new_key() -> str:
    """74 random bits, in a form that can be typed from a projector."""
    return "-".join("".join(secrets.choice(_KEY_LETTERS) for _ in range(5)) for _ in range(3))


def _ticket(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()[:32]
