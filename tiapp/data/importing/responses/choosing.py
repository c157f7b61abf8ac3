"""Choosing among the candidates for the choice and its score: one reading, or a question.

The test throughout is that a true reading gives each board the same right item, time after time.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from tiapp.data.importing import values
from tiapp.data.importing.measures import SURE, above_chance, share
from tiapp.data.importing.recipe import Recipe
from tiapp.data.importing.responses.candidates import Candidates, marked_answers
from tiapp.data.importing.responses.codings import (
    BY_ITEM,
    BY_SIDE,
    BY_WORD,
    COMMON,
    POSSIBLE,
    STATED,
    USUAL,
    Coding,
)
from tiapp.data.importing.responses.unheaded import ask_for_any, unheaded_choices, unheaded_score
from tiapp.data.importing.state import ImportState
from tiapp.errors import UserError

_STEADY, _CLOSE = 0.15, 0.02  # shares of trials
_VAGUE = 3  # the tier of headings that merely contain a word such as “key”
_MANY = 100  # trials, in which real choices would beat chance
_ENOUGH = 12  # repeats of boards, for a change rate to mean something


@dataclass(frozen=True)
class ResponseReading:
    choice: Coding | None = None
    correct: Coding | None = None
    answer: Coding | None = None
    marked: bool = False  # the boards themselves tell the right item
    is_placed: bool = True  # the sides in `choice` and `answer` are those of the listed items
    scoring_is_guess: bool = False
    others: dict[str, Recipe] = field(default_factory=dict)  # other ways to read the choice


def choose_reading(found: Candidates) -> ResponseReading:
    choices, scores = found.choices(), found.scores()
    if not choices or "correct" in found.sample.columns:
        _refuse_means(found.sample)
    if not choices:
        choices = unheaded_choices(found, scores)
    if not choices and not scores:
        ask_for_any(found)
    if choices and (reading := _with_choice(found, choices, scores)):
        return reading
    score = _score_alone(found, scores)
    _check_score_is_not_a_side(found, score)
    _check_direction(found, score)
    answer = _answer_column(found, None, besides=score.column)
    return ResponseReading(None, score, answer, not answer and _is_marked(found))


def _refuse_means(sample: ImportState) -> None:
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


def _with_choice(
    found: Candidates, choices: list[Coding], scores: list[Coding]
) -> ResponseReading | None:
    """The reading with a column for the choice; None if the scores alone are the better guide."""
    sure = [score for score in scores if score.basis == STATED]
    misfits = {
        (choice, score): found.change_rate(found.best(choice, score))
        for choice in choices
        for score in sure
        if choice.column != score.column
    }
    least = min(misfits.values(), default=1.0)
    agreeing = [pair for pair, misfit in misfits.items() if misfit <= min(least + _CLOSE, _STEADY)]
    choices = list(dict.fromkeys(choice for choice, _ in agreeing)) or choices
    choices = _choice_column(found, choices)
    choice = min(choices, key=lambda coding: coding.basis)
    score = next((score for each, score in agreeing if each == choice), None)
    answer = _answer_column(found, choice, besides=score.column if score else "")
    if score and found.change_rate(found.best(choice, score)) > _CLOSE:
        itself = _answer_column(found, choice)  # a 0 or 1 may be the right side, not a score
        if itself and itself.column == score.column:
            score, answer = None, itself
    marked = not answer and _is_marked(found)
    if not score and not answer:
        unlisted = choice.codes != BY_ITEM and not found.has_sides
        is_doubtful = found.heading_ranks.get(choice.column, 0) >= _VAGUE or choice.basis >= COMMON
        if sure and (unlisted or is_doubtful) and "choice" not in found.sample.columns:
            return None
        if unlisted and (sides := [c for c in found.answers(choice) if c.codes == choice.codes]):
            return ResponseReading(choice, None, sides[0], is_placed=False)
        if sure or any(found.heading_ranks[each.column] < 2 for each in scores):
            score = _score_alone(found, scores)  # the series will be asked about
    guess = None if score or answer or marked else unheaded_score(found, choice)
    reading = ResponseReading(choice, score or guess, answer, marked, scoring_is_guess=bool(guess))
    if reading.correct:
        _check_direction(found, reading.correct, found.positions(choice) >= 0)
    return _with_coding(found, reading, choice, choices)


def _choice_column(found: Candidates, choices: list[Coding]) -> list[Coding]:
    """The codings of the one column that holds the choice."""
    usual = {c.column: c for c in sorted(choices, key=lambda c: -c.basis)}
    usual = {c.column: usual[c.column] for c in choices}
    if found.repeats() >= _ENOUGH:  # a column that the board fixes is the answer, not a choice
        usual = {n: c for n, c in usual.items() if found.change_rate(found.items(c))} or usual
    ranked = sorted(
        usual.values(), key=lambda c: (c.basis > STATED, found.heading_ranks.get(c.column))
    )
    first = _first_or_ask(found, "choice", ranked, found.items)
    return [coding for coding in choices if coding.column == first.column]


def _first_or_ask(
    found: Candidates, name: str, ranked: list[Coding], read: Callable[[Coding], np.ndarray]
) -> Coding:
    """The first of these columns. Asks if one with as likely a heading disagrees with it."""
    first, own = ranked[0], read(ranked[0])
    rivals = [
        other
        for other in ranked[1:]
        if (found.heading_ranks.get(other.column), other.basis > STATED)
        == (found.heading_ranks.get(first.column), first.basis > STATED)
        and share((read(other) != own)[(read(other) >= 0) & (own >= 0)]) > _CLOSE
    ]
    if rivals:
        what = "the choice" if name == "choice" else "whether the choice was right"
        raise found.sample.question(
            f"“{first.column}” and “{rivals[0].column}” disagree, and either could say {what}.",
            {
                f"“{each.column}” says {what}": found.sample.recipe.but(columns={name: each.column})
                for each in (first, *rivals[:3])
            },
        )
    return first


def _with_coding(
    found: Candidates, reading: ResponseReading, usual: Coding, choices: list[Coding]
) -> ResponseReading:
    """The reading with its choice's codes the right way round, if anything tells which that is."""
    is_scored = bool(reading.correct or reading.answer)
    is_unlisted = usual.codes != BY_ITEM and not (found.has_sides or is_scored)
    if "choice" in found.sample.recipe.codes or (usual.basis == STATED and not is_unlisted):
        return reading
    others = _codings_offered(found, choices, is_scored)
    if is_unlisted or not (coding := _confirmed_coding(found, reading, usual, choices)):
        why = (
            " The items are always listed in one order, which may not be how they stood."
            if is_unlisted
            else ""
        )
        doubt = f"The file does not say what “{usual.column}” stands for.{why}"
        raise found.sample.question(doubt, others)
    others = _codings_offered(
        found, [each for each in choices if each != coding] or choices, is_scored
    )
    answer = reading.answer
    if answer and answer.codes == usual.codes:
        answer = replace(answer, codes=coding.codes)
    return replace(reading, choice=coding, answer=answer, others=others)


