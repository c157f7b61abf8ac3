"""Choosing among the candidates for the choice and its score: one reading, or a question.

The test throughout is that a true reading gives each board the same right item, time after time.
"""

from typing import NoReturn

from tiapp.data.importing.measures import share
from tiapp.data.importing.responses import scores as scoring
from tiapp.data.importing.responses.candidates import (
    CLOSE,
    ENOUGH,
    Candidates,
    ResponseReading,
    marked_answers,
)
from tiapp.data.importing.responses.codings import (
    BY_ITEM,
    BY_SIDE,
    COMMON,
    STATED,
    Coding,
    score_readings,
)
from tiapp.data.importing.responses.sides import with_sides

_STEADY = 0.15  # the highest change rate of a true reading, whose order may be reversed at times


def choose_reading(found: Candidates) -> ResponseReading:
    choices, scores = found.choices(), found.scores()
    if not choices or "correct" in found.sample.columns:
        scoring.refuse_means(found.sample)
    if not choices and not scores:
        _ask_for_any(found)
    choices = choices or _unheaded_choice(found, scores)
    if choices and (reading := _with_choice(found, choices, scores)):
        return reading
    score = scoring.score_alone(found, scores)
    scoring.check_is_not_a_side(found, score)
    scoring.check_direction(found, score)
    answer = _answer_column(found, None, besides=score.column)
    return ResponseReading(None, score, answer, not answer and _is_marked(found))


def _ask_for_any(found: Candidates) -> NoReturn:
    """No heading suggests a choice or a score: offer the columns whose contents could be one."""
    recipe, columns = found.sample.recipe, found.few_valued
    readings = {
        f"“{c.column}” holds the choice": recipe.mapping(choice=c.column)
        for c in found.choices(columns)
        if c.basis < COMMON
    } | score_readings((s for s in found.scores(columns) if s.basis == STATED), recipe)
    if not readings:
        raise found.sample.lacking(scoring.NO_RESPONSES)
    raise found.sample.question(
        "No heading says what was chosen.", dict(list(readings.items())[:6])
    )


def _unheaded_choice(found: Candidates, scores: list[Coding]) -> list[Coding]:
    """The first column of any heading that names an item or a side, and that a score bears out."""
    for choice in found.choices(found.few_valued):
        is_named = choice.codes in (BY_ITEM, BY_SIDE)
        if is_named and any(scoring.explains_choices(found, choice, s) for s in scores):
            return [choice]
    return []


def _with_choice(
    found: Candidates, choices: list[Coding], scores: list[Coding]
) -> ResponseReading | None:
    """The reading with a column for the choice; None if the scores alone are the better guide."""
    sure = [score for score in scores if score.basis == STATED]
    agreeing = _agreeing(found, choices, sure)
    codings = _choice_column(found, list(agreeing) or choices)
    choice = min(codings, key=lambda coding: coding.basis)
    score = agreeing.get(choice)
    answer = _answer_column(found, choice, besides=score.column if score else "")
    if score and found.change_rate(found.best(choice, score)) > CLOSE:
        itself = _answer_column(found, choice)  # a 0 or 1 may be the right side, not a score
        if itself and itself.column == score.column:
            score, answer = None, itself
    marked = not answer and _is_marked(found)
    if not score and not answer:
        # A side does not tell the item if the file does not list the items as they stood.
        unlisted = choice.codes != BY_ITEM and not found.has_sides
        is_doubtful = unlisted or not found.is_plain(choice, "choice") or choice.basis >= COMMON
        if sure and is_doubtful and "choice" not in found.sample.columns:
            return None
        if unlisted and (sides := [c for c in found.answers(choice) if c.codes == choice.codes]):
            return ResponseReading(choice, None, sides[0], is_placed=False)
        if sure or any(found.is_plain(each, "correct") for each in scores):
            score = scoring.score_alone(found, scores)  # the series will be asked about
    guess = None if score or answer or marked else scoring.unheaded_score(found, choice)
    reading = ResponseReading(choice, score or guess, answer, marked, scoring_is_guess=bool(guess))
    if reading.correct:
        scoring.check_direction(found, reading.correct, found.positions(choice) >= 0)
    return with_sides(found, reading, choice, codings)


def _agreeing(
    found: Candidates, choices: list[Coding], scores: list[Coding]
) -> dict[Coding, Coding]:
    """The choices that give the steadiest right items, each with the score that it agrees with."""
    rates = {
        (choice, score): found.change_rate(found.best(choice, score))
        for choice in choices
        for score in scores
        if choice.column != score.column
    }
    most = min(min(rates.values(), default=1.0) + CLOSE, _STEADY)
    agreeing: dict[Coding, Coding] = {}
    for (choice, score), rate in rates.items():
        if rate <= most:
            agreeing.setdefault(choice, score)
    return agreeing


def _choice_column(found: Candidates, choices: list[Coding]) -> list[Coding]:
    """The codings of the one column that holds the choice."""
    by_column = {c.column: [each for each in choices if each.column == c.column] for c in choices}
    usual = [min(own[::-1], key=lambda coding: coding.basis) for own in by_column.values()]
    if found.repeats() >= ENOUGH:  # a column that the board fixes is the answer, not a choice
        usual = [each for each in usual if found.change_rate(found.items(each))] or usual
    usual.sort(key=lambda each: (each.basis > STATED, found.heading_ranks.get(each.column)))
    return by_column[found.first_or_ask("choice", usual).column]


def _answer_column(found: Candidates, choice: Coding | None, besides: str = "") -> Coding | None:
    """A column that names the same right item whenever a board comes again."""
    for answer in found.answers(choice):
        items = found.items(answer)
        is_steady = answer.column != besides and found.change_rate(items) <= _STEADY / 2
        if choice and answer.codes not in (BY_ITEM, BY_SIDE, choice.codes):
            # Nothing says which way round its codes go, so the choices must mostly agree with it.
            is_steady &= found.repeats() >= ENOUGH and share(items == found.items(choice)) > 0.5
        if is_steady or answer.column == found.sample.columns.get("answer"):
            return answer
    return None


def _is_marked(found: Candidates) -> bool:
    """Whether the boards are written so as to show their right item, as in “B>C”."""
    marks = marked_answers(found.sample)
    is_steady = found.change_rate(found.boards.item_at(marks)) <= _STEADY / 2
    return found.may_score and share(marks >= 0) > 0.5 and is_steady
