"""A trial in plain words. It is told from what happened, so it serves every model alike."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from tiapp.design import Intervention
from tiapp.engine.probing import is_exact, probe, tests_a_board
from tiapp.engine.session import Frame, Session
from tiapp.models.base import Model, ModelError, Moment
from tiapp.models.base.adapter import Adapter
from tiapp.models.base.narration import listed_values, percent
from tiapp.words import counted, listed

Chances = dict[int, float]  # of taking each item on the board


_EVEN = 0.005  # chances closer than this read the same as percentages
_SEARCHED_TRIALS = 20_000  # a longer history is too slow to search at every frame
_MOST_NAMED = 4
_UNKNOWN = "What it made of that will show in its later choices."


@dataclass(frozen=True)
class Story:
    """Each part is whole sentences."""

    news: str  # what has changed since the last trial, if anything
    shown: str
    leaning: str  # how sure the model was; empty if it states no chances
    choice: str
    outcome: str
    learning: str


def tell(session: Session, frame: Frame) -> Story:
    """The story of `frame`'s trial."""
    moment, history, index = frame.in_series, session.history, frame.trial - 1
    row, replayed = history.trials[index], session.script is not None

    def by_item(by_position: np.ndarray) -> Chances:
        chances = dict.fromkeys(moment.board, 0.0)
        for item, chance in zip(moment.board, by_position.tolist(), strict=False):
            chances[item] += chance
        return chances

    before = by_item(history.expected[index]) if len(history.expected) else {}
    return Story(
        news=" ".join(_news(session, index)),
        shown=_shown(moment, history.trials[: index + 1], replayed),
        leaning=_leaning(moment, session.model, before, "The model" if replayed else "It"),
        choice=_choice(moment, before, bool(row["forced"]), replayed),
        outcome=" ".join(_outcome(moment, session.model, float(row["amount"]), replayed)),
        learning=_learning(moment, session.model, before, by_item),
    )


def _news(session: Session, index: int) -> list[str]:
    if index == 0:
        return []
    last, row = session.history.trials[index - 1 : index + 1]
    steps = (step for trial, step in session.interventions if trial == index and not step.present)
    news = [_intervention(step, session.model) for step in steps]
    if row["session"] != last["session"]:
        news.append(f"Session {row['session']:,} begins.")
    if delay := _delay_before(session, index):
        effect = "" if session.model.forgets else ", in which this model forgets nothing"
        news.append(f"There has been a delay as long as {counted(delay, 'trial')}{effect}.")
    old, new = session.orders[last["series"]], session.orders[row["series"]]
    if row["list"] != last["list"]:
        news.append(f"List {row['list']:,} begins: the same names now stand for new items.")
    order = " ".join(new.text.split())
    if set(new.premises) == {(worse, better) for better, worse in old.premises}:
        news.append(f"The order has been reversed: it is now {order}.")
    elif set(new.premises) != set(old.premises):
        news.append(f"The order has changed: it is now {order}.")
    return news


def _intervention(step: Intervention, model: Model) -> str:
    if step.set is not None:
        what = listed_values(step.set, model.parameters)
    else:
        what = next(edit.title for edit in model.edits if edit.name == step.edit)
    return f"There has been an intervention ({what})."


def _delay_before(session: Session, index: int) -> int:
    """A phase's delay comes before each of its sessions, except the first of the run."""
    trials, phases = session.history.trials, session.design.phases
    row = trials[index]
    if session.script or row["phase"] >= len(phases) or not phases[row["phase"]].delay:
        return 0
    regular = (at for at in range(index - 1, -1, -1) if trials[at]["phase"] < len(phases))
    if (last := next(regular, None)) is None:
        return 0
    phase_ended = last + 1 in session.history.phases["last_trial"]
    opens = phase_ended or trials[last]["session"] != row["session"]
    return phases[row["phase"]].delay if opens else 0


def _shown(moment: Moment, trials: np.ndarray, replayed: bool) -> str:
    items = [
        moment.names[item] + (" (twice)" if moment.board.count(item) > 1 else "")
        for item in dict.fromkeys(moment.board)
    ]
    shown = f"{'The subject' if replayed else 'It'} was shown {listed(items)}"
    if trials[-1]["correction"]:
        return f"{shown} again, after an error."
    if moment.rewarded is None and _never_taught(trials):
        return f"{shown}, which had never been taught together."
    return f"{shown}."


def _never_taught(trials: np.ndarray) -> bool:
    """Whether no two of the last trial's items have shared a board with feedback, in its list."""
    if len(trials) > _SEARCHED_TRIALS:
        return False
    boards = trials["board"][(trials["rewarded"] >= 0) & (trials["list"] == trials[-1]["list"])]
    present = [(boards == item).any(axis=1) for item in set(trials[-1]["board"].tolist()) - {-1}]
    return not (np.sum(present, axis=0) > 1).any()


def _leaning(moment: Moment, model: Model, chances: Chances, who: str) -> str:
    if not chances or np.isnan(list(chances.values())).any():
        return ""
    best = max(chances.values())
    favourites = [moment.names[item] for item in chances if best - chances[item] < _EVEN]
    if len(favourites) == len(chances):
        return f"{who} had no preference."
    if favourites[1:]:
        return f"{who} was torn between {listed(favourites)} ({percent(best)} each)."
    if model.needs_compiling:  # a network's chances hold for one random start only
        return f"{who} leaned to {favourites[0]} this time."
    if best == 1:
        return f"{who} was sure of {favourites[0]}."
    slight = best - min(chances.values()) < 0.2
    how = "was nearly sure of" if best >= 0.9 else "leaned slightly to" if slight else "leaned to"
    return f"{who} {how} {favourites[0]} ({percent(best)})."