def _confirmed_coding(
    found: Candidates, reading: ResponseReading, usual: Coding, choices: list[Coding]
) -> Coding | None:
    """The coding under which the right items are those known from elsewhere.

    A coding and its mirror image are equally consistent: they only give opposite series.
    """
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

    fitting = next(filter(agrees, choices), None)
    if fitting and (is_firm or usual.basis == POSSIBLE):
        return fitting
    is_unopposed = usual.basis == USUAL and not fitting
    return usual if is_unopposed or (is_trusted and fitting == usual) else None


def _side_is_plausible(
    found: Candidates, side: Coding, known: np.ndarray, is_trusted: bool
) -> bool:
    """With no score to check it by: whether the choices that a side's codes give look real."""
    right, places = found.items(side) == known, found.positions(side)
    beats_chance = above_chance(right, found.boards.items)[0] > SURE
    if side.codes[0].isdigit() and not re.search("left|first", values.bare(side.column)):
        lean = max(share(places[places >= 0] == place) for place in (0, 1))
        is_lopsided = lean > max(share(right[places >= 0]), 0.58) and found.repeats() >= 4
        if is_lopsided or (len(right) >= _MANY and not beats_chance):
            return False  # the digits may be the score
    return side.basis == USUAL or (side.basis == COMMON and is_trusted and beats_chance)


