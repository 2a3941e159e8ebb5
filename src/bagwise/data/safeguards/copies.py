"""Rows that repeat more often than chance explains.

Cut the columns in two. If rows are independent, the number that match a row in both halves follows from the
numbers that match it in one half only, as in a 2 x 2 table. Copies match in both and leave no such trail.
"""

import numpy as np
import pandas as pd

from bagwise.data.checks.column_summary import column_blocks
from bagwise.data.table import Features, Table
from bagwise.data.targets.numbers import Numbers

# The halves are seldom independent, so repeats must exceed this many times the estimate.
_EXCESS = 4
_LEVEL = 0.001
_FIRST_COLUMNS, _MOST_PARTS = 8, 32
_MOST_EMPTY = 0.05
_COMPARED_ROWS, _JUDGED_ROWS = 30_000, 20_000


def find_copies(table: Table) -> np.ndarray | None:
    """Codes that copies share, or None if there are none. Each class is judged apart, however rare."""
    if table.n_columns < 2:
        return None
    hashes = row_keys(table.features)
    if count_distinct(hashes) == table.n_rows:
        return None
    patterns = pd.factorize(hashes)[0]
    twins = (np.bincount(patterns) - 1)[patterns]
    # Rows with nothing in them are no evidence of copying, and where they are common they stay apart.
    gaps = hash_rows(Features.of(np.full((1, table.n_columns), np.nan)))
    filled = (hashes != 0) & (hashes != gaps)
    strata = table.target.strata()
    observed = np.bincount(strata, twins * filled)
    if not observed.any():
        return None
    from scipy.special import gammainc

    expected = _twins_by_chance(table.features, strata, filled)
    # The tail of a Poisson count of pairs.
    p_values = gammainc(np.maximum(observed / 2, 1e-9), _EXCESS * expected / 2)
    copied = (observed > 0) & (p_values < _LEVEL / len(observed))
    if not copied.any():
        return None
    # Deciles, unlike classes, are not copied one by one.
    copied |= isinstance(table.target, Numbers)
    held = np.bincount(patterns, copied[strata] & (filled | (filled.mean() > 1 - _MOST_EMPTY)))[patterns] > 0
    return pd.factorize(np.where(held, patterns, -1 - np.arange(table.n_rows)))[0]


def row_keys(features: Features) -> np.ndarray:
    """`hash_rows`, of the first few of many columns if they already tell all the rows apart."""
    if features.n_columns >= 3 * _FIRST_COLUMNS:
        hashes = hash_rows(features.take_columns(np.arange(_FIRST_COLUMNS)))
        if count_distinct(hashes) == features.n_rows:
            return hashes
    return hash_rows(features)


def hash_rows(features: Features) -> np.ndarray:
    """A sum over the columns, so that the hash of some columns is that of all less that of the others."""
    weights = _scrambled(features.source + 1.0) | 1
    if features.is_sparse:
        matrix = features.values
        return type(matrix)((_scrambled(matrix.data), matrix.indices, matrix.indptr), matrix.shape) @ weights
    hashes = np.zeros(features.n_rows, np.uint64)
    for block in column_blocks(features.values):
        hashes += weights[: len(block)] @ _scrambled(block)
        weights = weights[len(block) :]
    return hashes


def count_distinct(hashes: np.ndarray) -> int:
    ordered = np.sort(hashes)
    return 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))


def _scrambled(values: np.ndarray) -> np.ndarray:
    """Zero stays zero. Round numbers differ only in their high bits, which a product would push out."""
    # A gap and a zero each have several spellings in bits.
    values = np.where(np.isnan(values), np.nan, values)
    values += 0.0
    bits = values.view(np.uint64)
    for factor in 0xBF58476D1CE4E5B9, 0x94D049BB133111EB:
        bits ^= bits >> 31
        bits *= np.uint64(factor)
    return bits


def _twins_by_chance(features: Features, strata: np.ndarray, filled: np.ndarray) -> np.ndarray:
    """For each stratum, the sum over its rows of the number of other rows that should be the same.

    It is the largest of three estimates, since columns that depend on each other can lower any one.
    """
    random, sizes = np.random.default_rng(0), np.bincount(strata)
    draws = random.random(len(strata), np.float32)
    is_compared = draws < _COMPARED_ROWS / len(strata)
    is_judged = filled & (draws < (_JUDGED_ROWS / len(sizes) / np.maximum(sizes, 1))[strata])
    rows = np.flatnonzero(is_compared | is_judged)
    compared, judged = is_compared[rows], is_judged[rows]
    parts = _informative_parts(features.take_rows(rows))
    if len(parts) < 2:
        return np.full(len(sizes), np.inf)

    def matches(hashes: np.ndarray) -> np.ndarray:
        codes = pd.factorize(hashes)[0]
        return np.bincount(codes, compared)[codes[judged]]

    whole = parts.sum(axis=0)
    same = matches(whole)
    others = compared.sum() - same

    def from_halves(half: np.ndarray) -> np.ndarray:
        first, second = matches(half) - same, matches(whole - half) - same
        return first * second / np.maximum(others - first - second, 1)

    def total(by_row: np.ndarray) -> np.ndarray:
        own = strata[rows[judged]]
        means = np.bincount(own, by_row, len(sizes)) / np.maximum(np.bincount(own, None, len(sizes)), 1)
        return means * np.bincount(strata[filled], None, len(sizes)) * len(strata) / compared.sum()

    independent = others * np.prod([(matches(part) - same) / np.maximum(others, 1) for part in parts], axis=0)
    left_and_right = np.mean([total(from_halves(left)) for left in np.cumsum(parts[:-1], axis=0)], axis=0)
    one_and_rest = np.mean([total(from_halves(part)) for part in parts], axis=0)
    return np.max([total(independent), left_and_right, one_and_rest], axis=0)


def _informative_parts(features: Features) -> np.ndarray:
    """(parts, rows) hashes of runs of columns, less those that are constant or that recode another."""
    runs = np.array_split(np.arange(features.n_columns), min(features.n_columns, _MOST_PARTS))
    parts = np.array([hash_rows(features.take_columns(run)) for run in runs])
    few = count_distinct(parts.sum(axis=0)) / 2
    kept: dict[bytes | int, int] = {}
    for place, part in enumerate(parts):
        if last := (codes := pd.factorize(part)[0]).max():
            kept.setdefault(codes.tobytes() if last < few else place, place)
    return parts[list(kept.values())]
