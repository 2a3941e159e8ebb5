"""Ranking by an elastic-net path, by forests, or by both."""

from dataclasses import dataclass

from bagwise.data.shape import Shape
from bagwise.data.table import Table
from bagwise.learners.interface import Learner
from bagwise.learners.trees import forest_settings, growing_seconds
from bagwise.orderings.interface import Ordering, Ranking, RankOptions

LASSO_COLUMNS = 600
FOREST_COLUMNS = 200
ROUND_TREES = 100
_MOST_ROWS = 10_000
# Rows times classes. A tree's work grows with that.
_MOST_NUMBERS = 500_000


def _most_rows(n_outputs: int) -> int:
    return min(_MOST_ROWS, max(_MOST_NUMBERS // n_outputs, 4 * n_outputs))


@dataclass(frozen=True, kw_only=True)
class ModelOrdering(Ordering):
    lasso: bool
    forest: bool

    def rank(self, table: Table, seed: int, options: RankOptions) -> Ranking:
        from bagwise.orderings.combined.ranking import rank_by_models

        return rank_by_models(
            table, seed, options, self.lasso, self.forest, _most_rows(table.target.n_outputs)
        )

    def methods(self, shape: Shape) -> str:
        screen = f" among the {LASSO_COLUMNS} most correlated with the outcome" * (
            shape.columns > LASSO_COLUMNS
        )
        sampled = _most_rows(shape.classes)
        ways = [
            *[f"the size of their coefficients along an elastic-net path{screen} (Zou and Hastie, 2005)"]
            * self.lasso,
            *["their out-of-bag importance in random forests (Breiman, 2001) regrown on the leading features"]
            * self.forest,
        ]
        return (
            f"by {' and by '.join(ways)}"
            + ", with equal weight unless no correlation was beyond chance" * (len(ways) > 1)
            + ", and near-copies of a better feature were moved down" * self.forest
            + f" (on a sample of {sampled:,} rows)" * (shape.rows > sampled)
        )

    def seconds(self, shape: Shape, learner: Learner | None) -> float:
        shape = shape.with_rows(min(shape.rows, _most_rows(shape.classes)))
        widths = {shape.columns, min(shape.columns, FOREST_COLUMNS), min(shape.columns, FOREST_COLUMNS // 4)}
        forests = sum(
            growing_seconds(shape.with_columns(each), forest_settings(2 * ROUND_TREES)) for each in widths
        )
        path = 2.5e-3 + 1.5e-8 * shape.rows * min(shape.columns, LASSO_COLUMNS) * shape.classes
        return 3e-8 * shape.entries + self.lasso * path + self.forest * forests

    def ranks_again(self, n_rows: int, for_advice: bool) -> bool:
        return True


LASSO = ModelOrdering(
    label="an elastic-net path", score_name="share of the coefficients", lasso=True, forest=False
)
JOINT = ModelOrdering(
    label="repeated forests", score_name="share of the importance", parallel=True, lasso=False, forest=True
)
COMBINED = ModelOrdering(
    label="forests and an elastic-net path",
    score_name="share of the importance",
    parallel=True,
    lasso=True,
    forest=True,
)
