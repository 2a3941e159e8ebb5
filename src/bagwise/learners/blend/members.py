"""The three kinds of model in a blend. Each gives (rows, outputs) departures from the baseline.

For classes these are on, or near, the scale of log odds. The blend's weights settle the scale.
"""

from collections import Counter
from dataclasses import dataclass
from functools import partial
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import config_context
from sklearn.linear_model import LogisticRegression, Ridge

from bagwise.data.splits import at_most
from bagwise.data.standardiser import products
from bagwise.data.table import Features, Table
from bagwise.data.targets.classes import Classes
from bagwise.learners.blend.penalty import best_penalty
from bagwise.learners.blend.weights import smoothed_shares
from bagwise.learners.counted_warnings import count_warnings
from bagwise.rlsc.ridge import solve
from bagwise.trees.ensemble import Ensemble
from bagwise.trees.grower import Grower
from bagwise.trees.settings import TreeSettings

# A linear model has few coefficients to learn, and its work grows with rows times classes.
_LINEAR_NUMBERS = 1_000_000
_LINEAR_PENALTIES = np.logspace(2, -5, 15)
_KERNEL_PENALTIES = np.logspace(1, -3, 9), np.logspace(1, -5, 13)
_BLOCK_ENTRIES = 2**20


@dataclass(frozen=True)
class ForestMember:
    trees: Ensemble
    baseline: np.ndarray

    @classmethod
    def fit(cls, table: Table, settings: TreeSettings, seed: int) -> Self:
        is_classes = isinstance(table.target, Classes)
        baseline = smoothed_shares(table.target) if is_classes else table.target.baseline()
        return cls(Grower(table, settings).grow(seed), baseline)

    def outputs(self, features: Features) -> np.ndarray:
        predictions = self.trees.predict(features)
        if len(self.baseline) == 1:
            return predictions - self.baseline
        # No vote for a class is evidence against it, but not without limit.
        return _centred(np.log(predictions / self.baseline + 0.1))


@dataclass(frozen=True)
class LinearMember:
    """Logistic or linear regression with a ridge penalty, on standardised columns."""

    coefficients: np.ndarray
    intercepts: np.ndarray
    penalty: float

    @classmethod
    def fit(cls, table: Table, points: Any, seed: int) -> Self:
        table, points = _at_most(
            table, points, max(_LINEAR_NUMBERS // table.target.n_outputs, 20 * table.target.n_outputs), seed
        )
        target, shares = table.target, table.target.baseline()
        penalty = best_penalty(
            table, lambda rows: products(points[rows], points[rows]), _LINEAR_PENALTIES, seed
        )
        coefficients, intercepts = np.zeros((points.shape[1], target.n_outputs)), np.zeros(target.n_outputs)
        if np.ptp(target.values) == 0 or points.shape[1] == 0:
            return cls(coefficients, intercepts, penalty)
        # Stopping a little short of the optimum is one more penalty, and no cause for a warning.
        with config_context(assume_finite=True, skip_parameter_validation=True), count_warnings(Counter()):
            if not isinstance(target, Classes):
                model = Ridge(penalty).fit(points, target.values - shares)
                return cls(model.coef_[:, None], np.atleast_1d(model.intercept_), penalty)
            # Near the class shares, the log loss is the squared error over the variance of a class.
            penalty = max(penalty, 1.0) * (1 - shares @ shares) / target.n_outputs
            model = LogisticRegression(C=1 / penalty, tol=1e-3, max_iter=200).fit(points, target.values)
        seen = model.classes_[-len(model.coef_) :]
        intercepts[np.setdiff1d(np.arange(target.n_outputs), model.classes_)] = np.log(1 / table.n_rows)
        coefficients[:, seen], intercepts[seen] = model.coef_.T, model.intercept_
        shares = smoothed_shares(target)
        return cls(_centred(coefficients), _centred(intercepts - np.log(shares)), penalty)

    def outputs(self, points: Any) -> np.ndarray:
        return points @ self.coefficients + self.intercepts


@dataclass(frozen=True)
class KernelMember:
    """RLSC with an exponential kernel, which does well at any sane width. A number also gets a Gaussian one,
    since it is often a smooth function with little noise.

    centres: standardised training rows. width: the typical distance between them.
    coefficients, penalties: for each kernel.
    """

    centres: Any
    width: float
    coefficients: list[np.ndarray]
    penalties: list[float]

    @classmethod
    def fit(cls, table: Table, points: Any, most_rows: int, seed: int) -> Self:
        table, points = _at_most(table, points, most_rows, seed)
        distances = _distances(points, points)
        width = float(np.sqrt(np.square(distances[:: 1 + len(distances) // 100]).mean())) or 1.0
        residuals, coefficients, penalties = table.target.matrix() - table.target.baseline(), [], []
        for number in range(1 if isinstance(table.target, Classes) else 2):
            kernel = _kernel(distances, width, number)
            penalties.append(best_penalty(table, partial(_among, kernel), _KERNEL_PENALTIES[number], seed))
            coefficients.append(solve(kernel, residuals, penalties[-1]))
        return cls(points, width, coefficients, penalties)

    def outputs(self, points: Any) -> list[np.ndarray]:
        step, blocks = max(64, _BLOCK_ENTRIES // self.centres.shape[0]), []
        for start in range(0, points.shape[0], step):
            distances = _distances(points[start : start + step], self.centres)
            blocks.append(
                [_kernel(distances, self.width, n) @ own for n, own in enumerate(self.coefficients)]
            )
        return [np.vstack(own) for own in zip(*blocks, strict=True)]


def _at_most(table: Table, points: Any, count: int, seed: int) -> tuple[Table, Any]:
    if table.n_rows <= count:
        return table, points
    rows = at_most(np.arange(table.n_rows), count, seed)
    return table.take_rows(rows), points[rows]


def _kernel(distances: np.ndarray, width: float, number: int) -> np.ndarray:
    exponents = distances * (-1.5 / width) if number == 0 else np.square(distances) * (-0.5 / width**2)
    return np.exp(exponents, out=exponents)


def _among(kernel: np.ndarray, rows: np.ndarray) -> np.ndarray:
    return kernel[np.ix_(rows, rows)]


def _distances(left: Any, right: Any) -> np.ndarray:
    squares = np.ascontiguousarray(products(-2 * left, right))
    squares += _squared_lengths(left)[:, None]
    squares += _squared_lengths(right)
    # The root would magnify rounding error between equal rows.
    squares -= 1e-9
    return np.sqrt(np.maximum(squares, 0, out=squares), out=squares)


def _squared_lengths(points: Any) -> np.ndarray:
    return points.power(2).sum(axis=1) if sparse.issparse(points) else np.einsum("ij,ij->i", points, points)


def _centred(logs: np.ndarray) -> np.ndarray:
    """What is added to every class changes no probability, and should not count in a member's scale."""
    return logs - logs.mean(axis=-1, keepdims=True)
