"""Finding the table in a grid of cells that may open with titles and blank rows."""

from collections.abc import Sequence
from typing import Any

from bagwise.data.encoding import level_text
from bagwise.data.names import tidy
from bagwise.data.options import TableOptions
from bagwise.errors import BagwiseError

SAMPLE_ROWS = 100


def cell_texts(row: Sequence[Any]) -> list[str]:
    return [tidy(cell) if isinstance(cell, str) else level_text(cell) for cell in row]


def names_target(row: list[str], options: TableOptions) -> bool:
    return options.header and options.target is not None and tidy(options.target) in row and any(
        cell not in ("", tidy(options.target)) for cell in row
    )  # fmt: skip


def first_table_row(rows: list[list[str]], options: TableOptions) -> int:
    """The position of the header, or of the first data row where there is none.

    That is the first row that names the target. Failing that, it is the first that fills more than half
    as many cells as the fullest.
    """
    filled = [len(row) - row.count("") for row in rows]
    if not any(filled):
        raise BagwiseError("There is no table: the file is empty, or --skip-rows passes its end.")
    if options.skip_rows is not None:
        return next(place for place, count in enumerate(filled) if count)
    for place, row in enumerate(rows):
        if names_target(row, options):
            return place
    # Without a header, a row that is mostly gaps may be data: only a lone cell is taken for a title.
    least = max(filled) // 2 + 1 if options.header else min(2, max(filled))
    return next(place for place, count in enumerate(filled) if count >= least)
