"""The second supplier of sorted entries: a few drawn columns at a time, for random forests.

Keeping every column's list up to date would waste most of the work when a split tries few of them.
"""

import numpy as np

from bagwise.trees.cells import gather_list
from bagwise.trees.compiling import inner_kernel, signed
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
    cells, order, draws = work.cells, work.column_order, hashed(path, COLUMN_DRAWS)
    for row in rows:
        work.moving[row] = work.weights[row]
    for drawn in range(len(order)):
        if drawn >= count and work.search.state[0].column >= 0:
            break
        swap = drawn + draw_below(draws, drawn, len(order) - drawn)
        column = signed(order[swap])
        order[swap], order[drawn] = order[drawn], column
        entries = table.entries[table.starts[column] : table.starts[column + 1]]
        index = cells.numbers[column]
        if index >= 0 and len(entries) > len(rows):
            listed = cells.entries[cells.starts[index] : cells.starts[index + 1]]
            of_row = cells.of_row[index]
            length = gather_list(listed, of_row, rows, work.weights, work.cell_sums, work.marks, work.lists)
        else:
            length = take_moving(entries, work.moving, work.lists)
        if length:
            scan_list(work.lists[:length], work.lists[length:], work.search, table)
    for row in rows:
        work.moving[row] = 0
