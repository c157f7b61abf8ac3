"""A design's keys, types and bounds. `parse_design` makes one and checks it whole."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from tiapp import limits
from tiapp.design.series import SET_NAMES, Series, clean_name, series_of
from tiapp.errors import UserError, suggest
from tiapp.models import get_model
from tiapp.models.base import Model, Task
from tiapp.words import counted

FORMAT = 2  # format 1 is a part of it
REVERSED = "reversed"  # as a phase's series: the order in force, turned round
_LIKE_REVERSED = (REVERSED, "reverse", "reversal")
WHAT_IF = "what-if"  # the phase in which a board presented by an intervention is recorded


def _number(value: Any) -> Any:
    if isinstance(value, bool):
        raise UserError(f"must be a number, not {str(value).lower()}.")
    return value


def _picture(text: str) -> str:
    if not text.startswith(("iVBORw0KGg", "/9j/")):
        raise UserError("must be a PNG or JPEG itself, in base 64. Add it in the Design workspace.")
    return text


Whole = Annotated[int, BeforeValidator(_number)]
Picture = Annotated[
    str, Field(max_length=limits.PICTURE_BYTES * 4 // 3 + 4), AfterValidator(_picture)
]
Feedback = Literal["probe-novel", "differential", "reward-all", "reward-novel", "none"]
Record = Literal["agents", "choices", "trials", "states"]
Shape = Literal["circle", "square", "triangle", "diamond", "star", "hexagon", "pentagon", "cross"]
Chance = Annotated[float, Field(ge=0, le=1), BeforeValidator(_number)]
Count = Annotated[Whole, Field(ge=1, le=limits.TRIALS)]
Sessions = Annotated[Whole, Field(ge=1, le=limits.SESSIONS)]
Amount = Annotated[float, Field(ge=0, le=limits.AMOUNT), BeforeValidator(_number)]
Page = Annotated[str, Field(max_length=limits.PAGE_TEXT)]
Wait = Annotated[Whole, Field(ge=0, le=limits.WAIT_MS)]
Name = Annotated[str, AfterValidator(clean_name)]


def _sets(value: Any) -> str | tuple[tuple[str, ...], ...]:
    if isinstance(value, str):
        if value not in SET_NAMES:
            raise UserError(f"“{value}” is not a kind of set. {suggest(value, SET_NAMES)}")
        return value
    if not isinstance(value, list | tuple) or not all(isinstance(s, list | tuple) for s in value):
        raise UserError('must be boards, as in [["A", "B"], ["B", "C"]], or a word: "premises".')
    return tuple(tuple(clean_name(str(name)) for name in board) for board in value)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _chains(value: Any) -> Any:
    if not all(isinstance(chain, str) for chain in _listed(value)):
        raise UserError('must be chains in quotes, as in ["A > B > C"].')
    return _listed(value)


def _phase_series(value: Any) -> str | tuple[str, ...]:
    chains = tuple(_chains(value))
    if len(chains) == 1 and chains[0] != REVERSED and chains[0].lower() in _LIKE_REVERSED:
        raise UserError(f"“{chains[0]}” is not a chain. Did you mean “{REVERSED}”?")
    return REVERSED if chains == (REVERSED,) else chains


def _board_items(value: Any) -> tuple[str, ...]:
    if not isinstance(value, list | tuple):
        raise UserError('must be a board, as in ["A", "B"].')
    return tuple(clean_name(str(name)) for name in value)


def _dotted(table: Any) -> Any:
    """TOML reads an unquoted `Test.trials = 9` as a table within a table."""
    if not isinstance(table, Mapping):
        return table
    flat: dict[str, Any] = {}
    for key, value in table.items():
        if isinstance(value, Mapping):
            flat |= {f"{key}.{inner}": each for inner, each in _dotted(value).items()}
        else:
            flat[key] = value
    return flat


Chains = Annotated[tuple[str, ...], BeforeValidator(_chains), Field(min_length=1)]


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Criterion(_Value):
    correct: Count
    of: Count
    scope: Literal["phase", "each-set-in-turn", "every-set"] = "phase"


class BoardSettings(_Value):
    """How one of a phase's boards differs from the rest. None leaves a key as the phase has it."""

    items: Annotated[tuple[str, ...], BeforeValidator(_board_items)]
    weight: Annotated[Whole, Field(ge=0, le=limits.WEIGHT)] | None = None
    feedback: Feedback | None = None
    reward_right: Chance | None = None
    reward_wrong: Chance | None = None
    amount: Amount | None = None


