"""What a user should know of a design's model: its departures, and what it takes no notice of."""

from tiapp.design.boards import phase_boards
from tiapp.design.feasibility import fewest_trials
from tiapp.design.schema import Design
from tiapp.design.sweep import cells, one_for_each_design
from tiapp.words import counted


def has_amounts(design: Design) -> bool:
    """Whether some reward in the design's own phases is not of size 1."""
    boards = map(phase_boards, design.phases, design.phase_series)
    return any((each.amount != 1).any() for each in boards)


def ignored(design: Design) -> list[str]:
    """A sentence on each part of the design's own phases that makes no difference to its model."""
    model, notes = design.model.declaration, []
    if not model.uses_amount and has_amounts(design):
        notes.append(f"{model.title} uses only whether a choice was rewarded, and not the amount.")
    if not model.forgets and any(phase.delay for phase in design.phases):
        notes.append(f"{model.title} does not forget, so a delay makes no difference to it.")
    return notes


def ignored_in_cohort(design: Design) -> list[str]:
    """As `ignored`, with a sentence on each intervention that a quick learner would not reach."""
    notes = ignored(design)
    if design.interventions and any(phase.until for phase in design.phases):
        shortest = design.sessions * sum(map(fewest_trials, design.phases, design.phase_series))
        notes += [
            f"An agent can finish in {counted(shortest, 'trial')}, and would then miss the "
            f"intervention after {step.when}. With “after_phase”, every agent that passes gets it."
            for step in design.interventions
            if not step.present and (step.after_trial or 0) >= shortest
        ]
    return notes


def cohort_notes(design: Design) -> list[str]:
    """The design's departures from its source, and those of each model in its cohort."""
    grid = cells(design)
    several = len({cell.model for cell in grid}) > 1
    departures = (
        f"{cell.model.title}: {text}" if several else text
        for cell in grid
        for text in cell.model.departures(cell.values)
    )
    unused = (text for cell in one_for_each_design(grid) for text in ignored_in_cohort(cell.design))
    return list(dict.fromkeys((*design.departures, *departures, *unused)))
