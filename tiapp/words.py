"""Small pieces of English."""

from collections.abc import Iterable, Sequence


def counted(count: int, noun: str) -> str:
    """“1 agent”, “1,200 agents”."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def first_few(words: Sequence[object], most: int = 5) -> str:
    """“A, B, C”, or “A, B, C, …” if there are more than `most`."""
    return ", ".join([*map(str, words[:most]), *(["…"] if len(words) > most else [])])


def unique_labels(labels: Iterable[str]) -> list[str]:
    """The labels with each repeat numbered: “Rats”, “Rats (2)”."""
    unique: dict[str, None] = {}
    for label in labels:
        text, number = label, 1
        while text in unique:
            number += 1
            text = f"{label} ({number})"
        unique[text] = None
    return list(unique)


def board_label(names: Sequence[str], items: Iterable[int]) -> str:
    """“BD” when every name is one letter, else “red, blue”. A pair's third item, -1, is skipped."""
    letters = all(len(name) == 1 and name.isalpha() for name in names)
    return ("" if letters else ", ").join(names[item] for item in items if item >= 0)


def listed(words: Sequence[str]) -> str:
    """“A”, “A and B”, “A, B and C”."""
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def listed_names(names: Iterable[str]) -> str:
    """As `listed`, with each name in quotation marks."""
    return listed([f"“{name}”" for name in names])
