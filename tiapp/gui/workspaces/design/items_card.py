"""The items in order, each with its name and its look."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QCheckBox, QColorDialog, QMenu

from tiapp.design import Look, Series, groups, items
from tiapp.design.items import Data
from tiapp.gui import dialogs
from tiapp.gui.looks import SHAPES, Looks
from tiapp.gui.pictures import SUFFIXES, encoded_picture
from tiapp.gui.state.group_draft import GroupDraft
from tiapp.gui.tasks import TaskRunner
from tiapp.gui.theme import LIGHT
from tiapp.gui.widgets import Card, Label, column, menu_button, row, tool_button
from tiapp.gui.widgets.editors import line
from tiapp.gui.widgets.form import Field, Form
from tiapp.gui.wording import sentence
from tiapp.gui.workspaces.design.table import EditableCell, RowTable

_COLOUR_NAMES = ("Blue", "Amber", "Green", "Pink", "Vermilion", "Sky blue", "Olive", "Slate")
_SHUFFLE_TIP = (
    "Each agent sees the colours, shapes and pictures dealt to the items in another order. "
    "Models cannot see looks, so their choices stay the same."
)
_RANKS_TIP = (
    "Each agent gets the items in ranks of its own, drawn at random. The phases keep to the ranks."
)


def looks_in(draft: GroupDraft) -> Looks:
    names, looks = items.series_in(draft.data).names, draft.data["looks"]
    chosen = tuple(Look(**looks.get(name, {})) for name in names)
    return Looks(names, chosen, among=groups.item_names(draft.whole.data))


class ItemsCard(Card):
    shown = Signal(object, object, int)  # the series, its looks and the selected item

    def __init__(self, draft: GroupDraft) -> None:
        super().__init__("Items")
        self._draft = draft
        self._looks = Looks()
        self._reader = TaskRunner(self)
        self._reader.finished.connect(self._set_picture)
        tips = ("Remove the item", "Rank the item higher", "Rank the item lower")
        self.table = RowTable("Items, best first", tips, least=2)
        self.add_button = tool_button("plus", "Add an item", self.add)
        self.header.addLayout(row(self.add_button, *self.table.tools, gap=2))
        self.table.horizontalHeader().hide()
        self.table.setIconSize(QSize(20, 20))
        self.form = Form(live=True)
        self.form.add("name", "Name", line())
        self.name = self.form.fields["name"]
        self.name.editor.setAccessibleName("Name of the item")
        self.colour_button, self.shape_button, self.picture_button = looks = [
            menu_button(text, f"{text} of the item") for text in ("Colour", "Shape", "Picture")
        ]
        for look in looks:
            look.setMinimumWidth(82)  # Qt would leave room for the arrow twice
        self.shuffle, self.shuffle_items = shuffles = [
            Field(f"shuffle_{what}", f"Shuffle {what}", QCheckBox(words), tip, live=True)
            for what, words, tip in (
                ("looks", "looks", _SHUFFLE_TIP),
                ("items", "ranks", _RANKS_TIP),
            )
        ]
        boxes = row(Label("Shuffle per agent:"), *(each.editor for each in shuffles), None, gap=5)
        self.body.addWidget(self.table, 1)
        self.body.addLayout(column(self.form, row(*looks, gap=4), boxes, gap=5))

        self.table.selected.connect(self._show_item)
        self.table.moved.connect(self._move)
        self.table.removed.connect(self.remove)
        self.table.opened.connect(self.focus_name)
        self.name.edited.connect(self._rename)
        self.form.finished.connect(draft.end_undo_step)
        self.name.editor.returnPressed.connect(self.table.setFocus)
        for each in shuffles:
            each.edited.connect(self._shuffle)
        self.colour_button.menu().aboutToShow.connect(self._fill_colours)
        self.shape_button.menu().aboutToShow.connect(self._fill_shapes)
        self.picture_button.menu().addAction("Choose a file…", self._choose_picture)
        self._no_picture = self.picture_button.menu().addAction("No picture", self._remove_picture)

    @property
    def item(self) -> str:
        return self._looks.names[self.table.row]

    def refresh(self) -> None:
        data = self._draft.data
        series, self._looks = items.series_in(data), looks_in(self._draft)
        self.setEnabled(self._draft.problem_at("series") is None)
        self.heading.setText(f"Items ({len(series.names)})")
        self.table.set_rows(
            ("Item", "Premises"),
            [
                (
                    EditableCell(
                        name,
                        problem=sentence(self._draft.problem_at("item", item)),
                        icon=partial(self._looks.icon, item),
                    ),
                    EditableCell(_standing(series, item), muted=True),
                )
                for item, name in enumerate(series.names)
            ],
        )
        for each in (self.shuffle, self.shuffle_items):
            each.show(data[each.key])
        self._show_item()

    def add(self) -> None:
        before = set(self._looks.names)
        self._draft.edit(partial(items.add_item, after=self.item), "Add an item")
        self.table.select(next(k for k, name in enumerate(self._looks.names) if name not in before))
        self.focus_name()

    def remove(self) -> None:
        self._draft.edit(partial(items.remove_item, name=self.item), f"Remove {self.item}")

    def focus_name(self) -> None:
        self.name.editor.setFocus()
        self.name.editor.selectAll()

    def load_picture(self, path: Path) -> None:
        """Give the selected item the picture in a file."""
        name = self.item
        self._reader.start(lambda job: (name, encoded_picture(path)))

    def _show_item(self) -> None:
        item, series = self.table.row, items.series_in(self._draft.data)
        typed = self._draft.typed_at("item", item)
        self.name.show(self.item if typed is None else typed)
        self.form.complain("name", sentence(self._draft.problem_at("item", item)))
        self._no_picture.setEnabled(self._looks.chosen[item].picture is not None)
        self.shown.emit(series, self._looks, item)

    def _rename(self, _key: str, text: str) -> None:
        item = self.table.row

        def rename(data: Data) -> Data:
            return items.rename_item(data, items.series_in(data).names[item], text)

        self._draft.edit(rename, "Rename an item", f"item {item}", typed=(("item", item), text))

    def _move(self, start: int, stop: int) -> None:
        self._draft.edit(partial(items.move_item, start=start, stop=stop), f"Move {self.item}")

    def _shuffle(self, key: str, value: bool) -> None:
        self._draft.edit(lambda data: data | {key: value}, f"Change “{key.replace('_', ' ')}”")

    def _set_look(self, name: str, key: str, value: str | None) -> None:
        change = partial(items.with_look, name=name, key=key, value=value)
        self._draft.edit(change, f"Change the {key} of {name}")

    def _fill_colours(self) -> None:
        menu = self.colour_button.menu()
        self._fill(menu, "colour", dict(zip(LIGHT.palette, _COLOUR_NAMES, strict=True)))
        menu.addAction("Another colour…", self._choose_colour)

    def _fill_shapes(self) -> None:
        self._fill(self.shape_button.menu(), "shape", {each: each.capitalize() for each in SHAPES})

    def _fill(self, menu: QMenu, key: str, options: dict[str, str]) -> None:
        menu.clear()
        entries: dict[str | None, str] = {None: "Automatic"}
        for value, words in (entries | options).items():
            action = menu.addAction(self._preview(key, value), words, self._pick)
            action.setData([key, value or ""])
        menu.addSeparator()

    def _preview(self, key: str, value: str | None) -> QIcon:
        item = self.table.row
        look = self._looks.chosen[item].model_copy(update={key: value, "picture": None})
        return replace(self._looks, chosen=(look,) * (item + 1)).icon(item)

    def _pick(self) -> None:
        key, value = self.sender().data()  # type: ignore[attr-defined]
        self._set_look(self.item, key, value or None)

    def _choose_colour(self) -> None:
        colour = QColorDialog.getColor(self._looks.colour(self.table.row), self, "Colour")
        if colour.isValid():
            self._set_look(self.item, "colour", colour.name())

    def _choose_picture(self) -> None:
        kinds = f"Pictures ({' '.join(f'*{suffix}' for suffix in SUFFIXES)})"
        if path := dialogs.ask_open_path(self, "Choose a picture", kinds):
            self.load_picture(path)

    def _set_picture(self, result: tuple[str, str]) -> None:
        name, picture = result
        if name in items.series_in(self._draft.data).names:
            self._set_look(name, "picture", picture)

    def _remove_picture(self) -> None:
        self._set_look(self.item, "picture", None)


def _standing(series: Series, item: int) -> str:
    beaten = [series.names[worse] for better, worse in series.premises if better == item]
    return f"beats {', '.join(beaten)}" if beaten else "never right"
