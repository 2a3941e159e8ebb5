"""Passing a node's list on to its children.

These loops do most of the engine's work. They write every entry and advance only past those that count, so
that they have no branch to mispredict.
"""

import numpy as np

from bagwise.trees.compiling import inline_kernel, inner_kernel
from bagwise.trees.entries import WEIGHT_MASK, slot_of
from bagwise.trees.intrinsics import keep_apart, signed


@inner_kernel
def mark_moving(
    row_starts: np.ndarray,
    row_slots: np.ndarray,
    rows: np.ndarray,
    weights: np.ndarray,
    sign: int,
    moving: np.ndarray,
) -> None:
    """Add the weight of `rows` to every slot that they lie in, or with a `sign` of -1 take it away again."""
    keep_apart()
    for i in range(len(rows)):
        row = np.uint64(rows[i])
        weight = sign * weights[row]
        moving[row] += weight
        for j in range(row_starts[row], row_starts[row + np.uint64(1)]):
            moving[row_slots[j]] += weight


@inline_kernel
def clear_moving(rows: np.ndarray, moved: np.ndarray, moving: np.ndarray) -> None:
    """Undo `mark_moving` faster, given the list that those rows made."""
    for i in range(len(rows)):
        moving[rows[i]] = 0
    for i in range(len(moved)):
        moving[slot_of(moved[i].load)] = 0


@inner_kernel
def take_moving(entries: np.ndarray, moving: np.ndarray, moved: np.ndarray) -> int:
    """Write the list of the moving rows to `moved`, and give its length."""
    keep_apart()
    n_moved = np.uint64(0)
    for i in range(len(entries)):
        tag, load = entries[i].tag, entries[i].load
        weight = moving[slot_of(load)]
        moved[n_moved].tag, moved[n_moved].load = tag, load & ~WEIGHT_MASK | weight
        n_moved += np.uint64(weight != 0)
    return signed(n_moved)


@inner_kernel
def drop_moving(entries: np.ndarray, moving: np.ndarray) -> int:
    """Subtract the moving rows from a list in place, and give its new length."""
    keep_apart()
    length = np.uint64(0)
    for i in range(len(entries)):
        tag, load = entries[i].tag, entries[i].load
        load -= moving[slot_of(load)]
        entries[length].tag, entries[length].load = tag, load
        length += np.uint64(load & WEIGHT_MASK != 0)
    return signed(length)


@inline_kernel
def copy_entries(entries: np.ndarray, out: np.ndarray) -> int:
    for i in range(len(entries)):
        out[i].tag, out[i].load = entries[i].tag, entries[i].load
    return len(entries)
