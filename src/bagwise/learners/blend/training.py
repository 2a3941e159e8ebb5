"""Fitting a blend's members, and its weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from bagwise.data.column_order import in_content_order
from bagwise.data.shape import Shape
from bagwise.data.splits import repeated_splits, unit_of_row
from bagwise.data.standardiser import Standardiser
from bagwise.data.table import Features, Table
from bagwise.learners.blend.learner import BlendLearner
from bagwise.learners.blend.members import ForestMember, KernelMember, LinearMember
from bagwise.learners.blend.weights import Weights
from bagwise.learners.interface import CalibratedModel, Model, Trainer
from bagwise.rlsc.blas import one_blas_thread

_WEIGHT_FOLDS = 5
# More rows than this would hardly change three weights.
_WEIGHT_ROWS = 3000


@dataclass(frozen=True)
class Members:
    """columns: the order in which the members take the features."""

    columns: np.ndarray
    standardiser: Standardiser
    linear: LinearMember
    forest: ForestMember | None = None
    kernel: KernelMember | None = None

    @classmethod
    @one_blas_thread()
    def fit(cls, table: Table, learner: BlendLearner, seed: int) -> Self:
        table, columns = in_content_order(table)
        standardiser = Standardiser.fit(table.features, learner.robust)
        points = standardiser.apply(table.features)
        shape = Shape(table.n_rows, table.n_columns, table.target.n_outputs)
        return cls(
            columns,
            standardiser,
            LinearMember.fit(table, points, seed),
            ForestMember.fit(table, learner.forest_for(shape), seed) if learner.n_trees else None,
            KernelMember.fit(table, points, learner.kernel_rows, seed) if learner.kernel_rows else None,
        )

    @one_blas_thread()
    def predict(self, features: Features) -> np.ndarray:
        """(rows, members, outputs)."""
        features = features.take_columns(self.columns)
        points = self.standardiser.apply(features)
        forest = [self.forest.outputs(features)] if self.forest else []
        kernels = self.kernel.outputs(points) if self.kernel else []
        return np.stack([self.linear.outputs(points), *forest, *kernels], axis=1)


@dataclass(frozen=True)
class BlendTrainer(Trainer):
    """The weights are learned once for the table, and every sample of it gets members of its own."""

    learner: BlendLearner
    table: Table
    weights: Weights

    @classmethod
    def tune(cls, learner: BlendLearner, table: Table, seed: int) -> Self:
        units = unit_of_row(table)
        if not units.any():
            # Nothing can be held out, so no member gets any weight.
            outputs = learner.held_out_outputs(table, table.features, seed)
            return cls(learner, table, Weights.fit(0 * outputs, table.target, units))
        n_splits = min(_WEIGHT_FOLDS, -(-_WEIGHT_ROWS * _WEIGHT_FOLDS // table.n_rows))
        splits = repeated_splits(table, _WEIGHT_FOLDS, n_splits, seed)
        held_out = [
            learner.held_out_outputs(table.take_rows(train), table.features.take_rows(test), seed)
            for train, test in splits
        ]
        rows = np.concatenate([split.test for split in splits])
        return cls(
            learner, table, Weights.fit(np.concatenate(held_out), table.target.take(rows), units[rows])
        )

    def fit(self, rows: np.ndarray, seed: int) -> Model:
        return CalibratedModel(Members.fit(self.table.take_rows(rows), self.learner, seed), self.weights)
