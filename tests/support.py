"""Small designs, and a subject whose choices a test dictates."""

from tiapp.design import parse_design
from tiapp.models.base import Model, Parameter, Subject


def design_of(*phases, series="A > B > C > D > E", model=None, **keys):
    """A design whose phases are named p1, p2, ... unless they name themselves."""
    named = [{"name": f"p{number}", **phase} for number, phase in enumerate(phases, 1)]
    return parse_design({"series": series, "phases": named, "model": model or {}, **keys})


class Puppet(Subject):
    """Does as the test says."""

    parameters = (Parameter("answers", "1", "What to do on each trial."),)
    faults = ("It gave up.",)

    def start(self):
        self.letters = []  # a list, so that no time goes on compiling it

    def choose(self, board):
        """Right (1), wrong (0), a fault (f) or a crash (x), as `answers` says; its last repeats."""
        self.letters.append(letter := self.answers[min(len(self.letters), len(self.answers) - 1)])
        if letter == "x":
            raise ZeroDivisionError("as told")
        ranked = [int(item) for item in self._item_numbers if item in board]
        return -1 if letter == "f" else ranked[0 if letter == "1" else -1]


PUPPET = Model(Puppet)
