"""Rows that were made up between two others of their class, as SMOTE makes them.

Such a row gives its parents away, and chains of them join a whole class, so no split can hold them together.
"""

import numpy as np

from bagwise.data.safeguards.series import values_of
from bagwise.data.table import Table
from bagwise.data.targets.numbers import Numbers

_PROBED_ROWS, _NEAREST, _MOST_COLUMNS, _MOST_CLASSES = 40, 60, 30, 30
_MOST_ROWS = 50_000
# In fewer directions, measured rows often line up by chance.
_LEAST_DIRECTIONS = 3
# In radians. It allows for values that were rounded when they were saved.
_STRAIGHT = 0.002
_LEAST_SHARE = 0.15


def find_interpolated(table: Table, distinct: np.ndarray) -> np.ndarray:
    """A mask of the rows that lie on a line between two others, in classes where many do.

    distinct: each column's number of values.
    """
    found = np.zeros(table.n_rows, bool)
    # Categories and small counts are copied or rounded, not interpolated.
    columns = np.flatnonzero(~table.features.nominal & (distinct > min(50, table.n_rows / 2)))
    if isinstance(table.target, Numbers) or len(columns) < _LEAST_DIRECTIONS:
        return found
    features = table.features.take_columns(columns[np.argsort(-distinct[columns])[:_MOST_COLUMNS]])
    sizes = np.bincount(table.target.values)
    for label in np.argsort(-sizes)[:_MOST_CLASSES]:
        if 10 <= sizes[label] <= _MOST_ROWS:
            members = np.flatnonzero(table.target.values == label)
            points = values_of(features.take_rows(members)).T
            complete = np.isfinite(points).all(axis=1)
            found[members[complete]] = _between_others(points[complete])
    return found


def _between_others(points: np.ndarray) -> np.ndarray | bool:
    if len(points) < 10 or np.count_nonzero(varies := np.ptp(points, axis=0) > 0) < _LEAST_DIRECTIONS:
        return False
    points = (points - points.mean(axis=0))[:, varies] / np.ptp(points, axis=0)[varies]
    # Here and below, `@` would wake BLAS threads that spin for far longer than the product takes.
    spreads = np.linalg.eigvalsh(np.einsum("ri,rj->ij", points, points))
    if spreads[-_LEAST_DIRECTIONS] < 1e-4 * spreads[-1]:
        return False
    bends, distances = _straightest(points, step=1 + len(points) // _PROBED_ROWS)
    if (bends < _STRAIGHT).mean() < _LEAST_SHARE:
        return False
    # Beside a parent, rounding bends the line more, but moves the row no further from it.
    tolerance = max(2 * distances[bends < _STRAIGHT].max(), 1e-7)
    found = np.zeros(len(points), bool)
    # Other made-up rows can crowd a parent out of the nearest, so those that are left are searched again.
    while (new := _straightest(points[~found])[1] <= tolerance).any():
        found[~found] = new
    return found


def _straightest(points: np.ndarray, step: int = 1) -> np.ndarray:
    """Of the lines between near rows: the least bend at every `step`th row, and its least distance."""
    squares = np.square(points).sum(axis=1)

    def measure(point: np.ndarray) -> tuple[float, float]:
        distances = squares - np.einsum("ri,i->r", points, 2 * point)
        nearest = np.argpartition(distances, min(_NEAREST, len(points) - 1))[:_NEAREST]
        offsets = points[nearest] - point
        # Rows that share values lie on a grid, where lines are common.
        offsets = offsets[np.count_nonzero(offsets, axis=1) >= _LEAST_DIRECTIONS]
        products = np.einsum("ik,jk->ij", offsets, offsets)
        first, second = np.nonzero(products < 0)
        a, b, across = products[first, first], products[second, second], products[first, second]
        areas = np.maximum(a * b - across**2, 0)
        return (areas / (a * b)).min(initial=1), (areas / (a + b - 2 * across)).min(initial=1)

    return np.sqrt(np.transpose([measure(each) for each in points[::step]]))
