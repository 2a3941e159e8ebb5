"""Columns that seem to name a site, subject or batch. Only the user knows whether they do."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import islice
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from bagwise.data.checks.column_summary import ColumnSummary
from bagwise.data.dataset import Dataset
from bagwise.data.safeguards.column_names import names_a_unit
from bagwise.data.safeguards.copies import row_keys
from bagwise.data.safeguards.series import examined_columns, standardised, tamed, values_of
from bagwise.data.schema import ColumnRule
from bagwise.data.table import Table

_LEVEL = 0.001
# The share of the variance that must lie between the values, beyond chance.
_OF_OUTCOME, _OF_A_FEATURE, _OF_ALL_FEATURES = 0.01, 0.1, 0.3
_SOME_LEVELS, _MANY_LEVELS = 5, 50
_MOST_CANDIDATES, _MOST_ROWS = 40, 10_000


class Evidence(NamedTuple):
    """How rows that share a value are alike.

    outcome, a_feature: by an analysis of variance. all_features: the average feature is, and strongly.
    """

    outcome: bool
    a_feature: bool
    all_features: bool


def find_sites(
    dataset: Dataset, summary: ColumnSummary, unused: Mapping[str, np.ndarray], rows: np.ndarray
) -> Iterator[tuple[str, Evidence]]:
    """unused: codes of suspect columns that are no features. rows: one of each set of copies.

    A name is enough to raise the question. Without one, a column must have very many categories, or
    repeat together with another as latitude does with longitude, or be what most features vary with.
    """
    table, names, values = dataset.table, dataset.feature_names, dataset.table.features.values
    named, others, paired = _suspects(dataset, summary, rows[:_MOST_ROWS])
    held_whole = dataset.folds if dataset.own_groups is None else dataset.own_groups
    if held_whole is not None:
        others = paired = []
        if held_whole.max() >= _MANY_LEVELS and dataset.own_groups is not None:
            rows = rows[np.unique(held_whole[rows], return_index=True)[1]]
    suspects = {names[place]: (place, values[:, place]) for place in named + others + paired}
    suspects |= {name: (-1, codes) for name, codes in unused.items()}
    usual = cache(lambda: _Analysis(table, rows[:: 1 + len(rows) // _MOST_ROWS]))
    for name, (place, column) in suspects.items():
        codes = pd.factorize(column[rows])[0]
        if held_whole is not None and _is_nested(codes, held_whole[rows]):
            continue
        # A sample of the rows of many small groups would hold few of any one.
        is_many = len(rows) > _MOST_ROWS and codes.max() > _MOST_ROWS / 20
        analysis = _Analysis(table, rows[codes % (1 + len(rows) // _MOST_ROWS) == 0]) if is_many else usual()
        found = analysis.evidence(column, place)
        if place in named:
            matters = found.outcome or found.a_feature
        elif place < 0 or place in paired or codes.max() >= _MANY_LEVELS:
            matters = found.outcome and found.a_feature
        else:
            matters = found.outcome and found.all_features
        if matters:
            yield name, found


def _suspects(dataset: Dataset, summary: ColumnSummary, rows: np.ndarray) -> tuple[list[int], ...]:
    """Columns with repeats: those named like a site, those of categories, and one of a pair of numbers."""
    features, schema = dataset.table.features, dataset.schema
    if features.is_sparse or schema is None:
        return [], [], []
    repeating = (summary.distinct >= 2) & (summary.distinct <= (features.n_rows - summary.missing) / 1.2)
    places = np.flatnonzero(repeating)[np.argsort(-summary.distinct[repeating], kind="stable")]
    named = [
        place
        for place in places.tolist()
        if _is_named(schema.names[place], schema.rules[place])
        and not (features.values[rows, place] % 1 > 0).any()
    ]
    texts = places[features.nominal[places] & (summary.distinct[places] >= _SOME_LEVELS)]
    numbers = places[~features.nominal[places] & (summary.distinct[places] >= 15)][:_MOST_CANDIDATES]
    # In rows that are wholly the same, every column repeats with every other.
    distinct = rows[np.unique(row_keys(features.take_rows(rows)), return_index=True)[1]]
    sample = features.values[np.ix_(distinct, numbers)]
    paired = (place for at, place in enumerate(numbers.tolist()) if _fixes_another(sample, at))
    return named[:_MOST_CANDIDATES], texts[:_MOST_CANDIDATES].tolist(), list(islice(paired, 1))


def _is_named(name: str, rule: ColumnRule) -> bool:
    is_yes_or_no = {level.casefold() for level in rule.levels[:3]} in ({"yes", "no"}, {"y", "n"})
    return rule.kind in ("nominal", "number") and not is_yes_or_no and names_a_unit(name)


def _is_nested(codes: np.ndarray, groups: np.ndarray) -> bool:
    group_of = np.zeros(codes.max() + 2, groups.dtype)
    group_of[codes] = groups
    return bool(((group_of[codes] == groups) | (codes < 0)).all())


class _Analysis:
    def __init__(self, table: Table, rows: np.ndarray) -> None:
        self._rows, self._columns = rows, examined_columns(table.features, 4 * len(rows))
        self._features = tamed(values_of(table.features.take_columns(self._columns).take_rows(rows)))
        self._outcome = table.target.take(rows).matrix().T

    def evidence(self, column: np.ndarray, place: int) -> Evidence:
        """place: the column's own position, if it is a feature."""
        codes = pd.factorize(column[self._rows])[0]
        known = codes >= 0
        outcome = _shares_between(self._outcome[:, known], codes[known])
        features = _shares_between(self._features[np.ix_(self._columns != place, known)], codes[known])
        return Evidence(
            bool((outcome > _OF_OUTCOME).any()),
            bool((features > _OF_A_FEATURE).any()),
            len(features) > 2 and bool(np.median(features) > _OF_ALL_FEATURES),
        )


def _shares_between(values: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """For each of the (columns, rows), adjusted R^2 by the codes, or 0 if the F test does not bear it out."""
    from scipy.special import fdtrc

    sizes = np.bincount(codes)
    between, within = len(sizes) - 1, len(codes) - len(sizes)
    if between < 1 or within < 1 or not len(series := standardised(values)):
        return np.zeros(0)
    sums = series @ csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))
    explained = np.minimum(np.square(sums) @ (1 / sizes) / len(codes), 1 - 1e-12)
    p_values = fdtrc(between, within, explained / between / ((1 - explained) / within))
    return np.where(p_values < _LEVEL / len(series), 1 - (1 - explained) * (len(codes) - 1) / within, 0)


def _fixes_another(sample: np.ndarray, key: int) -> bool:
    """Whether another column repeats together with this one, and yet does not follow it smoothly."""
    # Gaps would make the sort several times slower.
    known = np.flatnonzero(~np.isnan(sample[:, key]))
    order = known[np.argsort(sample[known, key])]
    own = sample[order, key]
    repeats = np.flatnonzero((own[1:] == own[:-1]) & (own[1:] != 0))
    if len(repeats) < 15:
        return False
    # Most columns use up the allowed misses in the first few repeats.
    for pairs in repeats[: len(repeats) // 12], repeats:
        misses = (sample[order[pairs]] != sample[order[pairs + 1]]).sum(axis=0)
        if np.count_nonzero(alike := misses <= len(repeats) // 20) < 2:
            return False
        sample = sample[:, alike]
    steps = np.flatnonzero(own[1:] > own[:-1])
    before, after = sample[order[steps]], sample[order[steps + 1]]
    wanders = np.minimum((after > before).sum(axis=0), (after < before).sum(axis=0))
    return bool((wanders >= max(4, 0.25 * len(steps))).any())
