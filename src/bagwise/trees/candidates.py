"""Directing the grafting kernel: the models of all the candidates of a forward-selection step."""

from collections.abc import Iterator

import numpy as np

from bagwise.data.table import Features, Table
from bagwise.threads import map_in_order, thread_count
from bagwise.trees.cells import index_cells
from bagwise.trees.columns import Columns
from bagwise.trees.entries import ENTRY
from bagwise.trees.grafting import Candidates, Standing, Test, add_candidate_predictions
from bagwise.trees.grower import rules_of, tree_seeds, with_enough_room
from bagwise.trees.nodes import NODE, Router
from bagwise.trees.sampling import make_sample
from bagwise.trees.settings import TreeSettings
from bagwise.trees.sorting import SortedTable, sort_table
from bagwise.trees.workspace import Extent, allocate_trees, allocate_workspace

# Candidates are taken in groups whose predictions hold no more numbers than this.
_MOST_SUMS = 1 << 23


class SharedTrees:
    """The very predictions of `Grower.fit_predict`, for the chosen columns plus each candidate."""

    def __init__(self, training: Table, test: Features, settings: TreeSettings, seed: int) -> None:
        self._training, self._test = training, Columns.of(test)
        self._rules = rules_of(settings, training.n_columns)
        self._seeds = tree_seeds(seed, settings.n_trees)
        self._by_column = sort_table(training, by_column=True)
        self._usable = make_sample(self._by_column, np.arange(training.n_rows)).usable
        self._extent = Extent.of(training)
        self._room = 1

    def predictions(
        self, chosen: np.ndarray, candidates: np.ndarray, n_jobs: int | None
    ) -> Iterator[np.ndarray]:
        table = sort_table(self._training, np.sort(chosen))._replace(defaults=self._by_column.defaults)
        n_sums = len(candidates) * self._test.n_rows * self._training.n_classes
        n_groups = min(
            len(candidates), thread_count(n_jobs) * (1 + n_sums // (_MOST_SUMS * thread_count(n_jobs)))
        )

        def predict(group: np.ndarray) -> np.ndarray:
            return with_enough_room(lambda room: self._predict(table, group, room), self._room)

        for group in map_in_order(predict, np.array_split(candidates.astype(np.int64), n_groups), n_jobs):
            yield from group

    def _predict(self, table: SortedTable, group: np.ndarray, room: int) -> np.ndarray:
        self._room = max(self._room, room)
        n_rows, n_classes, n_test = self._training.n_rows, self._training.n_classes, self._test.n_rows
        # A graft's nodes come after those of the standing tree.
        n_nodes, longest_list = 4 * n_rows, len(table.entries) + 2 * n_rows
        work = allocate_workspace(
            table, index_cells(table), self._extent, room * (4 * longest_list + 4096)
        )._replace(
            kept=np.empty(room * 16 * longest_list, ENTRY), kept_spans=np.empty((n_nodes, 2), np.int64)
        )
        standing = Standing(
            nodes=np.empty(n_nodes, NODE),
            rows=np.empty(n_rows, np.uint32),
            test_rows=np.empty(n_test, np.uint32),
            test_leaves=np.empty(n_test, np.uint32),
            grafted=np.empty(n_nodes, np.int64),
        )
        sums = np.zeros((len(group), n_test, n_classes))
        add_candidate_predictions(
            table,
            make_sample(table, np.arange(n_rows)),
            Candidates(self._by_column, group, self._usable),
            self._seeds,
            self._rules,
            work,
            allocate_trees(n_nodes, n_classes, room * n_nodes),
            standing,
            Test(self._test, Router.allocate(n_test, n_nodes, self._extent.n_levels), sums),
        )
        sums /= len(self._seeds)
        return sums
