"""A model driven by hand. A board is written as letters, or as the items' numbers."""

import numpy as np

from tiapp.design.series import series_of
from tiapp.engine.stacks import stack_texts
from tiapp.models import get_model
from tiapp.models.base import Moment, Task


class Hand:
    def __init__(self, model, series=("A > B > C > D > E",), seed=1, **values):
        order = series_of(tuple(series))
        self.model, self.names = get_model(model), order.names
        self.values = self.model.defaults() | values
        self.subject = self.model.new_subject(self.values, Task(order.names, order.premises))
        self.subject.begin_agent(seed, 0)

    def board(self, letters):
        return np.array([self.names.index(k) if isinstance(k, str) else k for k in letters])

    def trial(self, letters, rewarded=None, forced=None):
        """Show a board. `rewarded` is True, False, the right item, or None for a probe."""
        board, before = self.board(letters), self.model.copy(self.subject)
        intended = self.subject.choose_position(board)
        position = intended if forced is None else letters.index(forced)
        if isinstance(rewarded, str):
            rewarded = letters[position] == rewarded
        if rewarded is not None:
            self.subject.learn_position(board, position, rewarded)
        shown, after = tuple(board.tolist()), self.model.copy(self.subject)
        return Moment(
            self.names, self.values, before, after, shown, position, intended, None, rewarded
        )

    def explained(self, *trial, **options):
        return self.model.explain(self.trial(*trial, **options))

    def take(self, item, board, rewarded):
        return self.explained(board, rewarded, item)

    def chances(self, letters):
        """The chance of each different item, in the order in which the board first shows it."""
        self.subject.write_chances(self.board(letters), out := np.zeros(3))
        return out[[letters.index(letter) for letter in dict.fromkeys(letters)]].tolist()

    def shares(self, letters, trials=1500):
        """As `chances`, but counted over probes."""
        board = self.board(letters)
        taken = [letters[self.subject.choose_position(board)] for _ in range(trials)]
        return [taken.count(letter) / trials for letter in dict.fromkeys(letters)]

    def reported(self, letters):
        out = np.zeros(len(self.model.columns))
        for learned in (False, True):
            self.subject.write_columns(self.board(letters), -1, learned, out)
        return {column.name: value for column, value in zip(self.model.columns, out, strict=True)}

    def edit(self, item, **values):
        self.subject.rule(self.names.index(item), **values)

    @property
    def stack(self):
        return stack_texts(self.model.rules(self.subject)[None], self.names)[1][0]
