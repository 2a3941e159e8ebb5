"""Finding the best division of a nominal column's levels."""

import math
from typing import Any

import numpy as np

from bagwise.trees.engine.compiling import inline_kernel, inner_kernel
from bagwise.trees.engine.entries import (
    COLUMN_SHIFT,
    RANK_SHIFT,
    WEIGHT_MASK,
    class_of,
    column_of,
    rank_of,
    slot_of,
)
from bagwise.trees.engine.intrinsics import keep_apart, signed
from bagwise.trees.engine.outcomes import SUM
from bagwise.trees.engine.search import (
    LOG_2,
    Search,
    gini_score,
    is_regression,
    mean_score,
    offer,
    outranks_perfect,
    score_to_reach,
)

# Their divisions are no more than a word has bits.
_FEW_LEVELS = 7


@inline_kernel
def choice_cost(n_levels: int) -> float:
    """The log of the number of ways to divide `n_levels` levels in two: 2^(n - 1) - 1."""
    return (n_levels - 1) * LOG_2 + math.log1p(-(0.5 ** (n_levels - 1)))


@inner_kernel
def scan_nominal(entries: np.ndarray, search: Search, sources: np.ndarray, defaults: np.ndarray) -> None:
    """Sort each column's levels by class rate, or mean outcome, and offer every cut.

    That is exact for numbers and two classes. With more, it is the best of the sorts by each class. Missing
    counts as a level.
    """
    keep_apart()
    state = search.state[0]
    start = 0
    while start < len(entries):
        column = column_of(entries[start].tag)
        length, n_levels = _count_levels(entries[start:], search, signed(defaults[column]) + 1)
        start += length
        penalty = state.level_penalty * (n_levels - 2)
        if n_levels > 1 and (is_regression(search) or _may_win(search, n_levels, penalty, sources[column])):
            # Two classes' sorts mirror each other but for ties, which matter only if small leaves are barred.
            one_sort = n_levels == 2 or (state.n_present == 2 and state.least_weight == 1)
            tried = 0
            for label in search.present[: 1 if one_sort else state.n_present]:
                _sort_levels(search, n_levels, label)
                before, tried = tried, tried | _cuts_as_bits(search.level_order, n_levels)
                if tried != before or n_levels > _FEW_LEVELS:
                    _offer_cuts(search, state, n_levels, penalty, column, sources[column])
        _clear_levels(search, n_levels)


@inline_kernel
def _cuts_as_bits(order: np.ndarray, n_levels: int) -> int:
    """A bit for each division that an order of `_FEW_LEVELS` or fewer allows. Many classes share a few."""
    cuts = near = 0
    if n_levels <= _FEW_LEVELS:
        for place in range(n_levels - 1):
            near |= 1 << order[place]
            cuts |= 1 << min(near, (1 << n_levels) - 1 - near)
    return cuts


@inline_kernel
def _count_levels(entries: np.ndarray, search: Search, default_rank: int) -> tuple[int, int]:
    """Fill the weights and totals of the first column's levels. Gives its number of entries and of levels."""
    counts, weights, ranks, totals = (
        search.level_counts,
        search.level_weights,
        search.level_ranks,
        search.totals,
    )
    present, sums = search.present[: search.state[0].n_present], search.level_sums
    level = length = np.uint64(0)
    value, n_entries = -1, np.uint64(len(entries))
    while length < n_entries and entries[length].tag >> COLUMN_SHIFT == entries[0].tag >> COLUMN_SHIFT:
        tag, weight = entries[length].tag, entries[length].load & WEIGHT_MASK
        level += np.uint64(tag >> RANK_SHIFT != value)
        value, ranks[level] = tag >> RANK_SHIFT, rank_of(tag)
        counts[level, class_of(tag)] += weight
        weights[level] += weight
        if is_regression(search):
            sums[level] += search.moments[SUM, slot_of(entries[length].load)]
        length += np.uint64(1)
    # The default level has what the listed ones leave. It comes first, and the last level takes
    # its place if empty.
    ranks[0] = default_rank
    for label in present:
        left = totals[label]
        for listed in range(np.uint64(1), level + np.uint64(1)):
            left -= counts[listed, label]
        counts[0, label] = left
        weights[0] += left
    if is_regression(search):
        sums[0] = search.state[0].sum
        for listed in range(np.uint64(1), level + np.uint64(1)):
            sums[0] -= sums[listed]
    if weights[0] > 0:
        return signed(length), signed(level) + 1
    weights[0], weights[level], ranks[0] = weights[level], 0, ranks[level]
    sums[0], sums[level] = sums[level], 0.0
    for label in present:
        counts[0, label], counts[level, label] = counts[level, label], 0
    return signed(length), signed(level)


