"""Reading one column's values for some rows, from dense or sparse features."""

from typing import NamedTuple, Self

import numpy as np

from bagwise.data.table import Features
from bagwise.trees.compiling import inline_kernel, inner_kernel


class Columns(NamedTuple):
    """Column c is `values[starts[c]:starts[c + 1]]`: every row's value, or else those of the matching `rows`."""

    n_rows: int
    starts: np.ndarray
    rows: np.ndarray
    values: np.ndarray
    nominal: np.ndarray

    @classmethod
    def of(cls, features: Features) -> Self:
        matrix = features.values
        if features.is_sparse:
            starts, rows, values = matrix.indptr, matrix.indices, matrix.data
        else:
            starts, rows, values = np.arange(features.n_columns + 1) * features.n_rows, (), matrix.ravel("F")
        arrays = (starts, np.int64), (rows, np.int32), (values, np.float64), (features.nominal, np.bool_)
        # One layout, so that read-only or strided input does not compile the engine a second time.
        return cls(features.n_rows, *(np.require(array, dtype, "CWA") for array, dtype in arrays))


@inline_kernel
def read_column(columns: Columns, column: int, rows: np.ndarray, out: np.ndarray, zeros: np.ndarray) -> None:
    """Write the values of `rows` to `out`. `zeros` is scratch with a place for every row."""
    start, stop = columns.starts[column], columns.starts[column + 1]
    values = columns.values[start:stop]
    if len(values) == columns.n_rows:
        for i in range(len(rows)):
            out[i] = values[rows[i]]
    else:
        _read_sparse(columns.rows[start:stop], values, rows, out, zeros)


@inner_kernel
def _read_sparse(
    stored: np.ndarray, values: np.ndarray, rows: np.ndarray, out: np.ndarray, zeros: np.ndarray
) -> None:
    if len(stored) > 16 * len(rows):
        for i in range(len(rows)):
            out[i] = _look_up(stored, values, rows[i])
        return
    for i in range(len(stored)):
        zeros[stored[i]] = values[i]
    for i in range(len(rows)):
        out[i] = zeros[rows[i]]
    for i in range(len(stored)):
        zeros[stored[i]] = 0.0


@inline_kernel
def read_cell(columns: Columns, column: int, row: int) -> float:
    start, stop = columns.starts[column], columns.starts[column + 1]
    if stop - start == columns.n_rows:
        return columns.values[start + row]
    return _look_up(columns.rows[start:stop], columns.values[start:stop], row)


@inner_kernel
def _look_up(stored: np.ndarray, values: np.ndarray, row: int) -> float:
    low, high = 0, len(stored)
    while low < high:
        middle = (low + high) >> 1
        if stored[middle] < row:
            low = middle + 1
        else:
            high = middle
    return values[low] if low < len(stored) and stored[low] == row else 0.0
