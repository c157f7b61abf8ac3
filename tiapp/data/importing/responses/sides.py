"""Which way round a choice's codes go, such as 0 and 1 for left and right.

A coding and its mirror image agree equally well with the scores: they only give opposite series.
So something else must tell them apart, or the user is asked.
"""

import re
from dataclasses import replace

import numpy as np

from tiapp.data.importing import values
from tiapp.data.importing.measures import SURE, share
from tiapp.data.importing.recipe import Recipe
from tiapp.data.importing.responses.candidates import Candidates, ResponseReading, marked_answers
from tiapp.data.importing.responses.codings import (
    BY_ITEM,
    COMMON,
    POSSIBLE,
    STATED,
    USUAL,
    Coding,
    score_readings,
    side_readings,
)

_MANY = 100  # trials, in which real choices would beat chance


def with_sides(
    found: Candidates, reading: ResponseReading, usual: Coding, codings: list[Coding]
) -> ResponseReading:
    """The reading with the true one of its choice's `codings`, of which `usual` is likeliest."""
    is_scored = bool(reading.correct or reading.answer)
    is_unlisted = usual.codes != BY_ITEM and not (found.has_sides or is_scored)
    if "choice" in found.sample.recipe.codes or (usual.basis == STATED and not is_unlisted):
        return reading
    if is_unlisted or not (coding := _confirmed(found, reading, usual, codings)):
        doubt = f"The file does not say what “{usual.column}” stands for."
        why = " The items are always listed in one order, which may not be how they stood."
        raise found.sample.question(
            doubt + why if is_unlisted else doubt, _readings(found, codings, is_scored)
        )
    others = _readings(found, [each for each in codings if each != coding] or codings, is_scored)
    answer = reading.answer
    if answer and answer.codes == usual.codes:
        answer = replace(answer, codes=coding.codes)
    return replace(reading, choice=coding, answer=answer, others=others)


def _confirmed(
    found: Candidates, reading: ResponseReading, usual: Coding, codings: list[Coding]
) -> Coding | None:
    """The coding under which the right items are those known from elsewhere, if any."""
    score, answer = reading.correct, reading.answer
    is_coded = bool(answer and answer.codes == usual.codes)  # so it turns with the choice
    known, is_firm = found.expected, bool(found.sample.recipe.series)
    if answer and not is_coded:
        known, is_firm = found.items(answer), True
    elif reading.marked:
        known, is_firm = found.boards.item_at(marked_answers(found.sample)), True
    if known is None:
        return usual if usual.basis == USUAL else None
    # Letters count down from A by a firmer custom than numbers do from 1.
    is_trusted = (
        is_firm or usual.basis == USUAL or bool(found.natural and found.natural[0].isalpha())
    )
    if not (score or is_coded):
        return usual if _side_is_plausible(found, usual, known, is_trusted) else None

    def agrees(coding: Coding) -> bool:
        pointer = replace(answer or coding, codes=coding.codes)
        implied = found.best(coding, score) if score else found.items(pointer)
        return share((implied == known)[implied >= 0]) > 0.9

    fitting = next(filter(agrees, codings), None)
    if fitting and (is_firm or usual.basis == POSSIBLE):
        return fitting
    is_unopposed = usual.basis == USUAL and not fitting
    return usual if is_unopposed or (is_trusted and fitting == usual) else None


def _side_is_plausible(
    found: Candidates, side: Coding, known: np.ndarray, is_trusted: bool
) -> bool:
    """With no score to check it by: whether the choices that a side's codes give look real."""
    right, places = found.items(side) == known, found.positions(side)
    beats_chance = found.beyond_chance(right, found.boards.whole) > SURE
    if side.codes[0].isdigit() and not re.search("left|first", values.bare(side.column)):
        lean = max(share(places[places >= 0] == place) for place in (0, 1))
        is_lopsided = lean > max(share(right[places >= 0]), 0.58) and found.repeats() >= 4
        if is_lopsided or (len(right) >= _MANY and not beats_chance):
            return False  # the digits may be the score
    return side.basis == USUAL or (side.basis == COMMON and is_trusted and beats_chance)


def _readings(found: Candidates, codings: list[Coding], is_scored: bool) -> dict[str, Recipe]:
    """Each coding as a reading. If nothing else scores the trials, the column may be the score."""
    recipe = found.sample.recipe
    as_score = score_readings([] if is_scored else found.scores([codings[0].column]), recipe)
    readings = {meaning: each.mapping(choice=None) for meaning, each in as_score.items()}
    return readings | side_readings(codings, recipe)
