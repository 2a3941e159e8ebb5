"""Forward selection as an ordering."""

from dataclasses import dataclass, replace

from bagwise.data.shape import Shape
from bagwise.data.table import Table
from bagwise.learners.interface import Learner
from bagwise.learners.trees import growing_seconds
from bagwise.orderings.forward.plan import (
    FULL_SEARCH_COLUMNS,
    MOST_KEPT_BYTES,
    forward_plan,
    forward_split_count,
    forward_training_rows,
)
from bagwise.orderings.interface import Ordering, Ranking, RankOptions

# A candidate that shares trees costs about this part of a fresh model.
_REGROWN_SHARE = 0.5
_SECONDS_PER_CANDIDATE, _SECONDS_PER_STEP = 1e-5, 4e-4
# Up to one node, and the places of a training and a test row.
_TREE_BYTES_PER_ROW = 100
_FEW_ROWS = 1000


@dataclass(frozen=True, kw_only=True)
class ForwardOrdering(Ordering):
    most_steps: int = FULL_SEARCH_COLUMNS

    def up_to(self, size: int) -> Ordering:
        return replace(self, most_steps=size)

    def rank(self, table: Table, seed: int, options: RankOptions) -> Ranking:
        from bagwise.orderings.forward.search import rank_forward

        assert options.learner is not None
        plan = forward_plan(table.n_columns, self.most_steps)
        return rank_forward(
            table, options.learner, seed, n_jobs=options.n_jobs, checkpoint=options.checkpoint, plan=plan
        )

    def methods(self, shape: Shape) -> str:
        text = "by forward selection, scored by each learner's squared error on an inner hold-out"
        candidates, steps = forward_plan(shape.columns, self.most_steps)
        if steps < shape.columns:
            text += (
                f" (it chose {steps} of the {candidates} features most correlated with the outcome, and the "
                "rest followed in order of correlation)"
            )
        return text

    def seconds(self, shape: Shape, learner: Learner | None) -> float:
        assert learner is not None
        candidates, steps = forward_plan(shape.columns, self.most_steps)
        fitted = shape.with_rows(forward_training_rows(shape.rows))
        each = [_candidate_seconds(fitted.with_columns(done + 1), learner) for done in range(steps)]
        return forward_split_count(shape.rows) * sum(
            _SECONDS_PER_STEP + (candidates - done) * each[done] for done in range(steps)
        )

    def ranks_again(self, n_rows: int, for_advice: bool) -> bool:
        """It is too dear, except on a user's table with few rows, which is also where it overfits."""
        return for_advice and n_rows <= _FEW_ROWS

    def megabytes(self, shape: Shape, learner: Learner | None) -> float:
        """Shared trees hold their candidates' subtrees, and about four copies of a bag."""
        assert learner is not None
        if not learner.shareable_trees:
            return learner.cost(shape).megabytes
        bag = learner.trees_per_model * forward_training_rows(shape.rows) * _TREE_BYTES_PER_ROW
        return (MOST_KEPT_BYTES + 4 * bag) / 2**20


def _candidate_seconds(shape: Shape, learner: Learner) -> float:
    if trees := learner.shareable_trees:
        return _SECONDS_PER_CANDIDATE + _REGROWN_SHARE * growing_seconds(shape, trees)
    cost = learner.cost(shape)
    return cost.prepare + cost.fit


FORWARD = ForwardOrdering(
    label="forward selection", score_name="error once added", uses_learner=True, parallel=True
)
