"""An undoable edit to a design or a lesson."""

from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtGui import QUndoCommand

State = TypeVar("State")


class Edit(QUndoCommand, Generic[State]):
    """Calls `apply` with the state after it or, on Undo, the state before.

    Edits in a row that share a `merge` key undo as one.
    """

    def __init__(
        self,
        text: str,
        apply: Callable[[State], None],
        before: State,
        after: State,
        merge: object = None,
    ) -> None:
        super().__init__((text[:1].lower() + text[1:]).replace("&", "&&"))  # it follows "Undo"
        self._apply, self._before, self._after, self._merge = apply, before, after, merge

    def id(self) -> int:
        return 1 if self._merge else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        if not isinstance(other, Edit) or other._merge != self._merge:
            return False
        self._after = other._after
        vars(other).clear()  # PySide never frees a command that was merged
        self.setObsolete(self._after == self._before)
        return True

    def redo(self) -> None:
        self._apply(self._after)

    def undo(self) -> None:
        self._apply(self._before)
