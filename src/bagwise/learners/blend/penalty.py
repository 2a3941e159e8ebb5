"""The strength of a least-squares model's penalty, by leave-one-out on a sample of the rows."""

from collections.abc import Callable

import numpy as np

from bagwise.data.table import Table
from bagwise.learners.blend.learner import penalty_rows
from bagwise.rlsc.response import Response
from bagwise.rlsc.ridge import leave_out_path


def best_penalty(
    table: Table, kernel_among: Callable[[np.ndarray], np.ndarray], choices: np.ndarray, seed: int
) -> float:
    """choices: multiples of the kernel's mean diagonal. The first wins a tie."""
    rows = Response.of(table).sample(penalty_rows(table.n_rows), seed)
    kernel, target = kernel_among(rows), table.target.take(rows)
    kernel = kernel - kernel.mean(axis=0)
    kernel -= kernel.mean(axis=1, keepdims=True)
    scale = kernel.diagonal().mean()
    groups = None if table.groups is None else table.groups[rows]
    if not scale > 1e-12 or (groups is not None and np.ptp(groups) == 0):
        return float(choices[0] * max(scale, 1))
    residuals = target.matrix() - target.baseline()
    # Adding a constant to the kernel fits an intercept, which a left-out row then has no part in.
    left_out = leave_out_path(kernel + 10 * scale, residuals, list(scale * choices), groups)
    return float(scale * choices[np.square(left_out - residuals).sum(axis=(1, 2)).argmin()])
