"""Making the list of any rows for some of a sorted table's columns, without a pass over the table's list."""

from typing import NamedTuple, Self

import numpy as np

from bagwise.trees.cells import drain_cells, mark
from bagwise.trees.compiling import inline_kernel, inner_kernel
from bagwise.trees.entries import COLUMN_SHIFT, ENTRY, MAX_COLUMNS, SLOT_SHIFT
from bagwise.trees.intrinsics import keep_apart
from bagwise.trees.sorting import SortedTable
from bagwise.trees.workspace import Workspace


class Members(NamedTuple):
    """Which rows make up which entries.

    entries: the table's, after one that stands for none. These are the *cells* that `drain_cells` reads.
    rows, cells: from `starts[c]` on, the rows that column c lists, and the cell of each.
    """

    entries: np.ndarray
    starts: np.ndarray
    rows: np.ndarray
    cells: np.ndarray

    @classmethod
    def of(cls, table: SortedTable) -> Self:
        n_rows, entries = len(table.labels), np.concatenate([np.zeros(1, ENTRY), table.entries])
        slots, cells = table.entries["load"] >> SLOT_SHIFT, np.arange(1, len(entries), dtype=np.uint32)
        cell_of_slot = np.empty(len(table.slot_rows), np.uint32)
        cell_of_slot[slots] = cells
        sharing_rows = np.repeat(np.arange(n_rows), np.diff(table.row_starts[:-1]).astype(np.int64))
        rows = np.concatenate([slots[slots < n_rows], sharing_rows]).astype(np.uint32)
        cells = np.concatenate([cells[slots < n_rows], cell_of_slot[table.row_slots]])
        columns = entries["tag"][cells] >> COLUMN_SHIFT & (MAX_COLUMNS - 1)
        order = np.argsort(columns, kind="stable")
        starts = np.searchsorted(columns[order], np.arange(len(table.sources) + 1))
        return cls(entries, starts, rows[order], cells[order])


class Subset(NamedTuple):
    """Some columns of a table, and one spare column that is quick to change.

    table: its `row_slots` name only the slots of these columns.
    cells: from `starts[r]` on, the cells of row r.
    In both, each row's first place is the spare column's.
    """

    table: SortedTable
    starts: np.ndarray
    cells: np.ndarray

    @classmethod
    def of(cls, table: SortedTable, members: Members, columns: list[int]) -> Self:
        n_rows = len(table.labels)
        parts = [slice(members.starts[column], members.starts[column + 1]) for column in columns]
        rows = np.concatenate([np.arange(n_rows, dtype=np.uint32), *(members.rows[part] for part in parts)])
        cells = np.concatenate([np.zeros(n_rows, np.uint32), *(members.cells[part] for part in parts)])
        # numpy sorts 16-bit numbers by radix.
        order = np.argsort(rows.astype(np.min_scalar_type(n_rows)), kind="stable")
        rows, cells = rows[order], cells[order]
        slots = (members.entries["load"][cells] >> SLOT_SHIFT).astype(np.uint32)
        is_marked = (slots >= n_rows) | (cells == 0)

        def starts(rows: np.ndarray) -> np.ndarray:
            return np.searchsorted(rows, np.arange(n_rows + 1, dtype=np.uint32)).astype(np.uint64)

        narrow = table._replace(row_starts=starts(rows[is_marked]), row_slots=slots[is_marked])
        return cls(narrow, starts(rows), cells)

    def copy(self) -> Self:
        """For a thread to set its own spare column in."""
        return type(self)(
            self.table._replace(row_slots=self.table.row_slots.copy()), self.starts, self.cells.copy()
        )


@inner_kernel
def set_spare(subset: Subset, column: int, members: Members) -> None:
    """A row that has no shared entry in the column gets the slot past the last, which no entry reads."""
    table, n_rows = subset.table, len(subset.table.labels)
    for row in range(n_rows):
        subset.cells[subset.starts[row]], table.row_slots[table.row_starts[row]] = 0, len(table.slot_rows)
    for i in range(members.starts[column], members.starts[column + 1]):
        row, cell = members.rows[i], members.cells[i]
        slot = members.entries[cell].load >> SLOT_SHIFT
        subset.cells[subset.starts[row]] = cell
        table.row_slots[table.row_starts[row]] = slot if slot >= n_rows else len(table.slot_rows)


@inline_kernel
def list_subset(subset: Subset, members: Members, rows: np.ndarray, work: Workspace, out: np.ndarray) -> int:
    """Write the list of `rows` to `out`, and give its length. O(their cells)."""
    _add_rows(subset.starts, subset.cells, rows, work.weights, work.cell_sums, work.marks)
    return drain_cells(members.entries, work.cell_sums, work.marks, out)


@inner_kernel
def _add_rows(
    starts: np.ndarray,
    cells: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
    marks: np.ndarray,
) -> None:
    keep_apart()
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        for j in range(starts[row], starts[row + np.uint64(1)]):
            sums[cells[j]] += weights[row]
            mark(np.uint64(cells[j]), marks[0])
            mark(np.uint64(cells[j]) >> np.uint64(6), marks[1])
