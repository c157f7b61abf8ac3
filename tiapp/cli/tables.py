"""Tables for a terminal."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tiapp.analysis.fitting.listings import Listing

_PLAIN = str.maketrans({"−": "-", "Δ": "Delta "})  # which Windows cannot send to a file


def show_table(title: str, listing: "Listing", most_rows: int | None = None) -> None:
    """Print the table, unless it is empty, with words to the left and numbers to the right."""
    from rich.cells import cell_len

    if not (rows := min(listing.rows, most_rows or listing.rows)):
        return
    depth, columns = max(column.title.count("\n") for column in listing.columns), []
    for column in listing.columns:
        heading = [""] * (depth - column.title.count("\n")) + column.title.split("\n")
        cells = [cell.translate(_PLAIN) for cell in (*heading, *map(column.text, range(rows)))]
        width = max(map(cell_len, cells))
        padded = ((cell, " " * (width - cell_len(cell))) for cell in cells)
        columns.append([gap + cell if column.is_number else cell + gap for cell, gap in padded])
    print(
        f"\n{title}", *("  ".join(line).rstrip() for line in zip(*columns, strict=True)), sep="\n"
    )
    if rows < listing.rows:
        print(f"These are the first {rows} of {listing.rows:,} rows. See {listing.file}.")
