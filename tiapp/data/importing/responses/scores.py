"""The column that says whether each choice was right, and the checks that it does."""

from dataclasses import replace

import numpy as np

from tiapp.data.importing import values
from tiapp.data.importing.fields import is_plain
from tiapp.data.importing.measures import FEWEST_TRIALS, LIKELY, SURE, share
from tiapp.data.importing.responses.candidates import ENOUGH, Candidates
from tiapp.data.importing.responses.codings import (
    BY_WORD,
    STATED,
    Coding,
    score_readings,
    side_readings,
)
from tiapp.data.importing.state import ImportState
from tiapp.errors import UserError

NO_RESPONSES = "what was chosen. Map “choice” or “correct”"


def refuse_means(sample: ImportState) -> None:
    """Refuse a score that holds proportions or percentages."""
    given = [sample.columns["correct"]] if "correct" in sample.columns else []
    for column in given or list(sample.candidates("correct"))[:1]:
        found = sample.responses(column).each(values.number, float)
        part = (found > 0) & (found < 1) | (found == 100).any() & (found > 1) & (found < 100)
        if part.any():
            cell = sample.sheet.coded(column).at(int(part.argmax()))
            raise UserError(
                f"“{column}” holds values such as {cell}, so the rows of {sample.sheet.title} are "
                "means, not trials. tiapp needs a row a trial."
            )


def score_alone(found: Candidates, scores: list[Coding]) -> Coding:
    """The score, where there is no choice to bear it out."""
    recipe = found.sample.recipe
    sure = [score for score in scores if score.basis == STATED]
    if found.repeats() >= ENOUGH and found.has_sides and "correct" not in recipe.columns:
        # A column that always gives the same item's side is the answer, not a score.
        sides = ((s, found.boards.item_at(np.maximum(found.flags(s), -1))) for s in sure)
        sure = [score for score, items in sides if found.change_rate(items)]
    if sure:
        return found.first_or_ask("correct", sure)
    if all(score.basis == STATED for score in scores):
        raise found.sample.lacking(NO_RESPONSES)
    raise found.sample.question(
        f"The file does not bear out that “{scores[0].column}” says which choices were right.",
        score_readings(scores[:4], recipe),
    )


def unheaded_score(found: Candidates, choice: Coding) -> Coding | None:
    """A column of any heading, such as a reward, that does the work of a score."""
    for score in found.scores(found.few_valued):
        flags = found.flags(score)
        # A score turned upside down is just as steady, so something must say which value is yes.
        is_upright = found.beyond_chance(flags, flags >= 0) > _margin_needed(found, choice, score)
        # On boards whose items never change places, the side chosen passes for a score.
        is_side = share((flags == found.positions(choice))[flags >= 0]) in (0.0, 1.0)
        if is_upright and not is_side and explains_choices(found, choice, score):
            return score
    return None


def _margin_needed(found: Candidates, choice: Coding, score: Coding) -> float:
    """How far the subjects must beat chance by an unheaded score, in standard errors."""
    if score.basis != STATED:
        return SURE
    best = found.best(choice, score)
    if found.expected is not None and share((best == found.expected)[best >= 0]) < 0.1:
        return LIKELY  # it would turn the expected order upside down
    return -SURE if is_plain(score.column, "rewarded") else 0


def explains_choices(found: Candidates, choice: Coding, score: Coding) -> bool:
    """Whether the score accounts for nearly all the changes of choice, and there are many."""
    changes = found.change_rate(found.items(choice))
    return (
        changes * found.repeats() >= 5
        and choice.column != score.column
        and share(found.flags(score) >= 0) > 0.3
        and found.change_rate(found.best(choice, score)) < changes / 5
    )


def check_direction(found: Candidates, score: Coding, answered: np.ndarray | bool = True) -> None:
    """Ask about a score of 0 and 1 that leaves the subjects well below chance."""
    flags, recipe = found.flags(score), found.sample.recipe
    cells = {values.folded(cell) for cell in found.sample.responses(score.column).values}
    if "correct" in recipe.codes or not cells >= {"0", "1"}:
        return
    if found.beyond_chance(flags, answered & (flags >= 0)) < -SURE:
        codes = ("1", "0") if score.codes == BY_WORD else score.codes
        both = [replace(score, codes=each) for each in (codes[::-1], codes)]
        raise found.sample.question(
            f"By “{score.column}”, the subjects did far worse than chance.",
            {f"It holds {each.as_score}": each.scoring(recipe) for each in both},
        )


def check_is_not_a_side(found: Candidates, score: Coding) -> None:
    """Ask about a score of 0 and 1 that does not clearly beat chance, if a side fits as well."""
    recipe, flags = found.sample.recipe, found.flags(score)
    sides, rows = [Coding(score.column, codes) for codes in (("0", "1"), ("1", "0"))], flags >= 0
    could_be_side = found.has_sides and (found.positions(sides[0]) >= 0)[rows].all()
    if "correct" in recipe.columns or found.expected is None or not could_be_side:
        return
    as_side = max(found.beyond_chance(found.items(s) == found.expected, rows) for s in sides)
    as_score = found.beyond_chance(flags, rows)
    is_vague = not found.is_plain(score, "correct") and rows.sum() >= FEWEST_TRIALS
    if as_score < SURE and (as_side > SURE or (is_vague and as_score <= max(as_side, LIKELY))):
        readings = side_readings(sides, recipe)
        raise found.sample.question(
            f"By “{score.column}”, the subjects did not clearly beat chance. It may hold a side.",
            {meaning: each.mapping(correct=None) for meaning, each in readings.items()}
            | score_readings([score], recipe),
        )