def _codings_offered(
    found: Candidates, choices: list[Coding], is_scored: bool
) -> dict[str, Recipe]:
    recipe, name = found.sample.recipe, choices[0].column
    choices = [replace(c, codes=("left", "right")) if len(c.codes) == 1 else c for c in choices]
    readings = {}
    for score in () if is_scored else found.scores([name]):
        readings[f"“{name}” holds {score.as_score}"] = score.scoring(recipe).mapping(choice=None)
    return readings | {
        f"“{name}” holds {coding.as_place}": recipe.but(
            columns={"choice": name}, codes={"choice": coding.codes}
        )
        for coding in choices
    }


def _score_alone(found: Candidates, scores: list[Coding]) -> Coding:
    """The score, where there is no choice to bear it out."""
    recipe = found.sample.recipe
    sure = [score for score in scores if score.basis == STATED]
    if found.repeats() >= _ENOUGH and found.has_sides and "correct" not in recipe.columns:
        # A column that always gives the same item's side is the answer, not a score.
        sides = ((s, found.boards.item_at(np.maximum(found.flags(s), -1))) for s in sure)
        sure = [score for score, items in sides if found.change_rate(items)]
    if not sure and all(score.basis == STATED for score in scores):
        raise found.sample.lacking("what was chosen. Map “choice” or “correct”")
    if not sure:
        raise found.sample.question(
            f"The file does not bear out that “{scores[0].column}” says which choices were right.",
            {f"“{s.column}” holds {s.as_score}": s.scoring(recipe) for s in scores[:4]},
        )
    return _first_or_ask(found, "correct", sure, found.flags)


def _check_direction(found: Candidates, score: Coding, answered: np.ndarray | bool = True) -> None:
    """Ask about a score of 0 and 1 that leaves the subjects well below chance."""
    flags, recipe = found.flags(score), found.sample.recipe
    cells = {values.folded(cell) for cell in found.sample.responses(score.column).values}
    if "correct" in recipe.codes or not cells >= {"0", "1"}:
        return
    if above_chance(flags[rows := answered & (flags >= 0)], found.boards.items[rows])[0] < -SURE:
        codes = ("1", "0") if score.codes == BY_WORD else score.codes
        both = [replace(score, codes=each) for each in (codes[::-1], codes)]
        raise found.sample.question(
            f"By “{score.column}”, the subjects did far worse than chance.",
            {f"It holds {each.as_score}": each.scoring(recipe) for each in both},
        )


def _check_score_is_not_a_side(found: Candidates, score: Coding) -> None:
    """Ask about a score that is at chance, if the subjects do well when it is read as a side."""
    boards, flags = found.boards.items, found.flags(score)
    if "correct" in found.sample.recipe.columns or found.expected is None or not found.has_sides:
        return
    sides, rows = [Coding(score.column, codes) for codes in (("0", "1"), ("1", "0"))], flags >= 0
    as_side = [above_chance((found.items(s) == found.expected)[rows], boards[rows]) for s in sides]
    is_read = (found.positions(sides[0]) >= 0)[rows].all()
    if is_read and above_chance(flags[rows], boards[rows])[0] < SURE < np.max(as_side):
        recipe = found.sample.recipe
        readings = _codings_offered(found, sides, is_scored=True)
        raise found.sample.question(
            f"By “{score.column}”, the subjects did not beat chance, unless it holds a side.",
            {meaning: each.mapping(correct=None) for meaning, each in readings.items()}
            | {f"“{score.column}” holds {score.as_score}": score.scoring(recipe)},
        )


def _answer_column(found: Candidates, choice: Coding | None, besides: str = "") -> Coding | None:
    """A column that names the same right item whenever a board comes again."""
    given = found.sample.columns.get("answer")
    for answer in found.answers(choice):
        items = found.items(answer)
        is_steady = answer.column != besides and found.change_rate(items) <= _STEADY / 2
        if choice and answer.codes not in (
            BY_ITEM,
            BY_SIDE,
            choice.codes,
        ):  # which way round is unsaid
            is_steady &= found.repeats() >= _ENOUGH and share(items == found.items(choice)) > 0.5
        if is_steady or answer.column == given:
            return answer
    return None


def _is_marked(found: Candidates) -> bool:
    """Whether the boards are written so as to show their right item, as in “B>C”."""
    marks = marked_answers(found.sample)
    ignored = found.sample.recipe.columns.get("correct", ...) in (None, "")
    steady = found.change_rate(found.boards.item_at(marks)) <= _STEADY / 2
    return bool(share(marks >= 0) > 0.5 and steady and not ignored)
