"""The second supplier of sorted entries: a few drawn columns at a time, for random forests.

Keeping every column's list up to date would waste most of the work when a split tries few of them.
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from bagwise.trees.compiling import inline_kernel, inner_kernel
from bagwise.trees.entries import SLOT_SHIFT
from bagwise.trees.hashing import COLUMN_DRAWS, draw_below, hashed
from bagwise.trees.lists import take_moving
from bagwise.trees.sorting import SortedTable
from bagwise.trees.splitting import scan_list
from bagwise.trees.workspace import Workspace


@inner_kernel
def scan_drawn_columns(
    rows: np.ndarray, path: np.uint64, count: int, table: SortedTable, work: Workspace
) -> None:
    """Draw `count` columns without replacement, and more until one of them can split the node."""
    order, draws = work.column_order, hashed(path, COLUMN_DRAWS)
    for row in rows:
        work.moving[row] = work.weights[row]
    for drawn in range(len(order)):
        if drawn >= count and work.search.state[0].column >= 0:
            break
        swap = drawn + draw_below(draws, drawn, len(order) - drawn)
        column = order[swap]
        order[swap], order[drawn] = order[drawn], column
        entries = table.entries[table.starts[column] : table.starts[column + 1]]
        index = table.place_index[column]
        if index >= 0 and len(entries) > 3 * len(rows):
            length = _pick(entries, table.places[index], rows, work.moving, work.marks, work.lists)
        else:
            length = take_moving(entries, work.moving, work.lists)
        if length:
            scan_list(work.lists[:length], work.lists[length:], work.search, table)
    for row in rows:
        work.moving[row] = 0


@inline_kernel
def _pick(
    entries: np.ndarray,
    places: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    marks: np.ndarray,
    out: np.ndarray,
) -> int:
    """Sort a few rows by marking their places in the column's list in a bit set, and reading it in order.

    A second level of bits says which words have any, so a long list costs a small node next to nothing.
    """
    one, six, last = np.uint64(1), np.uint64(6), np.uint64(63)
    n_words = len(entries) // 64 + 1
    words, summary = marks[:n_words], marks[n_words : n_words + n_words // 64 + 1]
    for i in range(len(rows)):
        place = np.uint64(places[rows[i]])
        word = place >> six
        words[word] |= one << (place & last)
        summary[word >> six] |= one << (word & last)
    length = np.uint64(0)
    for group in range(len(summary)):
        filled, summary[group] = summary[group], 0
        while filled:
            word = np.uint64(group) << six | trailing_zeros(filled)
            filled &= filled - one
            bits, words[word] = words[word], 0
            while bits:
                place = word << six | trailing_zeros(bits)
                bits &= bits - one
                # Rows with the default value all mark the place past the end.
                if place < np.uint64(len(entries)):
                    load = entries[place].load
                    out[length].tag = entries[place].tag
                    out[length].load = load - 1 + weights[np.uint64(load >> SLOT_SHIFT)]
                    length += one
    return np.int64(length)