@inline_kernel
def _clear_levels(search: Search, n_levels: int) -> None:
    for level in range(np.uint64(n_levels)):
        search.level_weights[level], search.level_sums[level] = 0, 0.0
    for label in search.present[: search.state[0].n_present]:
        for level in range(np.uint64(n_levels)):
            search.level_counts[level, label] = 0


@inline_kernel
def _may_win(search: Search, n_levels: int, penalty: float, source: int) -> bool:
    """No division in two has a higher Gini score than a split into one child for each level."""
    if outranks_perfect(search.state[0], source):
        return False
    score = 0.0
    for level in range(np.uint64(n_levels)):
        squares = 0
        for label in search.present[: search.state[0].n_present]:
            squares += search.level_counts[level, label] * search.level_counts[level, label]
        score += squares / search.level_weights[level]
    return score - penalty >= score_to_reach(search.state[0].score, search.state[0].weight)


@inline_kernel
def _sort_levels(search: Search, n_levels: int, label: int) -> None:
    """By mean outcome or rate of `label`, then by rank.

    A Shell sort finishes a rough one. Up to some hundreds of levels, its last pass is enough.
    """
    order, means, ranks = search.level_order, search.level_means, search.level_ranks
    lowest, highest = np.inf, -np.inf
    for level in range(np.uint64(n_levels)):
        total = search.level_sums[level] if is_regression(search) else search.level_counts[level, label]
        means[level] = mean = total / search.level_weights[level]
        order[level] = level
        # `min` and `max` would also look for NaN.
        lowest = mean if mean < lowest else lowest
        highest = mean if mean > highest else highest
    scale = (n_levels - 1) / (highest - lowest)
    if n_levels >= 8 and 0 < scale < np.inf:
        _sort_roughly(search, n_levels, lowest, scale)
    gap = 1
    while 3 * gap + 1 < n_levels // 200:
        gap = 3 * gap + 1
    while gap > 0:
        step = np.uint64(gap)
        for i in range(step, np.uint64(n_levels)):
            level, place = order[i], i
            mean, rank = means[level], ranks[level]
            while place >= step:
                other = order[place - step]
                if (means[other] < mean) | ((means[other] == mean) & (ranks[other] < rank)):
                    break
                order[place] = other
                place -= step  # type: ignore[assignment]
            order[place] = level
        gap //= 3


@inline_kernel
def _sort_roughly(search: Search, n_levels: int, lowest: float, scale: float) -> None:
    """A counting sort by rounded mean, which leaves few comparisons whose outcome is hard to predict."""
    order, buckets, starts = search.level_order, search.level_buckets, search.bucket_starts
    for bucket in range(n_levels + 2):
        starts[bucket] = 0
    for level in range(np.uint64(n_levels)):
        buckets[level] = min(signed(np.ceil((search.level_means[level] - lowest) * scale)), n_levels - 1)
        starts[np.uint64(buckets[level] + 1)] += 1
    for bucket in range(n_levels):
        starts[bucket + 1] += starts[bucket]
    for level in range(np.uint64(n_levels)):
        order[starts[buckets[level]]] = level
        starts[buckets[level]] += 1


@inline_kernel
def _offer_cuts(search: Search, state: Any, n_levels: int, penalty: float, column: int, source: int) -> None:
    """Ties within the column go to the cut that is found first."""
    present, running = search.present[: state.n_present], search.running
    for label in present:
        running[label] = 0
    best_score, best_cut, best_weight, near_weight = -np.inf, 0, 0, 0
    bar, near_sum = score_to_reach(state.score, state.weight) + penalty, 0.0
    for cut in range(np.uint64(1), np.uint64(n_levels)):
        level = search.level_order[cut - np.uint64(1)]
        near_weight += search.level_weights[level]
        score, weight, near = -np.inf, float(state.weight), float(near_weight)
        far = weight - near
        if is_regression(search):
            near_sum += search.level_sums[level]
            score = mean_score(weight, state.sum, near, near_sum)
        else:
            near_squares = far_squares = 0
            for label in present:
                running[label] += search.level_counts[level, label]
                rest = search.totals[label] - running[label]
                near_squares += running[label] * running[label]
                far_squares += rest * rest
            if near_squares * far + far_squares * near > bar * near * far:
                score = gini_score(weight, near, near_squares, far_squares)
        if score > best_score and min(near, far) >= state.least_weight:
            best_score, best_cut, best_weight = score, signed(cut), near_weight
    if offer(state, best_score - penalty, column, source, 0):
        state.n_levels, state.n_first, state.first_weight = n_levels, best_cut, best_weight
        for place in range(np.uint64(n_levels)):
            search.best_ranks[place] = search.level_ranks[search.level_order[place]]
