"""A strip that shows a background task's progress and offers to cancel it."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from tiapp.gui.tasks import TaskRunner
from tiapp.gui.widgets.basics import ElidedLabel, button, row

_DELAY_MS = 200  # quicker tasks never show it, so live updates do not flicker
_STEPS = 1000


class ProgressStrip(QWidget):
    """Shows itself while `runner` is busy."""

    def __init__(self, runner: TaskRunner) -> None:
        super().__init__()
        self.label = ElidedLabel(role="muted")
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.bar.setMinimumWidth(80)
        self.cancel_button = button("Cancel", runner.cancel)
        self.setLayout(row(self.label, self.bar, self.cancel_button, grow=[self.bar]))
        self._delay = QTimer(self, singleShot=True, interval=_DELAY_MS)
        self._delay.timeout.connect(self.show)
        runner.busy_changed.connect(self._set_busy)
        runner.progressed.connect(self._set_progress)
        self.hide()

    def _set_busy(self, busy: bool) -> None:
        if busy:
            self._delay.start()
        else:
            self._delay.stop()
            self.hide()

    def _set_progress(self, share: float, text: str) -> None:
        self.bar.setRange(0, _STEPS if share >= 0 else 0)
        self.bar.setValue(round(share * _STEPS))
        if text:
            self.label.setText(text)
