"""Widgets that edit one value. Scrolling a form never changes those that pass under the pointer."""

import math
from collections.abc import Mapping
from typing import Any

from PySide6.QtCore import QLocale, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QValidator, QWheelEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDoubleSpinBox,
    QLineEdit,
    QPlainTextEdit,
    QSlider,
    QStyle,
    QStyleOptionComboBox,
    QToolTip,
)


class NumberBox(QDoubleSpinBox):
    """A number with only the digits it needs. A decimal comma is read as a point."""

    def __init__(self, low: float, high: float, whole: bool = False, step: float = 1) -> None:
        super().__init__()
        self.setLocale(QLocale.c())
        self.setDecimals(0 if whole else 10)
        self.setRange(low, high)
        self.setSingleStep(step)
        self.setKeyboardTracking(False)
        self.setCorrectionMode(QDoubleSpinBox.CorrectionMode.CorrectToNearestValue)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumWidth(84)

    def number(self) -> float:
        """The value, as an int if the box takes whole numbers."""
        return self.value() if self.decimals() else int(self.value())

    def textFromValue(self, value: float) -> str:
        return f"{value:.10f}".rstrip("0").rstrip(".")

    def valueFromText(self, text: str) -> float:
        return super().valueFromText(self._tidied(text))

    def validate(self, text: str, position: int) -> tuple[QValidator.State, str, int]:
        if self._is_too_large(text):  # Qt would drop the digit, and so read 80 as 0
            return QValidator.State.Intermediate, text, position
        return super().validate(self._tidied(text), position)[0], text, position

    def fixup(self, text: str) -> str:
        """A number that is too large is refused whole, with the reason."""
        if not self._is_too_large(text):
            return text
        reason = f"{text} is too large. The most is {self.textFromValue(self.maximum())}."
        place = self.mapToGlobal(self.rect().bottomLeft())
        # Later, since the focus may be on its way elsewhere, and its arrival closes any tip.
        QTimer.singleShot(0, self, lambda: QToolTip.showText(place, reason, self))
        return self.textFromValue(self.value())

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self.hasFocus():
            super().wheelEvent(event)
        else:
            event.ignore()

    def _is_too_large(self, text: str) -> bool:
        number, is_number = self.locale().toDouble(self._tidied(text))
        return is_number and number > self.maximum()

    def _tidied(self, text: str) -> str:
        return text.replace(",", "." if self.decimals() else "")


class Slider(QSlider):
    """Sets and follows `box`, over the part of its range that lies within `reach` of zero."""

    def __init__(self, box: NumberBox, reach: float) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self._box = box
        low, high = max(box.minimum(), -reach), min(box.maximum(), reach)
        digits = max(0, 2 - math.floor(math.log10(high - low or 1))) if box.decimals() else 0
        self._scale = 10**digits
        self.setRange(math.ceil(low * self._scale), math.floor(high * self._scale))
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName(box.accessibleName())
        self.setAccessibleDescription(box.accessibleDescription())
        self.setToolTip(box.toolTip())
        self._follow()
        self.valueChanged.connect(self._slide)
        box.valueChanged.connect(self._follow)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()

    def _slide(self, steps: int) -> None:
        self._box.setValue(steps / self._scale)

    def _follow(self) -> None:
        steps = round(self._box.value() * self._scale)
        with QSignalBlocker(self):
            self.setValue(max(self.minimum(), min(steps, self.maximum())))


class Choice(QComboBox):
    """A drop-down list of `options`, as {value: words}, with room for so many `letters`."""

    def __init__(
        self, options: Mapping[Any, str] | None = None, name: str = "", letters: int = 6
    ) -> None:
        super().__init__(maxVisibleItems=24, minimumContentsLength=letters)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.options: Mapping[Any, str] = {}
        self.offer(options or {})

    def offer(self, options: Mapping[Any, str], current: Any = None) -> None:
        """Show these options and choose `current`, sending no signal."""
        with QSignalBlocker(self):
            if list(options.items()) != list(self.options.items()):
                self.options = options
                self.clear()
                for value, words in options.items():
                    self.addItem(words, value)
            self.choose(current)

    def choose(self, value: Any) -> None:
        """Choose this option, or the first if there is no such one."""
        self.setCurrentIndex(list(self.options).index(value) if value in self.options else 0)

    def initStyleOption(self, option: QStyleOptionComboBox) -> None:
        """Words that do not fit end in an ellipsis. Qt would cut through a letter."""
        super().initStyleOption(option)
        part = QStyle.ComplexControl.CC_ComboBox, option, QStyle.SubControl.SC_ComboBoxEditField
        room, elide = self.style().subControlRect(*part, self).width(), Qt.TextElideMode.ElideRight
        option.currentText = self.fontMetrics().elidedText(option.currentText, elide, room)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


def line(placeholder: str = "") -> QLineEdit:
    """Text of any length: Qt's own limit would cut a long list of boards short."""
    return QLineEdit(placeholderText=placeholder, maxLength=2**31 - 1)


def paragraph(lines: int, placeholder: str = "") -> QPlainTextEdit:
    """Text with room for at least so many lines."""
    editor = QPlainTextEdit(tabChangesFocus=True, placeholderText=placeholder)
    editor.setMinimumHeight(lines * editor.fontMetrics().lineSpacing() + 20)
    return editor
