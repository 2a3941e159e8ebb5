"""Passing a node's list on to its children.

These loops do most of the engine's work. They write every entry and advance only past those that count, so that
they have no branch to mispredict.
"""

import numpy as np

from bagwise.trees.compiling import inline_kernel, inner_kernel
from bagwise.trees.entries import WEIGHT_MASK, slot_of
from bagwise.trees.sorting import SortedTable


@inline_kernel
def mark_moving(table: SortedTable, rows: np.ndarray, weights: np.ndarray, moving: np.ndarray) -> None:
    """Add the weight of `rows` to every slot that they lie in."""
    for i in range(len(rows)):
        row = rows[i]
        weight = weights[row]
        moving[row] = weight
        slots = table.row_slots[table.row_starts[row] : table.row_starts[row + np.uint32(1)]]
        for j in range(len(slots)):
            moving[slots[j]] += weight


@inline_kernel
def clear_moving(rows: np.ndarray, moved: np.ndarray, moving: np.ndarray) -> None:
    """Undo `mark_moving`, given the list that those rows made."""
    for i in range(len(rows)):
        moving[rows[i]] = 0
    for i in range(len(moved)):
        moving[slot_of(moved[i].load)] = 0


@inner_kernel
def take_moving(entries: np.ndarray, moving: np.ndarray, moved: np.ndarray) -> int:
    """Write the list of the moving rows to `moved`, and give its length."""
    n_moved = np.uint64(0)
    for i in range(len(entries)):
        tag, load = entries[i].tag, entries[i].load
        weight = moving[slot_of(load)]
        moved[n_moved].tag, moved[n_moved].load = tag, load & ~WEIGHT_MASK | weight
        n_moved += np.uint64(weight != 0)
    return np.int64(n_moved)


@inner_kernel
def divide(entries: np.ndarray, moving: np.ndarray, moved: np.ndarray) -> tuple[int, int]:
    """`take_moving`, and leave the other rows' list at the start of `entries`. Gives (stayed, moved) lengths."""
    n_stayed = n_moved = np.uint64(0)
    for i in range(len(entries)):
        tag, load = entries[i].tag, entries[i].load
        weight = moving[slot_of(load)]
        moved[n_moved].tag, moved[n_moved].load = tag, load & ~WEIGHT_MASK | weight
        n_moved += np.uint64(weight != 0)
        entries[n_stayed].tag, entries[n_stayed].load = tag, load - weight
        n_stayed += np.uint64((load - weight) & WEIGHT_MASK != 0)
    return np.int64(n_stayed), np.int64(n_moved)


@inline_kernel
def copy_entries(entries: np.ndarray, out: np.ndarray) -> int:
    for i in range(len(entries)):
        out[i].tag, out[i].load = entries[i].tag, entries[i].load
    return len(entries)
