"""From a sheet of text to trials, step by step. Every row becomes a trial or has a reason not to.

Each step finds its candidate readings, checks them against the file's contents, and then takes the
one that is borne out or raises a Question.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tiapp.data.importing.boards.columns import find_boards, lists_sides
from tiapp.data.importing.boards.parsing import position_of
from tiapp.data.importing.fields import FIELDS, check_codes, given_columns
from tiapp.data.importing.files.pooling import without
from tiapp.data.importing.files.sheet import Sheet
from tiapp.data.importing.measures import best_items
from tiapp.data.importing.own_tables import original_names, restore
from tiapp.data.importing.question import Question, Reading
from tiapp.data.importing.recipe import Recipe
from tiapp.data.importing.report import UNREAD, Imported, Tally
from tiapp.data.importing.responses import latency
from tiapp.data.importing.responses.reading import read_responses
from tiapp.data.importing.rewards.reading import with_rewards
from tiapp.data.importing.series.choosing import choose_orders, leave_out_stray_items
from tiapp.data.importing.series.numbering import number_items
from tiapp.data.importing.state import ImportState
from tiapp.data.importing.structure import phases, rows, sessions, subjects
from tiapp.data.importing.structure.corrections import find_corrections
from tiapp.data.importing.structure.pools import check_copies, check_files, check_readable
from tiapp.data.importing.trials import Trials, rearrange, under_orders
from tiapp.design import Series
from tiapp.engine.plan import PROBE, REWARD
from tiapp.engine.run_state import TRIAL
from tiapp.errors import UserError
from tiapp.words import counted

_MOST_QUESTIONS = 3  # in a row, in trying out a reading


def convert(sheet: Sheet, recipe: Recipe) -> Imported:
    """The trials in a sheet, or a Question whose readings have each been tried."""
    return finish(begin(sheet, recipe), sheet)


def begin(sheet: Sheet, recipe: Recipe) -> ImportState:
    return ImportState(without(sheet, recipe.skip), recipe)


def finish(state: ImportState, sheet: Sheet) -> Imported:
    """As `convert`. If it fails, the state still tells which columns were found."""
    try:
        return _steps(state)
    except Question as question:
        readings = _tried(sheet, question.readings)
        raise Question(question.doubt, question.asked, readings) from None


def _steps(state: ImportState) -> Imported:
    """Every step of an import, in order. Any of them may raise a Question."""
    check_readable(state)
    state.columns |= given_columns(state.sheet, state.recipe.columns)
    check_codes(state.recipe.codes)
    rows.leave_out_other_rows(state)
    subjects.find_subjects(state)
    subjects.fill_merged_cells(state)

    find_boards(state)
    check_files(state)
    read_responses(state)
    rows.sort_by_subject(state)
    times = latency.read_latency(state)
    latency.leave_out_untimed(state, times)
    leave_out_stray_items(state)
    check_files(state)

    phases.find_phases(state)
    state.take("session", state.varies_within_subjects)
    rows.check_losses(state)
    subjects.check_subject_column(state)
    subjects.find_groups(state)
    check_copies(state)
    rows.put_in_order(state)
    phases.order_phases(state)
    find_corrections(state)
    rows.refuse_counts(state)
    rows.check_one_row_a_trial(state)
    sessions.number_sessions_and_lists(state)

    orders, origin = choose_orders(state)
    trials = with_rewards(state, _trials(state, *number_items(state, orders), times))
    columns = {field: state.columns[field] for field in FIELDS if field in state.columns}
    report = (columns, origin, state.left_out, state.notes, state.warnings)
    return Imported(state.sheet, state.recipe, trials, *report)


def _trials(
    state: ImportState,
    orders: tuple[Series, ...],
    index: np.ndarray,
    boards: np.ndarray,
    times: np.ndarray | None,
) -> Trials:
    """The trials, but for their rewards."""
    made = np.zeros(len(boards), TRIAL)
    made["board"], made["series"] = boards, index
    made["answer"] = under_orders(Series.answers, orders, index, boards)
    if state.taken is None:
        made = _with_derived_choices(state, made)
    else:
        made["position"] = state.taken[state.rows]
    kept = state.rows
    agent, phase = state.agent.on(kept), state.phase.on(kept)
    starts = np.searchsorted(agent.codes, np.arange(len(agent.values)))
    made["agent"], made["phase"], made["intended"] = agent.codes + 1, phase.codes, made["position"]
    made["trial"] = np.arange(len(made)) - starts[agent.codes] + 1
    made["session"], made["list"] = state.session[kept], state.list_number[kept]
    made["correction"] = state.correction[kept]
    if state.sheet.is_ours:
        has_positions = restore(state, made)
    else:  # a file in which every choice is the first item lists the chosen one first
        has_positions = lists_sides(state) and (bool(np.ptp(made["position"])) or len(made) < 20)
    if not has_positions:
        _shuffle_boards(made)
    groups = [state.group.at(row) or "unnamed" for row in kept[starts]] if state.group else []
    return Trials(
        made,
        orders[0],
        tuple(agent.values),
        tuple(phase.values),
        np.zeros(len(made), bool),
        has_positions,
        None if times is None else times[kept],
        orders,
        tuple(groups),
        file_names=tuple(name for path in state.sheet.files for name in original_names(path)),
    )


def _with_derived_choices(state: ImportState, made: np.ndarray) -> np.ndarray:
    """The rows whose choice follows from their score, with that choice."""
    state.notes.append("Each choice is derived from its score and the series.")
    boards, rows_before = made["board"], state.rows
    # After an error on a pair, the choice is the item that is not the right one.
    chosen = best_items(boards, made["answer"], state.flags[rows_before])
    made["position"] = position_of(chosen, boards)
    for lost, reason in (
        (made["answer"] < 0, "no right answer in the series, so the choice is unknown"),
        (chosen < 0, "an error on a triad, which does not tell the choice"),
    ):
        unusable = np.zeros(len(state.sheet), bool)
        unusable[rows_before[lost]] = True
        state.leave_out(unusable, reason, kind=UNREAD)
    if len(state.rows) < len(made):
        rows.check_losses(state)
    return made[chosen >= 0]


def _shuffle_boards(made: np.ndarray) -> None:
    """Shuffle boards with unrecorded positions, so that a model cannot learn to take the first."""
    boards = np.sort(made["board"].astype(np.uint8)).view(np.int8)  # whatever their listed order
    keys = np.random.default_rng(0).random(boards.shape) + (boards < 0)
    rearrange(made, np.take_along_axis(boards, keys.argsort(), axis=1))


def _tried(sheet: Sheet, readings: Sequence[Reading]) -> list[Reading]:
    """The readings that lead to trials, each with its accuracy and whatever sets it apart."""
    results = {k: found for k, each in enumerate(readings) if (found := _try(sheet, each.recipe))}
    facts = {k: _facts(trials) for k, trials in results.items()}
    tried = []
    for k, own in facts.items():
        telling = [
            fact
            for n, fact in enumerate(own)
            if n < 2 or any(other[n] != fact for other in facts.values())
            if fact.removeprefix("series ") not in readings[k].meaning  # nor is it empty
        ]
        accuracy = Tally.of(results[k].rows).accuracy
        tried.append(replace(readings[k], accuracy=accuracy, outcome=", ".join(telling)))
    return tried or list(readings)


def _try(sheet: Sheet, recipe: Recipe, questions: int = _MOST_QUESTIONS) -> Trials | None:
    """The trials that a recipe gives, if any further question gets its first workable answer."""
    try:
        return _steps(begin(sheet, recipe)).trials
    except Question as question:
        answers = (_try(sheet, each.recipe, questions - 1) for each in question.readings)
        return next(filter(None, answers), None) if questions else None
    except UserError:
        return None


def _facts(trials: Trials) -> list[str]:
    """What a reading gives. The first two are always told, and the rest if readings differ."""
    tally, rewarded = Tally.of(trials.rows), trials.rows["rewarded"]
    silent, lists = int((rewarded == PROBE).sum()), len(np.unique(trials.rows["list"]))
    return [
        counted(tally.trials, "trial"),
        tally.score,
        counted(tally.subjects, "subject"),
        counted(tally.corrections, "correction") if tally.corrections else "",
        counted(lists, "list"),
        f"{int((rewarded == REWARD).sum()):,} rewarded",
        f"{silent:,} with no feedback" if silent and not trials.feedback_unknown else "",
        f"series {trials.series.text}"
        if len(trials.orders) == 1
        else counted(len(trials.orders), "order"),
    ]
