"""A linear model, a random forest and RLSC, weighted by how well each predicts held-out rows."""

from dataclasses import dataclass, replace

import numpy as np

from bagwise.data.shape import Shape
from bagwise.data.table import Features, Table
from bagwise.data.targets.interface import Target
from bagwise.learners.interface import Calibration, Cost, Learner, Model, Trainer
from bagwise.learners.rlsc import solving_seconds
from bagwise.learners.trees import forest_settings, growing_seconds
from bagwise.trees.settings import TreeSettings

# A forest's leaves grow with the rows beyond this many numbers, so that its size stays bounded.
_LEAF_NUMBERS = 40_000
_MOST_FILLING = 3
# In predicting a fold's test rows, which are a quarter as many as its training rows.
_SECONDS_PER_KERNEL_VALUE = 7e-9


@dataclass(frozen=True, kw_only=True)
class BlendLearner(Learner):
    """
    n_trees, kernel_rows: the forest's size, and the most rows that RLSC is fitted to. 0 leaves the model out.
    robust: whether long tails are shortened before the linear model and RLSC see them.
    """

    n_trees: int
    kernel_rows: int
    robust: bool

    def prepare(self, table: Table, seed: int) -> Trainer:
        from bagwise.learners.blend.training import BlendTrainer

        return BlendTrainer.tune(self, table, seed)

    def fit_uncalibrated(self, table: Table, seed: int) -> Model:
        from bagwise.learners.blend.training import Members

        return Members.fit(table, self, seed)

    def held_out_outputs(self, table: Table, test: Features, seed: int) -> np.ndarray:
        return self.fit_uncalibrated(table, seed).predict(test)

    def uncalibrated_seconds(self, shape: Shape) -> float:
        return self.cost(shape).fit

    def forest_for(self, shape: Shape) -> TreeSettings:
        # With many rows each tree is steadier, and dearer.
        n_trees = max(self.n_trees // 5, round(self.n_trees * min(1, 10_000 / max(shape.rows, 1))))
        is_number, most_leaves = shape.classes == 1, max(_LEAF_NUMBERS // shape.classes, shape.classes)
        # Breiman's third of the columns for a number, while that is affordable.
        third = round(min(shape.columns / 3 + 0.5, 3 * shape.columns**0.5))
        return replace(
            forest_settings(n_trees),
            by_group=True,
            max_features=third if is_number else "sqrt",
            min_samples_leaf=max(2 if is_number else 1, shape.rows // most_leaves),
        )

    def calibration(self, held_out: np.ndarray, target: Target, units: np.ndarray) -> Calibration:
        from bagwise.learners.blend.weights import Weights

        return Weights.fit(held_out, target, units)

    def for_validation(self) -> Learner:
        return replace(self, n_trees=self.n_trees // 5, kernel_rows=self.kernel_rows // 3)

    def cost(self, shape: Shape) -> Cost:
        rows = min(shape.rows, self.kernel_rows)
        # Standardising fills in a column's commonest value, unless the table is sparse enough to store so.
        entries = shape.terms * min(shape.rows * shape.columns, _MOST_FILLING * shape.entries)
        fit = 1.8e-3 + _tuning_seconds(shape.rows) + 1.3e-8 * entries * (0.5 + shape.classes)
        if self.n_trees:
            fit += 5e-8 * shape.entries + growing_seconds(shape, self.forest_for(shape))
        if rows:
            # A number gets two kernels.
            one = _tuning_seconds(rows) + solving_seconds(shape.with_rows(rows)) / 2
            one += _SECONDS_PER_KERNEL_VALUE * rows * shape.rows / 4
            fit += one * (1 + (shape.classes == 1))
        return Cost(4 * fit, fit, (24 * rows**2 + 40 * shape.entries) / 2**20 + self.n_trees)

    @property
    def trees_per_model(self) -> int:
        return self.n_trees


def penalty_rows(n_rows: int) -> int:
    """The best penalty is the ratio of noise to signal. More rows only find it better."""
    return min(max(n_rows // 8, 150), 600)


def _tuning_seconds(n_rows: int) -> float:
    return 3e-9 * min(n_rows, penalty_rows(n_rows)) ** 2.5


BLEND = BlendLearner(
    label="blend",
    methods="a blend of three models: a ridge-penalised linear (for classes, logistic) regression; a random "
    "forest of up to 300 trees (Breiman, 2001); and regularised least squares on at most 3,000 rows, with an "
    "exponential kernel and for a number also a Gaussian one (Torkkola and Tuv, 2003). The penalties were "
    "set "
    "by leave-one-out cross-validation, on standardised features with long tails shortened, and the models' "
    "outputs were added with non-negative weights fitted to held-out predictions, which also calibrates them",
    colour=4,
    marker="D",
    n_trees=300,
    kernel_rows=3000,
    robust=True,
)
