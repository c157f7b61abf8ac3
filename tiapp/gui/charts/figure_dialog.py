"""Choosing a figure's panels, size and look beside a preview, and saving it."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QCheckBox, QDialog, QWidget

from tiapp import limits
from tiapp.charts import Chart, parse_range
from tiapp.errors import UserError
from tiapp.gui.dialogs import file_name
from tiapp.gui.tasks import Job, TaskRunner
from tiapp.gui.theme import PAD, colours
from tiapp.gui.widgets import Card, ElidedLabel, Label, button, column, row
from tiapp.gui.widgets.checklist import Checklist
from tiapp.gui.widgets.editors import NumberBox, line
from tiapp.gui.widgets.exporter import Exporter
from tiapp.gui.widgets.form import Form

_KINDS = "PDF (*.pdf);;SVG (*.svg);;PNG (*.png)"
_PREVIEW_DPI = 170


class FigureDialog(QDialog):
    """`charts` are offered as panels, with only the `chosen` one ticked."""

    def __init__(
        self, parent: QWidget, charts: Sequence[Chart], chosen: int, item_colours: Mapping[int, str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Save a figure")
        self._charts, self._item_colours = charts, item_colours
        self.panels = Checklist("Panels", most_rows=6)
        self.panels.offer({str(k): chart.title for k, chart in enumerate(charts)}, [str(chosen)])
        self.form = _form()
        self.problem = Label(role="error", wrap=True)
        self.preview, self.status = _Preview(), ElidedLabel(role="small")
        self.exporter, self.runner = Exporter(self), TaskRunner(self)
        self.save_button = button("Save…", self._save, "primary")
        self.save_button.setAutoDefault(False)  # Enter in a field only redraws
        close = button("Close", self.reject)
        close.setAutoDefault(False)

        panels = Card("Panels", self.panels)
        look = Card("Size and look", self.form, self.problem, None)
        for card in (panels, look):
            card.setFixedWidth(310)
        settings = column(panels, look, grow=[look])
        buttons = row(self.status, close, self.save_button, grow=[self.status])
        middle = row(settings, self.preview, grow=[self.preview])
        self.setLayout(column(middle, self.exporter.progress, buttons, margin=PAD))
        panels.setVisible(len(charts) > 1)
        self.resize(1000, 620)

        self.panels.edited.connect(self._redraw)
        self.form.edited.connect(self._redraw)
        self.runner.finished.connect(self._show)
        self.exporter.exported.connect(self.status.setText)
        self.finished.connect(self._finish)
        self._redraw()

    def _ticked(self) -> list[Chart]:
        return [self._charts[int(key)] for key in self.panels.ticked()]

    def _redraw(self) -> None:
        charts = self._ticked()
        self.form.show_row("columns", len(charts) > 1)
        self.runner.start(partial(_preview, charts, self.form.values(), self._item_colours))

    def _show(self, result: QImage | str) -> None:
        image, problem = (None, result) if isinstance(result, str) else (result, "")
        self.problem.say(problem)
        self.save_button.setEnabled(not problem)
        self.preview.show_image(image)

    def _save(self) -> None:
        self.save_button.setFocus()  # which enters a value that is still being typed
        charts, values, item_colours = self._ticked(), self.form.values(), self._item_colours

        def write(path: Path, job: Job) -> str:
            from tiapp.charts.figure import write_figure  # matplotlib is slow to import

            write_figure(charts, path, _options(values, item_colours))
            return f"Saved {path.name}"

        name = file_name(charts[0].title, ".pdf") if len(charts) == 1 else "figure.pdf"
        self.exporter.save_file("Save the figure", name, _KINDS, write)

    def _finish(self) -> None:
        self.runner.shutdown()
        self.exporter.runner.shutdown()
        self.deleteLater()


def _form() -> Form:
    def optional(most: int) -> NumberBox:
        box = NumberBox(0, most, whole=True)
        box.setSpecialValueText("Automatic")
        return box

    form, most = Form(), limits.FIGURE_MM[1]
    form.add("width", "Width (mm)", optional(most), "A journal's column is about 85 mm wide.")
    form.add("height", "Height (mm)", optional(most))
    form.add("font_size", "Font (points)", NumberBox(*limits.FIGURE_FONT))
    form.add("columns", "Columns", optional(limits.PANELS), "How many panels stand side by side.")
    form.add("title", "Title", line("The chart’s own"), "A space leaves the title out.")
    for axis in "xy":
        tip = "The lowest and highest value, such as “0 to 100”."
        form.add(f"{axis}_range", f"{axis} range", line("Automatic"), tip)
    form.add("greyscale", "Greyscale", QCheckBox())
    form.add("notes", "Notes beneath the charts", QCheckBox())
    form.set_values({"font_size": 9, "notes": True})
    return form


def _options(values: Mapping[str, Any], item_colours: Mapping[int, str]) -> Any:
    from tiapp.charts.figure import FigureOptions

    automatic = {key: values[key] or None for key in ("width", "height", "columns")}
    ranges = {key: parse_range(values[key]) for key in ("x_range", "y_range")}
    title = values["title"].strip() if values["title"] else None
    given = {**values, **automatic, **ranges, "title": title, "item_colours": item_colours}
    return FigureOptions(**given)


def _preview(
    charts: list[Chart], values: Mapping[str, Any], item_colours: Mapping[int, str], job: Job
) -> QImage | str:
    """The figure's picture, or why it cannot be drawn."""
    from tiapp.charts.figure import render

    try:
        return QImage.fromData(render(charts, "png", _options(values, item_colours), _PREVIEW_DPI))
    except UserError as error:
        return str(error)


class _Preview(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Preview of the figure")
        self.image: QImage | None = None
        self._message = "Drawing…"

    def show_image(self, image: QImage | None) -> None:
        self.image, self._message = image, "No preview"
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            if self.image is None:
                painter.setPen(colours().muted)
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter, self._message)
                return
            ratio = self.devicePixelRatioF()
            smooth = Qt.TransformationMode.SmoothTransformation
            fitted = self.image.scaled(
                self.size() * ratio, Qt.AspectRatioMode.KeepAspectRatio, smooth
            )
            page = QRectF(0, 0, fitted.width() / ratio - 1, fitted.height() / ratio - 1)
            page.moveCenter(QRectF(self.rect()).center())
            painter.drawImage(page, fitted)
            painter.setPen(colours().border)
            painter.drawRect(page)
