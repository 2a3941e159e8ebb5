"""How far the orders made on different samples agree."""

import numpy as np
from numpy.typing import ArrayLike

from bagwise.errors import BagwiseError


def top_overlap(orders: ArrayLike, k: int) -> float:
    """The share of their first `k` columns that two orders have in common, averaged over all pairs.

    orders: (samples, columns), each row every column's position, best first.
    """
    orders = np.asarray(orders)
    if orders.ndim != 2 or len(orders) < 2:
        raise BagwiseError("Stability needs at least two orders of the same columns.")
    n_orders, n_columns = orders.shape
    if not 1 <= k <= n_columns:
        raise BagwiseError(f"k must be from 1 to the number of columns, {n_columns}, not {k}.")
    times_chosen = np.bincount(orders[:, :k].ravel())
    return float(times_chosen @ (times_chosen - 1) / (k * n_orders * (n_orders - 1)))


def stability_index(orders: ArrayLike, k: int) -> float:
    """Kuncheva's index: the overlap rescaled so that random orders score 0 and equal ones 1.

    It is NaN when `k` is all the columns, where any orders agree.
    """
    overlap, chance = top_overlap(orders, k), k / np.shape(orders)[1]
    return (overlap - chance) / (1 - chance) if chance < 1 else np.nan
