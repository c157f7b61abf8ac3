"""A design's keys, types and bounds. `parse_design` makes one and checks it whole."""

from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from tiapp import limits
from tiapp.design.series import SET_NAMES, Items, Series, clean_name, series_of
from tiapp.errors import UserError, suggest
from tiapp.models import get_model
from tiapp.models.base import Model, Task
from tiapp.words import counted

FORMAT = 1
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


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class Criterion(_Value):
    correct: Count
    of: Count
    scope: Literal["phase", "each-set-in-turn", "every-set"] = "phase"


class Phase(_Value):
    name: Name
    sets: Annotated[str | tuple[tuple[str, ...], ...], BeforeValidator(_sets)] = "premises"
    weights: tuple[Annotated[Whole, Field(ge=1, le=limits.WEIGHT)], ...] | None = None
    order: Literal["shuffled", "fixed", "random"] = "shuffled"
    run: Count = 1
    trials: Count
    until: Criterion | None = None
    otherwise: Literal["reject", "continue"] = "reject"
    redo: Name | None = None
    even_if_rejected: bool = False
    feedback: Feedback = "probe-novel"
    reward_right: Chance = 1.0
    reward_wrong: Chance = 0.0
    forced: Literal["none", "right", "wrong", "each", "random"] = "none"
    guidance: Chance = 0.0
    corrections: Annotated[Whole, Field(ge=0, le=limits.CORRECTIONS)] = 0

    def boards(self, series: Series) -> list[Items]:
        if isinstance(self.sets, str):
            return series.named_sets(self.sets)
        return [series.board(names) for names in self.sets]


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

    after_trial: Annotated[Whole, Field(ge=0, le=limits.TRIALS)]
    present: tuple[Name, ...] | None = None
    feedback: Feedback | None = None
    set: dict[str, Any] | None = None
    edit: str | None = None
    item: Name | None = None
    values: dict[str, Any] | None = None


class Inspection(_Value):
    """Where the window reopens a saved inspection, and the design compared with it."""

    trial: Annotated[Whole, Field(ge=0, le=limits.TRIALS)] = 0
    compare: "Design | None" = None


class Design(_Value):
    format: Annotated[int, Field(strict=True)] = FORMAT
    version: str | None = None  # of the tiapp that wrote the file
    title: str = "Untitled design"
    description: str = ""
    source: str = ""
    departures: tuple[str, ...] = ()  # from the source's protocol
    chains: Annotated[
        tuple[str, ...], BeforeValidator(_chains), Field(alias="series", min_length=1)
    ]
    shuffle_looks: bool = False
    model: ModelChoice = ModelChoice()
    cohort: Cohort = Cohort()
    phases: Annotated[tuple[Phase, ...], Field(min_length=1, max_length=limits.PHASES)]
    interventions: tuple[Intervention, ...] = ()
    inspection: Inspection | None = None
    looks: dict[Name, Look] = {}

    def __repr__(self) -> str:
        phases = counted(len(self.phases), "phase")
        return f"<Design “{self.title}”: {self.model.name}, {phases}, {self.series}>"

    __str__ = __repr__

    @property
    def series(self) -> Series:
        """The items and premises that the chains describe."""
        return series_of(self.chains)

    @property
    def task(self) -> Task:
        return Task(self.series.names, self.series.premises)

    def data(self) -> dict[str, Any]:
        """The design as a fresh tree of dicts and lists, which `parse_design` reads back."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)

    def most_trials(self) -> int:
        """No agent's run is longer than this."""
        lengths = {phase.name: phase.trials * (1 + phase.corrections) for phase in self.phases}
        redone = sum(lengths.get(phase.redo or "", 0) for phase in self.phases)
        return sum(lengths.values()) + redone + len(self.interventions)


Inspection.model_rebuild()
