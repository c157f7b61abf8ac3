"""The designs that Inspect exports and saves."""

from pathlib import Path

from tiapp.design import Design, changed, save_design, with_cohort
from tiapp.design.edits import compared


def lone_agent(design: Design) -> Design:
    """The design of the one agent that Inspect shows."""
    return with_cohort(design, agents=1, sweep={})


def save_inspection(design: Design, trial: int, path: Path) -> None:
    """A design file that reopens at `trial`, beside whatever it was compared with."""
    other = compared(design)
    inspection = {"trial": trial, "compare": other.data() if other else None}
    save_design(changed(design, inspection=inspection), path)
