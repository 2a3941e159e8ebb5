"""An index from rows to their entries, with which a node's list for one column is made without sorting."""

from typing import NamedTuple

import numpy as np

from bagwise.trees.compiling import inner_kernel, kernel
from bagwise.trees.entries import ENTRY, WEIGHT_MASK, slot_of
from bagwise.trees.intrinsics import keep_apart, lowest_bit, prefetch, signed
from bagwise.trees.sorting import SortedTable


class Cells(NamedTuple):
    """A *cell* is one value and class of a column. Only columns with long lists have them.

    numbers: each column's number among those, or -1.
    entries: from `starts[i]` on, one for each cell of indexed column i. Cell 0 is the default's.
    of_row: (indexed columns, rows) each row's cell.
    """

    numbers: np.ndarray
    starts: np.ndarray
    entries: np.ndarray
    of_row: np.ndarray
    longest_without: int


def index_cells(table: SortedTable) -> Cells:
    """A table that is not sorted by column gets an empty index."""
    n_rows, lengths = len(table.labels), np.diff(table.starts)
    longest_without = n_rows // 16 + 8
    is_long = lengths > longest_without
    n_long = np.count_nonzero(is_long)
    cells = Cells(
        numbers=np.where(is_long, np.cumsum(is_long) - 1, -1),
        starts=np.zeros(n_long + 1, np.int64),
        entries=np.empty(lengths[is_long].sum() + n_long, ENTRY),
        of_row=np.empty((n_long, n_rows), np.uint32),
        longest_without=longest_without,
    )
    _fill(table.entries, table.starts, cells)
    return cells


@kernel
def _fill(entries: np.ndarray, starts: np.ndarray, cells: Cells) -> None:
    for column, index in enumerate(cells.numbers):
        if index < 0:
            continue
        listed, of_row = entries[starts[column] : starts[column + 1]], cells.of_row[index]
        merged, cell = cells.entries[cells.starts[index] :], 0
        for row in range(len(of_row)):
            of_row[row] = 0
        for i in range(len(listed)):
            cell += i == 0 or listed[i].tag != listed[i - 1].tag
            merged[cell].tag, merged[cell].load = listed[i].tag, listed[i].load & ~WEIGHT_MASK
            of_row[slot_of(listed[i].load)] = cell
        cells.starts[index + 1] = cells.starts[index] + cell + 1


@inner_kernel
def gather_list(
    cells: np.ndarray,
    of_row: np.ndarray,
    next_of_row: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
    marks: np.ndarray,
    out: np.ndarray,
) -> int:
    """Add up `rows` by cell, and write those cells out in order. `sums` and `marks` start and end as zeros.

    A bit marks each cell that is met, and a second level of bits each word that has any, so that a column
    with many cells costs a small node next to nothing. Waiting for memory is most of the cost, so
    `next_of_row`, the index of the column that comes next, is fetched meanwhile.
    """
    keep_apart()
    one, six, last = np.uint64(1), np.uint64(6), np.uint64(63)
    words, summary = marks[0], marks[1]
    first_group = np.uint64(0)
    for i in range(len(rows)):
        cell = np.uint64(of_row[rows[i]])
        prefetch(cells, cell)
        prefetch(next_of_row, rows[i])
        sums[cell] += weights[rows[i]]
        words[cell >> six] |= one << (cell & last)
        if len(cells) > 4096:
            summary[cell >> six >> six] |= one << (cell >> six & last)
        else:
            first_group |= one << (cell >> six)
    summary[0] |= first_group
    sums[0], words[0] = 0, words[0] & ~one
    length = np.uint64(0)
    for group in range(np.uint64(len(cells) // 4096 + 1)):
        filled, summary[group] = summary[group], 0
        while filled:
            word = group << six | lowest_bit(filled)
            filled &= filled - one
            bits, words[word] = words[word], 0
            while bits:
                cell = word << six | lowest_bit(bits)
                bits &= bits - one
                out[length].tag, out[length].load = cells[cell].tag, cells[cell].load | sums[cell]
                sums[cell] = 0
                length += one
    return signed(length)
