"""A number box that lets the design, and not the box, refuse a value that is too large."""

from tiapp.gui.widgets.editors import NumberBox

_MOST_TYPED = 10**12


class OpenBox(NumberBox):
    """Its arrows stop at `high`, but more can be typed, to be shown as a problem."""

    def __init__(self, low: float, high: float, whole: bool = False, step: float = 1) -> None:
        super().__init__(low, _MOST_TYPED, whole, step)
        self._high = high

    def stepBy(self, steps: int) -> None:
        if self.value() + steps * self.singleStep() > self._high:
            self.setValue(self._high)
        else:
            super().stepBy(steps)
