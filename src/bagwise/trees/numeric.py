"""Finding the best threshold along ramps, for all their columns in one pass."""

from typing import Any

import numpy as np

from bagwise.trees.compiling import inline_kernel, inner_kernel, keep_apart, signed
from bagwise.trees.entries import (
    COLUMN_SHIFT,
    MISSING_RANK,
    RAMP,
    RAMP_SHIFT,
    RANK_SHIFT,
    SLOT_SHIFT,
    WEIGHT_MASK,
    class_of,
    column_of,
    find_ramp,
    ramp_tag,
    rank_of,
)
from bagwise.trees.lists import copy_entries
from bagwise.trees.search import Search, offer, score_to_reach, split_score


@inline_kernel
def scan_ramps(ramps: np.ndarray, missing_near: bool, search: Search, sources: np.ndarray) -> None:
    """Offer every prefix of every ramp that could beat the best split. O(entries)."""
    state = search.state[0]
    if state.n_present == 2:
        first = search.present[0]
        _scan_two_classes(ramps, missing_near, state, sources, first, search.totals[first])
    else:
        _scan_many_classes(ramps, missing_near, state, sources, search.totals, search.running)


@inner_kernel
def _scan_two_classes(
    ramps: np.ndarray, missing_near: bool, state: Any, sources: np.ndarray, first: int, first_total: int
) -> None:
    """With two classes the Gini decrease is 2 d^2 / (weight * near * far), for one number d.

    Most nodes of most trees hold two classes, whatever the table has.
    """
    keep_apart()
    weight, all_hits = float(state.weight), float(first_total)
    unsplit, half_weight = state.squares / weight, weight / 2
    bar = (score_to_reach(state) - unsplit) * half_weight
    ramp = -1
    sums = 0  # the prefix's weight in the low half, and its weight of the first class in the high half
    for i in range(len(ramps)):
        tag, load = ramps[i].tag, ramps[i].load
        sums &= -signed(tag >> RAMP_SHIFT == ramp)
        ramp = tag >> RAMP_SHIFT
        sums += (load & WEIGHT_MASK) + ((load << SLOT_SHIFT) & -signed(class_of(tag) == first))
        near, hits = float(sums & WEIGHT_MASK), float(sums >> SLOT_SHIFT)
        excess = hits * weight - near * all_hits
        if excess * excess > bar * near * (weight - near) and _ends_value(ramps, i):
            near_weight, a = sums & WEIGHT_MASK, sums >> SLOT_SHIFT
            b, far_a = near_weight - a, first_total - a
            far_b = state.weight - near_weight - far_a
            score = split_score(state, near_weight, a * a + b * b, far_a * far_a + far_b * far_b)
            _offer_prefix(state, score, ramps, i, near_weight, missing_near, sources)
            bar = (score_to_reach(state) - unsplit) * half_weight


@inner_kernel
def _scan_many_classes(
    ramps: np.ndarray,
    missing_near: bool,
    state: Any,
    sources: np.ndarray,
    totals: np.ndarray,
    running: np.ndarray,
) -> None:
    """Updates each side's sum of squared class weights, at a cost that does not grow with the classes."""
    keep_apart()
    for label in range(len(running)):
        running[label] = 0
    weight, squares, bar = float(state.weight), state.squares, score_to_reach(state)
    floor = -1
    near_weight = near_squares = overlap = 0
    for i in range(len(ramps)):
        tag, load = ramps[i].tag, ramps[i].load
        # Each ramp counts up from a higher floor than the last, which spares clearing `running` between them.
        same_ramp = -signed(tag >> RAMP_SHIFT << SLOT_SHIFT == floor)
        floor = tag >> RAMP_SHIFT << SLOT_SHIFT
        label, added = class_of(tag), load & WEIGHT_MASK
        before = max(running[label], floor)
        running[label] = before + added
        near_weight = (near_weight & same_ramp) + added
        near_squares = (near_squares & same_ramp) + added * (2 * (before - floor) + added)
        overlap = (overlap & same_ramp) + added * totals[label]
        far_squares = squares - 2 * overlap + near_squares
        near = float(near_weight)
        far = weight - near
        if near_squares * far + far_squares * near > bar * near * far and _ends_value(ramps, i):
            score = split_score(state, near_weight, near_squares, far_squares)
            _offer_prefix(state, score, ramps, i, near_weight, missing_near, sources)
            bar = score_to_reach(state)


@inline_kernel
def _ends_value(ramps: np.ndarray, i: int) -> bool:
    return i + 1 == len(ramps) or ramps[i + 1].tag >> RANK_SHIFT != ramps[i].tag >> RANK_SHIFT


@inline_kernel
def _offer_prefix(
    state: Any,
    score: float,
    ramps: np.ndarray,
    i: int,
    near_weight: int,
    missing_near: bool,
    sources: np.ndarray,
) -> None:
    """Within a column, ties go to missing-against-the-rest, then to the lightest left side."""
    tag = ramps[i].tag
    descending = (tag >> RAMP_SHIFT) & 1 == 1
    missing_left = descending != missing_near
    left_weight = state.weight - near_weight if descending else near_weight
    order = -1 if rank_of(tag) == MISSING_RANK else 2 * left_weight + missing_left
    if offer(state, score, column_of(tag), sources[column_of(tag)], order):
        goes_on = i + 1 < len(ramps) and ramps[i + 1].tag >> RAMP_SHIFT == tag >> RAMP_SHIFT
        state.slot = ramps[i].load >> SLOT_SHIFT
        state.next_slot = ramps[i + 1].load >> SLOT_SHIFT if goes_on else -1
        state.descending, state.missing_left, state.has_missing = descending, missing_left, False


@inner_kernel
def lead_with_missing(ramps: np.ndarray, missing: np.ndarray, out: np.ndarray) -> int:
    """Copy the ramps of each column that has missing values, with those values at the head of each.

    A plain scan leaves missing values on the far side. A scan of these copies tries them on the near side.
    """
    keep_apart()
    length = start = 0
    while start < len(missing):
        stop = start + 1
        while stop < len(missing) and missing[stop].tag >> COLUMN_SHIFT == missing[start].tag >> COLUMN_SHIFT:
            stop += 1
        for descending in range(2):
            tag = ramp_tag(RAMP, column_of(missing[start].tag), descending)
            first, last = find_ramp(ramps, tag)
            if descending and first == last:
                continue
            for i in range(start, stop):
                out[length].tag, out[length].load = tag | class_of(missing[i].tag), missing[i].load
                length += 1
            length += copy_entries(ramps[first:last], out[length:])
        start = stop
    return length
