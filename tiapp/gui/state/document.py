"""The one design that the workspaces share."""

from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from tiapp.design import Design


class Document(QObject):
    """Holds the current design, which is always valid, and the history of edits to it."""

    changed = Signal(object)  # the design, after an edit, an undo, a redo or `open`
    opened = Signal()  # another design took its place; follows `changed`
    status_changed = Signal()  # `path` or `dirty`

    def __init__(self, design: Design, path: Path | None, parent: QObject) -> None:
        super().__init__(parent)
        self.design = design
        self.path = path
        self.undo_stack = QUndoStack(self)
        self.undo_stack.cleanChanged.connect(self.status_changed)

    @property
    def dirty(self) -> bool:
        return not self.undo_stack.isClean()

    def edit(self, design: Design, text: str, merge: str = "") -> None:
        """Make an undoable edit, named as in "Change tau". Edits in a row that share a `merge`
        key undo as one, which suits typing and dragging."""
        if design != self.design:
            self.undo_stack.push(_Edit(self, design, text, merge))

    def replace(self, design: Design) -> None:
        """Put another design, with no file, in this one's place. Undo brings both back."""
        if design != self.design:
            self.undo_stack.push(_Replace(self, design))

    def open(self, design: Design, path: Path | None = None, dirty: bool = False) -> None:
        """Start afresh on `design`. It does not ask about unsaved work."""
        self.undo_stack.clear()
        if dirty:
            self.undo_stack.resetClean()
        self.path = path
        self._become(design)
        self.opened.emit()
        self.status_changed.emit()

    def mark_saved(self, path: Path) -> None:
        self.path = path
        self.undo_stack.setClean()
        self.status_changed.emit()

    def _become(self, design: Design) -> None:
        self.design = design
        self.changed.emit(design)


class _Edit(QUndoCommand):
    def __init__(self, document: Document, design: Design, text: str, merge: str) -> None:
        super().__init__(text)
        self._document, self._merge = document, merge
        self._before, self._after = document.design, design

    def id(self) -> int:
        return 1 if self._merge else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, _Edit) or other._merge != self._merge:
            return False
        self._after = other._after
        self.setObsolete(self._after == self._before)
        return True

    def redo(self) -> None:
        self._document._become(self._after)

    def undo(self) -> None:
        self._document._become(self._before)


class _Replace(_Edit):
    def __init__(self, document: Document, design: Design) -> None:
        super().__init__(document, design, f"Open {design.title}", "")
        self._path: Path | None = None

    def redo(self) -> None:
        self._swap_paths()
        super().redo()

    def undo(self) -> None:
        self._swap_paths()
        super().undo()

    def _swap_paths(self) -> None:
        self._document.path, self._path = self._path, self._document.path
