"""RLSC and its ensemble, each tuned on the table that it is given."""

from dataclasses import dataclass

from bagwise.data.shape import Shape
from bagwise.data.table import Table
from bagwise.learners.interface import Cost, Learner, Trainer

# Distances, the kernel and its eigenvectors, with the solver's workspace.
_KERNEL_MATRICES = 6
_MEMBER_ROWS = 1000


@dataclass(frozen=True, kw_only=True)
class RLSLearner(Learner):
    ensemble: bool

    def prepare(self, table: Table, seed: int) -> Trainer:
        from bagwise.learners.rlsc_training import RLSTrainer

        return RLSTrainer.tune(table, self.ensemble, seed)

    def cost(self, shape: Shape) -> Cost:
        small, tuned = (
            shape.with_rows(min(shape.rows, _MEMBER_ROWS)),
            min(shape.rows, tuning_rows(shape.rows)),
        )
        tuning = 5e-8 * shape.entries + 5e-7 * tuned**2 + 14 * solving_seconds(shape.with_rows(tuned))
        if self.ensemble:
            # Its members are small, so its work grows only in step with the rows.
            return Cost(tuning, 2.5 * solving_seconds(small) * min(shape.rows / max(small.rows, 1), 100))
        return Cost(tuning, solving_seconds(shape), 1000 + _KERNEL_MATRICES * 8 * shape.rows**2 / 2**20)


def tuning_rows(n_rows: int) -> int:
    """A curve tunes hundreds of times, so it tunes on a part of the rows."""
    return min(max(n_rows // 5, 300), 1000)


def solving_seconds(shape: Shape) -> float:
    """Distances, the kernel and one solution."""
    rows, columns = shape.rows, shape.columns * shape.density
    return 8e-4 + 1e-8 * rows * columns + rows**2 * (8e-9 + 1.6e-11 * (columns + rows))


RLSC = RLSLearner(
    label="RLSC",
    methods="a self-tuning regularised least-squares model (Torkkola and Tuv, 2003)",
    colour=4,
    ensemble=False,
)
RLSC_ENSEMBLE = RLSLearner(
    label="RLSC ensemble",
    methods="a self-tuning ensemble of least-squares models (Torkkola and Tuv, 2003)",
    colour=2,
    ensemble=True,
)
