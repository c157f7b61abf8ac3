"""Harris's production-rule stack: a trained subject as an ordered list of rules."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence

import numpy as np

from tiapp.errors import UserError, suggest
from tiapp.models.base import Board, Explanation, Moment, Parameter, Subject, Task, Variable, edit
from tiapp.models.base.random import below, happens, pick
from tiapp.models.families import rules
from tiapp.models.families.boards import another, copies, different_items
from tiapp.models.families.pretrained import UNCHANGED, describe_forcing
from tiapp.models.families.rules import ACTIONS, AVOID, BRYSON_AND_LEONG, SELECT, select_chance

HELP = f"""\
A subject that has already been trained, as a list of rules. The first rule whose item is on the
board fires. *Select* takes that item; *avoid* takes another, at random. If no rule applies, the
subject guesses. **This model does not learn.**

## Writing a stack

`s(A)a(E)a(D)s(B)` means select A, else avoid E, else avoid D, else select B. `?(C)` tosses a coin
between the two actions. A `stack` from a two-tier agent's results can be pasted in.

Left empty, each agent is given a correct stack at random. A correct stack works inwards: each rule
selects the best item left or avoids the worst. A series of N items has 2^(N − 1) of them, all
equally likely here. For five items that is 16, of which triads tell 8 apart.

Every correct stack gets every pair right. Over all triads, the correct stacks together take the
best item 75% of the time, the middle one 25%, and the worst never.

## Source

