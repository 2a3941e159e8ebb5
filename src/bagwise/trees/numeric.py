"""Finding the best threshold along ramps, for all their columns in one pass."""

from typing import Any

import numpy as np

from bagwise.trees.compiling import inline_kernel, inner_kernel
from bagwise.trees.entries import (
    MISSING_RANK,
    RAMP_SHIFT,
    RANK_SHIFT,
    SLOT_SHIFT,
    WEIGHT_MASK,
    class_of,
    column_of,
    rank_of,
)
from bagwise.trees.intrinsics import keep_apart, signed
from bagwise.trees.search import CLASSES, OVERLAP, SQUARES, WEIGHT, Search, offer, score_to_reach, split_score

# Long ramps are taken in blocks of this many entries. Most blocks only need adding up, since a
# bound shows that no threshold inside them can beat the best split.
_BLOCK = np.uint64(16)


@inline_kernel
def scan_ramps(ramps: np.ndarray, with_missing: bool, search: Search, sources: np.ndarray) -> None:
    """Offer every prefix of every ramp that could beat the best split. O(entries).

    with_missing: also offer each prefix together with its column's missing values, from `search.missing`.
    """
    state, missing = search.state[0], search.missing
    if state.n_present == 2:
        first = search.present[0]
        _scan_two_classes(ramps, with_missing, state, sources, missing, first, search.totals[first])
    else:
        _scan_many_classes(ramps, with_missing, state, sources, missing, search.totals, search.running)


@inner_kernel
def _scan_two_classes(
    ramps: np.ndarray,
    with_missing: bool,
    state: Any,
    sources: np.ndarray,
    missing: np.ndarray,
    first: int,
    first_total: int,
) -> None:
    """With two classes the Gini decrease is 2 excess^2 / (weight * near * far), for one number `excess`.

    Most nodes of most trees hold two classes, whatever the table has.
    """
    keep_apart()
    weight, all_hits = float(state.weight), float(first_total)
    unsplit = state.squares / weight
    bar = (score_to_reach(state) - unsplit) * weight / 2
    ramp = -1
    sums = 0  # the prefix's weight in the low half, and its weight of the first class in the high half

    def missing_sums(ramp: int) -> int:
        gaps = missing[np.uint64(column_of(ramp << RAMP_SHIFT))]
        return gaps[WEIGHT] | gaps[CLASSES + first] << SLOT_SHIFT

    def block_loses(sums: int, added: int, bar: float) -> bool:
        """The excess is furthest from zero if one class comes first, and near * far is least at an end."""
        near, hits = float(sums & WEIGHT_MASK), float(sums >> SLOT_SHIFT)
        more, more_hits = float(added & WEIGHT_MASK), float(added >> SLOT_SHIFT)
        excess = hits * weight - near * all_hits
        furthest = max(excess + more_hits * (weight - all_hits), (more - more_hits) * all_hits - excess)
        return furthest**2 < bar * min(near * (weight - near), (near + more) * (weight - near - more))

    def consider(sums: int, i: int, missing_near: bool, bar: float) -> float:
        near, hits = float(sums & WEIGHT_MASK), float(sums >> SLOT_SHIFT)
        if (hits * weight - near * all_hits) ** 2 > bar * near * (weight - near) and _ends_value(ramps, i):
            near_weight, a = sums & WEIGHT_MASK, sums >> SLOT_SHIFT
            b, far_a = near_weight - a, first_total - a
            far_b = state.weight - near_weight - far_a
            score = split_score(state, near_weight, a * a + b * b, far_a * far_a + far_b * far_b)
            _offer_prefix(state, score, ramps, i, near_weight, missing_near, sources)
            return (score_to_reach(state) - unsplit) * weight / 2
        return bar

    for start in range(np.uint64(0), np.uint64(len(ramps)), _BLOCK):
        stop = min(start + _BLOCK, np.uint64(len(ramps)))
        if stop == start + _BLOCK and ramps[stop - np.uint64(1)].tag >> RAMP_SHIFT == ramp:
            added = 0
            for i in range(_BLOCK):
                added += _two_sums(ramps[start + i], first)
            if block_loses(sums, added, bar) and (
                not with_missing or block_loses(sums + missing_sums(ramp), added, bar)
            ):
                sums += added
                continue
        for i in range(start, stop):
            sums &= -signed(ramps[i].tag >> RAMP_SHIFT == ramp)
            ramp = ramps[i].tag >> RAMP_SHIFT
            sums += _two_sums(ramps[i], first)
            bar = consider(sums, signed(i), False, bar)
            if with_missing and missing_sums(ramp):
                bar = consider(sums + missing_sums(ramp), signed(i), True, bar)


@inline_kernel
def _two_sums(entry: Any, first: int) -> int:
    return (entry.load & WEIGHT_MASK) + ((entry.load << SLOT_SHIFT) & -signed(class_of(entry.tag) == first))


@inner_kernel
def _scan_many_classes(
    ramps: np.ndarray,
    with_missing: bool,
    state: Any,
    sources: np.ndarray,
    missing: np.ndarray,
    totals: np.ndarray,
    running: np.ndarray,
) -> None:
    """Updates the near side's sum of squared class weights, at a cost that does not grow with the classes.

    The far side's follows from `overlap`, the near side's dot product with the node's class weights.
    """
    keep_apart()
    for label in range(len(running)):
        running[label] = 0
    weight, squares, bar = float(state.weight), state.squares, score_to_reach(state)
    floor = -1
    near_weight = near_squares = overlap = missing_overlap = 0

    def consider(
        near_weight: int, near_squares: int, overlap: int, i: int, missing_near: bool, bar: float
    ) -> float:
        far_squares = squares - 2 * overlap + near_squares
        near = float(near_weight)
        far = weight - near
        if near_squares * far + far_squares * near > bar * near * far and _ends_value(ramps, i):
            score = split_score(state, near_weight, near_squares, far_squares)
            _offer_prefix(state, score, ramps, i, near_weight, missing_near, sources)
            return score_to_reach(state)
        return bar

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
        bar = consider(near_weight, near_squares, overlap, i, False, bar)
        if with_missing and missing[column_of(tag), WEIGHT]:
            gaps = missing[column_of(tag)]
            missing_overlap = (missing_overlap & same_ramp) + added * gaps[CLASSES + label]
            joint_squares = near_squares + 2 * missing_overlap + gaps[SQUARES]
            bar = consider(near_weight + gaps[WEIGHT], joint_squares, overlap + gaps[OVERLAP], i, True, bar)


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


@inline_kernel
def count_missing(entries: np.ndarray, search: Search) -> None:
    """Fill `search.missing` from a node's entries of missing values."""
    for i in range(len(entries)):
        gaps = search.missing[column_of(entries[i].tag)]
        label, added = class_of(entries[i].tag), entries[i].load & WEIGHT_MASK
        gaps[WEIGHT] += added
        gaps[SQUARES] += added * (2 * gaps[CLASSES + label] + added)
        gaps[OVERLAP] += added * search.totals[label]
        gaps[CLASSES + label] += added


@inline_kernel
def clear_missing(entries: np.ndarray, search: Search) -> None:
    for i in range(len(entries)):
        gaps = search.missing[column_of(entries[i].tag)]
        gaps[WEIGHT] = gaps[SQUARES] = gaps[OVERLAP] = gaps[CLASSES + class_of(entries[i].tag)] = 0
