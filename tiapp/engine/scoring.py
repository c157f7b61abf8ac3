"""What counts as a correct trial.

On a forced trial the item taken may not be the one that the subject intended. The reward and the
`correct` column go by the item taken. Errors, and so criteria, go by the item intended.
"""

from typing import Any

import numpy as np


def is_correct(item: Any, answer: Any) -> Any:
    """Whether `item` is the right answer. Both are item numbers, or arrays of them."""
    return item == answer


def is_error(item: Any, answer: Any) -> Any:
    """Whether `item` is wrong. A board with no right answer has -1, and no choice is an error."""
    return (answer >= 0) & (item != answer)


def taken_items(trials: np.ndarray, column: str = "position") -> np.ndarray:
    """The item taken on each row of a log, or with "intended" the item intended."""
    return trials["board"][np.arange(len(trials)), trials[column]]


def errors(trials: np.ndarray, replayed: bool = False) -> np.ndarray:
    """Which rows of a log are errors. In a replay, the real subject's choice is the item taken."""
    return is_error(taken_items(trials, "position" if replayed else "intended"), trials["answer"])
