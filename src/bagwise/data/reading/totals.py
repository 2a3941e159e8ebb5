"""The rows of totals or means that people add below a table in a spreadsheet."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from bagwise.data.reading.margins import as_identifiers
from bagwise.data.reading.numerals import parse_numbers
from bagwise.data.reading.source import Source

_LABEL = re.compile(r"(?:(?:grand|column) )?(?:totals?|sums?|means?|averages?):?", re.I)
_LAST_ROWS, _EDGE_COLUMNS, _LEAST_ROWS_ABOVE, _NEAREST_ROWS = 5, 15, 3, 1000
# Larger numbers could overflow when they are squared.
_LARGEST = 1e100
# A total of unrounded values differs a little from that of the values shown.
_SHARE_OF_SUM, _SHARE_OF_SPREAD = 1e-3, 0.02


def without_totals(source: Source) -> Source:
    """The numbers must bear it out, since a case or a measurement may be called "Total" too."""
    frame, places = source.frame, range(source.frame.shape[1])
    decimal = source.facts.get("decimal") or "."
    found: list[int] = []
    edges = [frame.iloc[:, place] for place in sorted({*places[:_EDGE_COLUMNS], *places[-_EDGE_COLUMNS:]})]
    numbers = [_numbers(column, decimal) for column in edges if column.dtype.kind in "iuf"]
    for row in range(max(len(frame) - _LAST_ROWS, _LEAST_ROWS_ABOVE), len(frame)):
        n_above = found[0] if found else row
        if any(_has_label(column, row) for column in edges):
            is_total = _bears_out_label([_numbers(column, decimal) for column in edges], row, n_above)
        else:
            is_total = _is_plain_sum(numbers, row, n_above)
        if is_total:
            found.append(row)
    if not found:
        return source
    facts = source.facts | {"total_rows": frame.index[found].tolist()}
    return replace(source.take_rows(np.delete(np.arange(len(frame)), found)), facts=facts)


def _bears_out_label(columns: list[np.ndarray], row: int, n_above: int) -> bool:
    """One sum is enough, or means in most columns."""
    cells = _cells(columns, row, n_above)
    known = [(own, addable) for own, above in cells if len(addable := _addable(above))]
    n_means = sum(abs(above.mean() - own) <= _SHARE_OF_SPREAD * above.std() for own, above in known)
    return any(_is_sum(*cell) for cell in known) or 2 * n_means > len(cells)


def _is_plain_sum(columns: list[np.ndarray], row: int, n_above: int) -> bool:
    """Without a label, most columns must hold a sum that no case comes up to."""
    cells = _cells(columns, row, n_above)
    # The nearest rows spare a look at all the others.
    largest = [(own, above) for own, above in cells if not _reaches(above[-_NEAREST_ROWS:], own)]
    n_sums = sum(_is_sum(own, _addable(above)) and not _reaches(above, own) for own, above in largest)
    return n_sums >= 2 and 2 * n_sums > len(cells)


def _cells(columns: list[np.ndarray], row: int, n_above: int) -> list[tuple[float, np.ndarray]]:
    """The row's numbers other than zero, each with those above it."""
    return [(each[row], each[:n_above]) for each in columns if np.isfinite(each[row]) and each[row] != 0]


def _addable(values: np.ndarray) -> np.ndarray:
    values = values[np.isfinite(values)]
    is_fit = np.count_nonzero(values) >= _LEAST_ROWS_ABOVE and np.abs(values).max() < _LARGEST
    return values if is_fit else values[:0]


def _is_sum(own: float, above: np.ndarray) -> bool:
    return bool(abs(above.sum() - own) <= _SHARE_OF_SUM * abs(own))


def _reaches(values: np.ndarray, own: float) -> bool:
    return bool((np.abs(values[np.isfinite(values)]) >= abs(own)).any())


def _has_label(column: pd.Series, row: int) -> bool:
    """Among "Poor" and "Good", "Average" is a category, which other rows have too."""
    cell = column.iloc[row]
    return isinstance(cell, str) and bool(_LABEL.fullmatch(cell.strip())) and (column == cell).sum() == 1


def _numbers(column: pd.Series, decimal: str) -> np.ndarray:
    if column.dtype.kind in "iuf":
        return column.to_numpy(np.float64, na_value=np.nan)
    return parse_numbers(as_identifiers(column).tolist(), decimal)
