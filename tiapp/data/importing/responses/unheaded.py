"""Choices and scores in columns whose headings say nothing."""

import numpy as np

from tiapp.data.importing.fields import FIELDS, headed
from tiapp.data.importing.measures import SURE, above_chance, share
from tiapp.data.importing.responses.candidates import Candidates
from tiapp.data.importing.responses.codings import COMMON, STATED, Coding


def _score_explains_choices(found: Candidates, choice: Coding, score: Coding) -> bool:
    """Whether the score accounts for nearly all the changes of choice, and there are many."""
    changes = found.change_rate(found.items(choice))
    scored = found.flags(score) >= 0
    return bool(
        changes * found.repeats() >= 5
        and choice.column != score.column
        and share(scored) > 0.3
        and found.change_rate(found.best(choice, score)) < changes / 5
    )


def unheaded_score(found: Candidates, choice: Coding) -> Coding | None:
    """A column of any heading, such as a reward, that does the work of a score."""
    rewards = headed(found.plain_columns, FIELDS["rewarded"].headings)
    for score in found.scores(found.plain_columns):
        flags = found.flags(score)
        # A score turned upside down is just as steady, so something must say which value is yes.
        margin = above_chance(flags[flags >= 0], found.boards.items[flags >= 0])[0]
        is_upright = margin > (0 if score.basis == STATED else SURE)
        if (
            (is_upright or (score.column in rewards and score.basis == STATED and margin > -SURE))
            and _score_explains_choices(found, choice, score)
            and not _is_side(found, choice, flags)
        ):
            return score
    return None


def _is_side(found: Candidates, choice: Coding, flags: np.ndarray) -> bool:
    """Whether a column only repeats the side chosen, which passes for a score on fixed boards."""
    return share((flags == found.positions(choice))[flags >= 0]) in (0.0, 1.0)


def unheaded_choices(found: Candidates, scores: list[Coding]) -> list[Coding]:
    """Columns of any heading that name an item or a side, and that a score bears out."""
    named = [c for c in found.choices(found.plain_columns if scores else ()) if len(c.codes) == 1]
    return [
        choice for choice in named if any(_score_explains_choices(found, choice, s) for s in scores)
    ][:1]


def ask_for_any(found: Candidates) -> None:
    """No heading suggests a choice or a score: offer the columns whose contents could be one."""
    recipe, columns = found.sample.recipe, found.plain_columns
    readings = {
        f"“{c.column}” holds the choice": recipe.mapping(choice=c.column)
        for c in found.choices(columns)
        if c.basis < COMMON
    } | {
        f"“{s.column}” holds {s.as_score}": s.scoring(recipe)
        for s in found.scores(columns)
        if s.basis == STATED
    }
    if not readings:
        raise found.sample.lacking("what was chosen. Map “choice” or “correct”")
    raise found.sample.question(
        "No heading says what was chosen.", dict(list(readings.items())[:6])
    )
