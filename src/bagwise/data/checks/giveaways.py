"""Columns from which the outcome, or one of its classes, can be read almost without error."""

import numpy as np

from bagwise.data.checks.column_summary import ColumnSummary, column_blocks
from bagwise.data.table import Table
from bagwise.data.targets.numbers import Numbers

_ROWS = 1000
_MOST_SPARSE_COLUMNS = 1000
# A small class is often told apart by some column, and honestly so.
_LEAST_CLASS_ROWS, _LEAST_CLASS_SHARE = 20, 0.1
_LEAST_LEVEL_ROWS = 5


def giveaways(table: Table, summary: ColumnSummary) -> list[int]:
    strata = table.target.strata()
    sizes, random = np.bincount(strata), np.random.default_rng(0)
    chances = max(20, _ROWS // len(sizes)) / np.maximum(sizes, 1)
    draws = random.random(len(strata), np.float32)
    rows = np.flatnonzero(draws < chances.max())
    # Shuffled, so that the file's order cannot sort the labels among a column's equal values.
    rows = random.permutation(rows[draws[rows] < chances[strata[rows]]])
    labels = strata[rows].astype(np.int16)
    by_chance = len(rows) * (1 - ((np.bincount(labels) / len(rows)) ** 2).sum())
    if by_chance < 10:
        return []
    sample, columns = table.features.take_rows(rows).values, np.arange(table.n_columns)
    if table.features.is_sparse:
        columns = np.sort(np.argsort(-np.diff(sample.indptr), kind="stable")[:_MOST_SPARSE_COLUMNS])
        sample = sample[:, columns].toarray(order="F")
    # Sorted by a giveaway, the class or decile changes at most 5% as often as by chance.
    changes = [
        np.count_nonzero(np.diff(labels[np.argsort(block, axis=1)], axis=1), axis=1)
        for block in column_blocks(sample)
    ]
    found = np.concatenate(changes) - (len(sizes) - 1) <= 0.05 * by_chance
    judged = np.flatnonzero(sizes >= max(_LEAST_CLASS_ROWS, _LEAST_CLASS_SHARE * len(strata)))
    has_ties = summary.distinct[columns] < (1 - _LEAST_CLASS_SHARE) * len(strata)
    # The best of thousands of honest measurements often separates a few dozen rows.
    if by_chance < 30 and table.n_columns > 10 * table.n_rows:
        found &= has_ties
    tied = np.flatnonzero(has_ties)
    if len(sizes) > 2 and len(tied) and not isinstance(table.target, Numbers):
        weights = 1 / np.minimum(chances, 1)[labels]
        blocks = column_blocks(sample[:, tied])
        found[tied] |= np.concatenate([_codes_a_class(each, labels, weights, judged) for each in blocks])
    return columns[found].tolist()


def _codes_a_class(
    block: np.ndarray, labels: np.ndarray, weights: np.ndarray, judged: np.ndarray
) -> np.ndarray:
    """Whether a column's repeated values explain 90% of the variance of being in one of the judged classes.

    Fractions and values that seldom repeat count as one, so that a measurement does not qualify.
    """
    order = np.argsort(block, axis=1)
    ordered = np.nan_to_num(np.take_along_axis(block, order, axis=1), nan=np.inf, posinf=np.inf)
    starts = np.ones(block.shape, bool)
    starts[:, 1:] = ordered[:, 1:] != ordered[:, :-1]
    runs = np.cumsum(starts).reshape(block.shape)
    is_rare = np.bincount(runs.ravel())[runs] < _LEAST_LEVEL_ROWS
    is_rare |= ordered != np.round(ordered)
    levels = np.where(is_rare, runs.max() + 1 + np.arange(len(block))[:, None], runs)
    found = np.zeros(len(block), bool)
    totals = np.maximum(np.bincount(levels.ravel(), weights[order].ravel()), 1)
    for label in judged:
        is_member = labels == label
        shares = np.bincount(levels.ravel(), (weights * is_member)[order].ravel()) / totals
        errors = (weights[order] * np.square(is_member[order] - shares[levels])).sum(axis=1)
        members = weights @ is_member
        found |= errors <= 0.1 * members * (1 - members / weights.sum())
    return found
