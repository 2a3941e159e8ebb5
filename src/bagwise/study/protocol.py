"""Which rows each model of a study sees."""

from dataclasses import dataclass

import numpy as np

from bagwise.data.dataset import Dataset
from bagwise.data.splits import Split, assign_folds, half_sample, repeated_splits, splits_of
from bagwise.data.table import Table
from bagwise.errors import BagwiseError
from bagwise.seeds import Stream, derive_seed

# Inner validation stops adding splits once it has scored about this many rows.
_INNER_TEST_ROWS = 8000
_FEW_ROWS = 1000


@dataclass(frozen=True)
class Protocol:
    """
    whole_folds: also train on each whole training fold, as a user's own model will be. Inner validation
        then trains on most of the fold instead of half, to resemble the models that it chooses between.
    """

    folds: int = 5
    repeats: int = 20
    seed: int = 0
    whole_folds: bool = False

    def __post_init__(self) -> None:
        for name, least in ("folds", 2), ("repeats", 2), ("seed", 0):
            value = getattr(self, name)
            if not isinstance(value, int | np.integer) or value < least:
                raise BagwiseError(f"{name} must be a whole number from {least} up, not {value!r}.")

    def seed_for(self, stream: Stream, *position: int) -> int:
        return derive_seed(self.seed, stream, *position)

    def outer_splits(self, dataset: Dataset) -> list[Split]:
        if dataset.folds is not None:
            return splits_of(dataset.folds)
        return splits_of(assign_folds(dataset.table, self.folds, self.seed_for(Stream.FOLDS)))

    def half_sample(self, training: Table, fold: int, repeat: int) -> np.ndarray:
        return half_sample(training, self.seed_for(Stream.HALF_SAMPLE, fold, repeat))

    def reorders(self, ordering: str, n_rows: int) -> bool:
        """Whether inner validation orders the features again on each of its own training sets.

        Without that it favours the sizes at which an ordering has overfitted. `forward` is too dear for it,
        except on a user's table with few rows, which is also where it overfits.
        """
        return ordering in ("correlation", "forest") or (
            ordering == "forward" and self.whole_folds and n_rows <= _FEW_ROWS
        )

    def inner_splits(self, training: Table, fold: int) -> list[Split]:
        """Splits of a fold's training rows, on which its size is chosen."""
        if self.whole_folds:
            n_folds = n_splits = min(5, self.repeats)
        else:
            n_folds, n_splits = 2, 2 * int(np.clip(round(_INNER_TEST_ROWS / training.n_rows), 1, 5))
        return repeated_splits(training, n_folds, n_splits, self.seed_for(Stream.INNER_SPLIT, fold))
