"""Trees as the study's `Learner`."""

from typing import Any

from bagwise.data.table import Table
from bagwise.trees.grower import Grower
from bagwise.trees.settings import TreeSettings


class TreeLearner:
    def __init__(self, **settings: Any) -> None:
        self.settings = TreeSettings(**settings)

    @property
    def trees_per_model(self) -> int:
        return self.settings.n_trees

    def prepare(self, table: Table, seed: int) -> Grower:
        return Grower(table, self.settings)