def _choice(moment: Moment, chances: Chances, forced: bool, replayed: bool) -> str:
    taken = moment.names[moment.choice]
    if replayed:
        return f"The subject took {taken}."
    if moment.overruled:
        return f"It chose {moment.name_at(moment.intended)}, but was made to take {taken}."
    if forced:
        return f"It was made to take {taken}, which was its own choice too."
    if chances and max(chances.values()) - chances[moment.choice] >= _EVEN:
        return f"By chance it took {taken} ({percent(chances[moment.choice])})."
    return f"It took {taken}."


def _outcome(moment: Moment, model: Model, amount: float, replayed: bool) -> list[str]:
    """The reward goes by the item taken, and an error by the item chosen."""
    taken, right = moment.names[moment.choice], moment.choice == moment.answer
    if moment.answer is None:
        verdict = "This board has no right answer"
    elif right:
        verdict = f"{taken} was right"
    else:
        verdict = f"{taken} was wrong (the answer was {moment.names[moment.answer]})"
    if moment.rewarded is None:
        said = [f"{verdict}.", "This was a test, with no feedback."]
    else:
        size = f"a reward of {amount:g}" if amount != 1 else "a reward"
        earned = f"earned {size}" if moment.rewarded else "earned no reward"
        if moment.answer is None:
            said = [f"{verdict}.", f"{taken} {earned}."]
        elif right == moment.rewarded:
            said = [f"{verdict}, and {earned}."]
        else:
            said = [f"{verdict}, but {earned} this time."]
        if amount != 1 and not moment.rewarded:
            said.append(f"A reward would have been worth {amount:g}.")
        elif amount != 1 and not model.uses_amount:
            said.append("This model takes no notice of a reward's size.")
    if moment.overruled and moment.answer is not None and not replayed:
        counts = "right" if moment.board[moment.intended] == moment.answer else "an error"
        said.append(f"Its own choice, {moment.name_at(moment.intended)}, counts as {counts}.")
    return said


def _learning(
    moment: Moment, model: Model, before: Chances, by_item: Callable[[np.ndarray], Chances]
) -> str:
    """How the trial changed the model's chances on this board or, failing that, its variables."""
    if model.pretrained:
        return "This model does not learn."
    if moment.rewarded is None:
        return "It learns nothing from a test."
    learned = moment.learned or moment.after
    with suppress(ModelError):  # if the trial has broken a user's model, the next one says so
        if model.needs_compiling:
            return _retested(moment, model, learned) if model.built_in else _UNKNOWN
        if not is_exact(model, learned):
            return _moved(moment, model, learned) or _UNKNOWN
        with model.blamed():
            (asked := model.copy(learned)).note_taken(moment.before._last_item)  # not learning
            asked.write_chances(np.array(moment.board), chances := np.zeros(3))
        if shift := _shift(moment, before, by_item(chances)):
            return shift
        same = "On this board, it would choose much as before."
        return f"{_moved(moment, model, learned)} {same}".strip()
    return _UNKNOWN


def _retested(moment: Moment, model: Model, learned: Adapter) -> str:
    """A network's chances hold for one random start, so copies of it take the same few tests."""
    board = np.array([moment.board])
    tests, taken = tests_a_board(model, learned, board), board[0] == moment.choice
    shares = (probe(model, subject, board)[0, taken].sum() for subject in (moment.before, learned))
    old, new = (f"{tests * share:.0f}" for share in shares)
    change = "as before" if old == new else f"against {old} before this trial"
    name = moment.names[moment.choice]
    return f"Copies of it now take {name} in {new} of {tests} tests, {change}."


def _shift(moment: Moment, before: Chances, after: Chances) -> str:
    more = [item for item in before if after[item] - before[item] >= _EVEN]
    less = [item for item in before if before[item] - after[item] >= _EVEN]
    if not (more and less):
        return ""
    item = max(more, key=lambda each: after[each] - before[each])
    old, new = percent(before[item]), percent(after[item])
    likes = f"It now likes {_named(moment, more)} more and {_named(moment, less)} less."
    rise = f" Its chance of taking {moment.names[item]} here rose from {old} to {new}."
    return likes if old == new else likes + rise


def _moved(moment: Moment, model: Model, learned: Adapter) -> str:
    """Which way the first of the items' variables to have changed went."""
    old, new = np.full((2, len(model.variables), len(moment.names)), np.nan)
    with model.blamed():
        model.copy(moment.before).write_variables(old)
        model.copy(learned).write_variables(new)
    for variable, was, now in zip(model.variables, old, new, strict=True):
        changed = ~np.isclose(was, now, rtol=1e-9, atol=1e-12)
        ways = {"rose": changed & (now > was), "fell": changed & (now < was)}
        moves = [
            f"{verb} for {_named(moment, np.flatnonzero(items).tolist())}"
            for verb, items in ways.items()
            if items.any()
        ]
        if variable.per_item and moves:
            return f"{variable.label} {', and '.join(moves)}."
    return ""


def _named(moment: Moment, items: list[int]) -> str:
    if len(items) > _MOST_NAMED:
        return counted(len(items), "item")
    return listed([moment.names[item] for item in items])