Harris (1988) and Harris and McGonigle (1994), as described in: {BRYSON_AND_LEONG}
"""

Rule = tuple[int, int]  # an item, and its lean: 1 select, -1 avoid, 0 either
_LEANS = {"s": 1, "select": 1, "a": -1, "avoid": -1, "?": 0}
_OPENING = re.compile(r"(select|avoid|[sa?]) ?\( ?", re.IGNORECASE | re.ASCII)
_BETWEEN = " ,;"


class RuleStack(Subject):
    title = "Rule stack"
    summary = "A trained subject as an ordered list of select and avoid rules (Harris 1988)."
    help = HELP
    parameters = (
        Parameter(
            "stack",
            "",
            "Rules from the top down, such as s(A)a(E)a(D)s(B). Empty draws a correct stack.",
            structural=True,
        ),
    )
    variables = (Variable("priority", "Rule priority"),)
    columns = (rules.ATTENDED, rules.ACTION)
    pretrained = True
    stack: str

    def prepare(self) -> None:
        self.premises = np.array(self.task.premises, np.int64).reshape(-1, 2)
        self.written = np.array(parse_stack(self.stack, self.task.names), np.int64).reshape(-1, 2)
        self.shares = np.zeros(3)  # scratch for `chances`

    def start(self) -> None:
        items, total = len(self.items), 0.0
        self.priority = np.full(items, math.nan)  # NaN for an item that has no rule
        self.leans = np.zeros(items)
        self.attended = self.action = -1  # on the last trial; -1 for a guess
        for place in range(len(self.written) if len(self.written) else items):
            if len(self.written):
                item, lean = self.written[place, 0], self.written[place, 1]
            else:
                item = self.draw_rule()
                if item < 0:
                    break
                lean = safe_lean(self.premises, self.priority, item)
            self.priority[item], self.leans[item] = items - place, lean
            total += items - place
        for item in self.items:
            self.priority[item] /= total

    def draw_rule(self) -> int:
        """An item whose rule could come next in a correct stack, or -1 if the stack is complete."""
        drawn, options = -1, 0
        for item in self.items:
            if safe_lean(self.premises, self.priority, item) != 0:
                options += 1
                if below(self.stream, options) == 0:
                    drawn = item
        return drawn

    def first_rule(self, board: Board) -> int:
        """The item on the board whose rule is highest in the stack, or -1 if none has a rule."""
        first, top = -1, -1.0
        for item in board:
            if self.priority[item] > top:
                first, top = item, self.priority[item]
        return first

    def choose(self, board: Board) -> int:
        self.attended = item = self.first_rule(board)
        if item < 0:
            self.action = -1
            return board[pick(self.stream, self.chances(board), len(board))]
        self.action = SELECT if happens(self.stream, select_chance(self.leans[item])) else AVOID
        return item if self.action == SELECT else another(board, item, self.stream)

    def chances(self, board: Board) -> np.ndarray:
        first = self.first_rule(board)
        for position, item in enumerate(board):
            guess = 1.0 / (different_items(board) * copies(board, item))
            self.shares[position] = guess if first < 0 else 0.0
        if first >= 0:
            select = select_chance(self.leans[first])
            rules.add_firing(board, board.index(first), 1.0, select, self.shares)
        return self.shares[: len(board)]

    def rule_for(self, item: int) -> tuple[float, float]:
        return self.priority[item], self.leans[item]

    @edit("Set a rule", rules.RULE_ACTION, rules.RULE_PLACE)
    def rule(self, item: int, action: str, place: int) -> None:
        rules.place_rule(self.priority, item, place)
        self.leans[item] = _LEANS[action]

    def validate(self, board_sizes: frozenset[int]) -> str | None:
        try:
            written = parse_stack(self.stack, self.task.names)
        except UserError as error:
            return str(error)
        if not written and is_circular(self.task):
            return (
                "No rule stack gets every premise of a circle right, so none can be drawn. "
                f'Write one, as in stack = "{format_stack([(0, 1), (1, 1)], self.task.names)}".'
            )
        return None

    def explain(self, moment: Moment) -> Explanation:
        item, taken = self.attended, moment.name_at(moment.intended)
        if item < 0:
            guess = f"It guessed {taken}.{describe_forcing(moment)}"
            return Explanation("No rule names an item on the board.", guess, UNCHANGED)
        name, place = moment.names[item], int((self.priority >= self.priority[item]).sum())
        says = (
            f"says {ACTIONS[self.action]}, so"
            if self.leans[item]
            else "is undecided, and by chance"
        )
        fired = rules.describe_firing(name, self.action, taken, len(set(moment.board)) - 1)
        return Explanation(
            attend=f"The first rule that applies is rule {place}, for {name}.",
            act=f"That rule {says} {fired}.{describe_forcing(moment)}",
            learn=UNCHANGED,
            attended=moment.board.index(item),
            action=ACTIONS[self.action],
        )


def safe_lean(premises: np.ndarray, priority: np.ndarray, item: int) -> int:
    """1 if the item wins every premise still without a rule, -1 if it loses them all, else 0."""
    wins = loses = False
    for index in range(len(premises)):
        better, worse = premises[index, 0], premises[index, 1]
        if math.isnan(priority[better]) and math.isnan(priority[worse]):
            wins, loses = wins or better == item, loses or worse == item
    return int(wins) - int(loses)


def parse_stack(text: str, names: Sequence[str]) -> list[Rule]:
    """The rules of a stack such as “s(A)a(E)”, top first. A name may itself hold brackets."""
    rest = unicodedata.normalize("NFC", " ".join(text.split()))
    longest_first = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    closing = re.compile(rf"({longest_first}) ?\)")
    leans: dict[int, int] = {}
    while rest := rest.lstrip(_BETWEEN):
        place = f"Rule {len(leans) + 1} of the stack"
        opened = _OPENING.match(rest)
        if not opened or ")" not in rest:
            example = f"s({names[0]}) to select or a({names[-1]}) to avoid"
            raise UserError(f"{place}, at “{rest[:20]}”, is not a rule. Write {example}.")
        named = closing.match(rest, opened.end())
        if not named:
            name = rest[opened.end() :].partition(")")[0].strip()[:70]
            raise UserError(f"{place} names “{name}”, not in the series. {suggest(name, names)}")
        if (item := names.index(named[1])) in leans:
            raise UserError(f"{place} is a second rule for “{named[1]}”. Remove one.")
        leans[item] = _LEANS[opened[1].lower()]
        rest = rest[named.end() :]
    return list(leans.items())


def format_stack(stack: Sequence[Rule], names: Sequence[str]) -> str:
    return "".join(f"{'a?s'[lean + 1]}({names[item]})" for item, lean in stack)


def correct_stacks(task: Task) -> Iterator[tuple[Rule, ...]]:
    """Every stack that gets all the premises right, with no rule to spare. A circle has none."""
    premises, priority = np.array(task.premises).reshape(-1, 2), np.full(task.items, math.nan)
    if is_circular(task):
        return

    def following(stack: tuple[Rule, ...]) -> Iterator[tuple[Rule, ...]]:
        leans = [(item, safe_lean(premises, priority, item)) for item in range(task.items)]
        options = [rule for rule in leans if rule[1]]
        if not options:
            yield stack
        for item, lean in options:
            priority[item] = 1.0
            yield from following((*stack, (item, lean)))
            priority[item] = math.nan

    yield from following(())


def is_circular(task: Task) -> bool:
    left = set(task.premises)
    while left:
        losers = {worse for _, worse in left}
        beneath = {premise for premise in left if premise[0] in losers}
        if beneath == left:
            return True
        left = beneath
    return False
