"""The memory in which one thread grows trees. Kernels allocate nothing themselves."""

from typing import NamedTuple, Self

import numpy as np

from bagwise.data.table import Table
from bagwise.trees.cells import Cells
from bagwise.trees.entries import ENTRY
from bagwise.trees.nodes import NODE, Router, Tree
from bagwise.trees.search import Search
from bagwise.trees.smoothing import log_gamma_table
from bagwise.trees.sorting import SortedTable

# The smaller child is grown first, so no more than log2(rows) nodes ever wait. Grafting nests
# two such stacks.
_MOST_PENDING = 80

USED = np.dtype(
    [("nodes", np.int64), ("levels", np.int64), ("kept", np.int64), ("keeping", np.bool_)], align=True
)


class OutOfRoomError(Exception):
    """A buffer whose need cannot be known ahead is full. The caller starts again with more room."""


class Rules(NamedTuple):
    """`TreeSettings` as kernels read them. `drawn_columns` is 0 where every column is tried."""

    bootstrap: bool
    smoothing: bool
    drawn_columns: int
    max_depth: int
    min_leaf_rows: int


class Extent(NamedTuple):
    """What of a table, beyond its shape, sets the size of buffers. `n_gappy` is 0 if no value is missing."""

    n_classes: int
    n_levels: int
    n_gappy: int

    @classmethod
    def of(cls, table: Table) -> Self:
        features = table.features
        values, codes = features.values, features.values[:, features.nominal]
        if features.is_sparse:
            values, codes = values.data, codes.data
        n_levels = int(np.fmax.reduce(codes, axis=None, initial=0)) + 1
        return cls(table.n_classes, n_levels, table.n_columns if np.isnan(values.min(initial=0)) else 0)


class Workspace(NamedTuple):
    """
    lists: a stack of the lists of the nodes that wait. `pending` holds their (node, list start, list stop).
    weights: each row's weight in the tree, in whole units. `real_weights` has them before rounding.
    moving: by slot, the weight that goes to the smaller child. All zero between splits.
    kept, kept_spans: every searched node's list, for grafting. Empty otherwise.
    """

    lists: np.ndarray
    pending: np.ndarray
    weights: np.ndarray
    real_weights: np.ndarray
    moving: np.ndarray
    used: np.ndarray
    kept: np.ndarray
    kept_spans: np.ndarray
    column_order: np.ndarray
    marks: np.ndarray
    cell_sums: np.ndarray
    cells: Cells
    log_gammas: np.ndarray
    by_node: np.ndarray
    search: Search
    router: Router


def allocate_workspace(table: SortedTable, cells: Cells, extent: Extent, list_room: int) -> Workspace:
    n_rows, (n_classes, n_levels, n_gappy) = len(table.labels), extent
    return Workspace(
        lists=np.empty(list_room, ENTRY),
        pending=np.empty((_MOST_PENDING, 3), np.int64),
        weights=np.zeros(n_rows, np.uint32),
        real_weights=np.zeros(n_rows),
        moving=np.zeros(len(table.slot_rows), np.uint32),
        used=np.zeros(1, USED),
        kept=np.empty(0, ENTRY),
        kept_spans=np.empty((0, 2), np.int64),
        column_order=np.empty(len(table.sources), np.uint32),
        marks=np.zeros((2, n_rows // 64 + 1), np.uint64),
        cell_sums=np.zeros(n_rows + 1, np.uint32),
        cells=cells,
        log_gammas=log_gamma_table(n_classes),
        by_node=np.empty((4 * n_rows, 2)),
        search=Search.allocate(n_classes, n_levels + 2, n_gappy),
        router=Router.allocate(n_rows, 0, n_levels),
    )


def allocate_trees(n_nodes: int, n_classes: int, level_room: int) -> Tree:
    by_class = n_nodes, n_classes
    return Tree(
        np.empty(n_nodes, NODE), np.empty(by_class), np.empty(by_class), np.empty(level_room, np.uint32)
    )
