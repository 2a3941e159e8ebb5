"""Single trees, bags and forests."""

from dataclasses import dataclass, replace
from math import log2
from typing import TYPE_CHECKING

import numpy as np

from bagwise.data.shape import Shape
from bagwise.data.table import Features, Table
from bagwise.learners.interface import Cost, Learner, Model, Trainer
from bagwise.trees.settings import TreeSettings

if TYPE_CHECKING:
    from bagwise.trees.grower import Grower

BAG_SIZE = 25
_FOREST_SIZE = 100

_SECONDS_PER_MODEL = 8e-5
_SECONDS_PER_TREE = 1e-6
_SECONDS_PER_ROW_AND_LEVEL = 4.5e-9
_SECONDS_PER_ENTRY_AND_LEVEL = 2e-9
_SECONDS_PER_SORTED_ENTRY = 2.5e-8
_EXTRA_PER_CLASS = 0.025
_COST_OF_A_NUMERIC_OUTCOME = 2.4
# A forest sorts each column that it draws at a node, where a bag only scans.
_COST_OF_A_DRAWN_COLUMN = 2.4
# Sparse columns save a forest little, since it looks at all of a node's rows. They also make trees deeper.
_DRAWN_DENSITY_POWER, _DEPTH_DENSITY_POWER = 0.25, -0.1
# Beyond this many rows a forest waits for memory, by this much more at each doubling.
_CACHED_ROWS, _EXTRA_PER_DOUBLING = 10_000, 0.25


@dataclass(frozen=True, kw_only=True)
class TreeLearner(Learner):
    settings: TreeSettings

    def prepare(self, table: Table, seed: int) -> Trainer:
        from bagwise.trees.grower import Grower

        return _TreeTrainer(Grower(table, self.settings))

    def by_group(self) -> Learner:
        return replace(self, settings=replace(self.settings, by_group=True))

    def cost(self, shape: Shape) -> Cost:
        growing = _SECONDS_PER_MODEL + growing_seconds(shape, self.settings)
        return Cost(_SECONDS_PER_MODEL + _SECONDS_PER_SORTED_ENTRY * shape.entries, growing)

    @property
    def trees_per_model(self) -> int:
        return self.settings.n_trees

    @property
    def shareable_trees(self) -> TreeSettings | None:
        # A tree that draws its columns changes everywhere when one is added.
        return self.settings if self.settings.max_features is None else None


@dataclass(frozen=True)
class _TreeTrainer(Trainer):
    grower: "Grower"

    def fit(self, rows: np.ndarray, seed: int) -> Model:
        return self.grower.grow(seed, rows)

    def fit_predict(self, rows: np.ndarray, test: Features, seed: int) -> np.ndarray:
        return self.grower.fit_predict(rows, test, seed)


def forest_settings(n_trees: int) -> TreeSettings:
    return TreeSettings(n_trees, bootstrap=True, smoothing=False, max_features="sqrt")


def growing_seconds(shape: Shape, settings: TreeSettings) -> float:
    distinct_rows = shape.rows * (0.632 if settings.bootstrap else 1)
    scanned = shape.columns * shape.density
    if settings.max_features is not None:
        drawn = settings.columns_per_split(shape.columns)
        scanned = _COST_OF_A_DRAWN_COLUMN * drawn * shape.density**_DRAWN_DENSITY_POWER
        scanned *= 1 + _EXTRA_PER_DOUBLING * log2(max(1, shape.rows / _CACHED_ROWS))
    level = distinct_rows * (_SECONDS_PER_ROW_AND_LEVEL + _SECONDS_PER_ENTRY_AND_LEVEL * scanned)
    density = max(shape.density, shape.fuller_density) or 1
    depth = log2(1 + distinct_rows / settings.min_samples_leaf) * density**_DEPTH_DENSITY_POWER
    tree = _SECONDS_PER_TREE + level * depth
    outcome = _COST_OF_A_NUMERIC_OUTCOME if shape.classes == 1 else 1 + _EXTRA_PER_CLASS * (shape.classes - 2)
    return settings.n_trees * tree * outcome


TREE = TreeLearner(
    label="single tree",
    methods="a decision tree averaged over its prunings (after Buntine, 1992)",
    colour=3,
    marker="s",
    settings=TreeSettings(),
)
BAGGED = TreeLearner(
    label="bagged trees",
    methods=f"a bag (Breiman, 1996) of {BAG_SIZE} trees, each averaged over its prunings (Buntine, 1992)",
    colour=0,
    settings=TreeSettings(BAG_SIZE, bootstrap=True),
)
CART = TreeLearner(
    label="single plain tree",
    methods="a fully grown decision tree",
    colour=1,
    marker="s",
    settings=TreeSettings(smoothing=False),
)
BAGGED_CART = TreeLearner(
    label="bagged plain trees",
    methods=f"a bag of {BAG_SIZE} fully grown trees (Breiman, 1996)",
    colour=2,
    settings=TreeSettings(BAG_SIZE, bootstrap=True, smoothing=False),
)
FOREST = TreeLearner(
    label="random forest",
    methods=f"a random forest of {_FOREST_SIZE} trees (Breiman, 2001)",
    colour=5,
    settings=forest_settings(_FOREST_SIZE),
)