class Phase(_Value):
    name: Name
    series: Annotated[str | tuple[str, ...], BeforeValidator(_phase_series)] | None = None
    sets: Annotated[str | tuple[tuple[str, ...], ...], BeforeValidator(_sets)] = "premises"
    # Format 1 listed a weight for each set. `parse_design` moves them into `boards`.
    weights: tuple[Annotated[Whole, Field(ge=1, le=limits.WEIGHT)], ...] | None = None
    order: Literal["shuffled", "fixed", "random"] = "shuffled"
    run: Count = 1
    trials: Count
    sessions: Sessions | None = None  # of `trials` each
    new_list: bool = False
    delay: Annotated[Whole, Field(ge=0, le=limits.TRIALS)] = 0  # as long as so many trials
    until: Criterion | None = None
    otherwise: Literal["reject", "continue"] = "reject"
    redo: Name | None = None
    even_if_rejected: bool = False
    feedback: Feedback = "probe-novel"
    reward_right: Chance = 1.0
    reward_wrong: Chance = 0.0
    amount: Amount = 1.0
    forced: Literal["none", "right", "wrong", "each", "random"] = "none"
    guidance: Chance = 0.0
    corrections: Annotated[Whole, Field(ge=0, le=limits.CORRECTIONS)] = 0
    boards: tuple[BoardSettings, ...] | None = None

    @property
    def most_counted(self) -> int:
        """The most trials that the phase takes over all its sessions, corrections apart."""
        return self.trials * (self.sessions or 1)

    def series_after(self, earlier: Series) -> Series:
        """The order in force in this phase, if `earlier` was in force before it."""
        if not self.series:
            return earlier
        if isinstance(self.series, str):
            return earlier.reversed()
        return series_of(self.series, earlier.names)


Phases = Annotated[tuple[Phase, ...], Field(min_length=1, max_length=limits.PHASES)]


class ModelChoice(_Value):
    """The model's name, with its parameters as further keys."""

    model_config = ConfigDict(extra="allow")
    name: str = "two-tier"

    @property
    def declaration(self) -> Model:
        return get_model(self.name)

    @property
    def values(self) -> dict[str, Any]:
        return dict(self.model_extra or {})


class Look(_Value):
    colour: Annotated[str, Field(pattern=r"^#[0-9a-fA-F]{6}$")] | None = None
    shape: Shape | None = None
    picture: Picture | None = None  # held in the design, so that it travels with it


class Cohort(_Value):
    agents: Annotated[Whole, Field(ge=1, le=limits.AGENTS)] = 1  # in each cell of the sweep
    first_agent: Annotated[Whole, Field(ge=1, le=limits.AGENTS)] = 1
    seed: Annotated[Whole, Field(ge=0, le=2**63 - 1)] = 1
    record: Record = "trials"
    sweep: dict[str, Annotated[tuple[Any, ...], BeforeValidator(_listed), Field(min_length=1)]] = {}


class Intervention(_Value):
    """One of: `present` a board, `set` parameters, or apply one of the model's `edit`s."""

    after_trial: Annotated[Whole, Field(ge=0, le=limits.TRIALS)] | None = None
    after_phase: Name | None = None  # in place of a trial: when the run first moves on from it
    present: tuple[Name, ...] | None = None
    feedback: Feedback | None = None
    set: dict[str, Any] | None = None
    edit: str | None = None
    item: Name | None = None
    values: dict[str, Any] | None = None

    @property
    def when(self) -> str:
        """What it follows, in words."""
        return f"“{self.after_phase}”" if self.after_phase else f"trial {self.after_trial:,}"


