"""Small pieces of English."""

from collections.abc import Iterable, Sequence


def counted(count: int, noun: str) -> str:
    """“1 agent”, “1,200 agents”."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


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


def listed(words: Sequence[str]) -> str:
    """“A”, “A and B”, “A, B and C”."""
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))
