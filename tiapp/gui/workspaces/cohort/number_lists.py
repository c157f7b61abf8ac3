"""Reading a typed list or range of numbers."""

import re
from decimal import Decimal

from tiapp.errors import UserError

_MOST_VALUES = 1000
_NUMBER = r"[-+]?(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d{1,3})?"
_RANGE = re.compile(rf"({_NUMBER})\s+to\s+({_NUMBER})(?:\s+by\s+({_NUMBER}))?", re.IGNORECASE)


def parse_numbers(text: str, whole: bool) -> list[Decimal]:
    """The numbers in “0.1, 0.2”, “0,1; 0,2” or “0.1 to 0.5 by 0.1”."""

    def number(word: str) -> Decimal:
        if not re.fullmatch(_NUMBER, word, re.IGNORECASE):
            raise UserError(f"“{word}” is not a number. Write 1, 2, 4 or 0.1 to 0.5 by 0.1.")
        if whole and "," in word:
            raise UserError(f"Write “{word}” without a comma, or put a space after the comma.")
        return Decimal(word.replace(",", "."))

    if found := _RANGE.fullmatch(text):
        first, last = number(found[1]), number(found[2])
        step = number(found[3]) if found[3] else Decimal(1) if whole else (last - first) / 10
        if not (step > 0 and 0 <= (last - first) / step < _MOST_VALUES):
            raise UserError(f"A range must rise, in at most {_MOST_VALUES:,} steps.")
        return [first + step * k for k in range(int((last - first) / step) + 1)]
    words = [word for word in re.split(r",?[\s;]+|,$", text) if word]
    if len(words) == 1 and re.search(r"(^|,)0,\d|,0\d", text) and "." not in text and not whole:
        if text.count(",") > 1:
            raise UserError("With decimal commas, separate the values with spaces or semicolons.")
    elif len(words) == 1 or "." in text:
        words = [part for word in words for part in word.split(",") if part]
        if whole and any(re.match(r"0\d", word) for word in words):
            raise UserError("Write thousands without a comma, as in 1000.")
    return [number(word) for word in words]