class Group(_Value):
    """How one group of subjects differs from the design. `set` takes the keys of `--set`."""

    series: Chains | None = None
    set: Annotated[dict[str, Any], BeforeValidator(_dotted)] | None = None
    phases: Phases | None = None
    interventions: tuple[Intervention, ...] | None = None


class Participants(_Value):
    """What people meet when they take the subject's place. Models meet none of it."""

    consent: Page = ""  # to be agreed to before anything is recorded
    instructions: Page = ""  # in place of the usual ones
    pictures: Literal["patterns", "design"] = "patterns"
    cross_ms: Wait = 400
    feedback_ms: Wait = 700
    question: Page = ""  # asked at the end, before the order is shown
    exclude_below: Annotated[Whole, Field(ge=0, le=100)] = 0  # percent right...
    exclude_over: Count = 20  # ...on so many of the latest premises
    exclude_missed: bool = False  # anyone who missed a criterion, or did not finish


class Inspection(_Value):
    """Where the window reopens a saved inspection, and the design compared with it."""

    trial: Annotated[Whole, Field(ge=0, le=limits.TRIALS)] = 0
    group: Name | None = None  # of the agent inspected; the first by default
    compare: "Design | None" = None


class Design(_Value):
    format: Annotated[int, Field(strict=True)] = FORMAT
    version: str | None = None  # of the tiapp that wrote the file
    title: str = "Untitled design"
    description: str = ""
    source: str = ""
    departures: tuple[str, ...] = ()  # from the source's protocol
    chains: Annotated[Chains, Field(alias="series")]
    shuffle_looks: bool = False
    shuffle_items: bool = False  # each subject gets the items in ranks of its own
    sessions: Sessions = 1  # times through all the phases
    model: ModelChoice = ModelChoice()
    cohort: Cohort = Cohort()
    phases: Phases
    groups: Annotated[dict[Name, Group], Field(max_length=limits.GROUPS)] = {}
    interventions: tuple[Intervention, ...] = ()
    participants: Participants = Participants()
    inspection: Inspection | None = None
    looks: dict[Name, Look] = {}

    def __repr__(self) -> str:
        phases = counted(len(self.phases), "phase")
        return f"<Design “{self.title}”: {self.model.name}, {phases}, {self.series}>"

    __str__ = __repr__

    def __eq__(self, other: object) -> bool:
        """The groups must also be in the same order, since that numbers their agents."""
        same = isinstance(other, Design) and list(self.groups) == list(other.groups)
        return same and super().__eq__(other)

    @property
    def series(self) -> Series:
        """The items and premises that the chains describe."""
        return series_of(self.chains)

    @property
    def phase_series(self) -> tuple[Series, ...]:
        """The order in force in each phase. All number their items as `series` does."""
        series, found = self.series, []
        for phase in self.phases:
            found.append(series := phase.series_after(series))
        return tuple(found)

    @property
    def item_names(self) -> tuple[str, ...]:
        """The items of the series, and then any that only a group has."""
        own = (series_of(group.series).names for group in self.groups.values() if group.series)
        return tuple(dict.fromkeys(name for names in (self.series.names, *own) for name in names))

    @property
    def task(self) -> Task:
        return Task(self.series.names, self.series.premises)

    def data(self) -> dict[str, Any]:
        """The design as a fresh tree of dicts and lists, which `parse_design` reads back."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)

    def most_trials(self) -> int:
        """No run of these phases is longer than this. A group may have other phases."""
        lengths = {each.name: each.most_counted * (1 + each.corrections) for each in self.phases}
        redone = sum(lengths.get(phase.redo or "", 0) for phase in self.phases)
        added = sum(bool(step.present) for step in self.interventions)
        return (sum(lengths.values()) + redone) * self.sessions + added

    def most_phases(self) -> int:
        """No run goes through more phases than this, counting each that is repeated."""
        return sum(1 + bool(phase.redo) for phase in self.phases) * self.sessions


Inspection.model_rebuild()
