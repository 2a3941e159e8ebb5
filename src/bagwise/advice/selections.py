"""What the stages give: a fold's choice with its scores, its bias and variance, and the final choice."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from bagwise.advice.signal import Evidence
from bagwise.data.targets.interface import Scores
from bagwise.orderings.interface import Ranking
from bagwise.records import Codec, UnknownKindError, by_fields, flatten, rebuild
from bagwise.selection.choice import ValidatedCurve
from bagwise.selection.model_parts import MODEL_PARTS
from bagwise.selection.selected import Selected
from bagwise.storage import load_archive, save_archive
from bagwise.study.decomposition import Decomposition
from bagwise.study.point import FoldPoint


class TestedCurve(NamedTuple):
    """A curve's choices, made on a fold's training rows and scored on its test rows.

    errors: at each of the search's first sizes, of models fitted as lightly as in validation.
    adequate, all_features: the scores of the smallest adequate size, and of all features.
    best_error: at the size of lowest validation error.
    """

    choice: ValidatedCurve
    errors: dict[int, float]
    adequate: Scores
    all_features: Scores
    best_error: float
    evidence: Evidence


class VarianceSplit(NamedTuple):
    """The chosen learner on a few half-samples, corrected for how few they are.

    fixed_order, ranked_again: with the fold's own selection, and with one made afresh in each half-sample.
        The second is None where it is too dear.
    """

    all_features: Decomposition
    fixed_order: Decomposition
    ranked_again: Decomposition | None


class _Stored:
    def save(self, path: Path) -> None:
        stored, arrays = flatten(self, _codecs())
        save_archive(path, arrays, {"selection": stored})

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays, facts = load_archive(path)
        return rebuild(facts["selection"], arrays, _codecs())


@dataclass(frozen=True)
class FoldSelection(_Stored):
    """
    chosen: the position of the curve that the fold's validation chose. What follows describes that curve.
    predictions: (test rows, outputs).
    baseline, rivals, kept_alone: the scores of no features, of other learners on all, and of the kept ones.
    training_error: that of no features on the training rows.
    losses_without: for the leading selected columns, the rise in error when the model is refitted without
        one.
    """

    curves: list[TestedCurve]
    chosen: int
    predictions: np.ndarray
    baseline: Scores
    training_error: float
    rivals: dict[str, Scores]
    kept_alone: Scores | None
    losses_without: dict[int, float]
    variance_split: VarianceSplit
    warnings: Mapping[str, int]


@dataclass(frozen=True)
class FoldCurve(_Stored):
    """One learner's bias and variance in one fold, by size."""

    points: dict[int, FoldPoint]
    repeats: int
    warnings: Mapping[str, int]


@dataclass(frozen=True)
class FinalSelection(_Stored):
    """It has seen every row, so nothing is scored with it."""

    curves: list[ValidatedCurve]
    chosen: int
    selected: Selected
    warnings: Mapping[str, int]

    def save(self, path: Path) -> None:
        try:
            super().save(path)
        except UnknownKindError:
            replace(self, selected=replace(self.selected, model=None)).save(path)


def _codecs() -> dict[str, Codec]:
    own = (
        FoldSelection,
        FoldCurve,
        FoldPoint,
        FinalSelection,
        TestedCurve,
        ValidatedCurve,
        VarianceSplit,
        Decomposition,
        Evidence,
        Ranking,
    )
    return MODEL_PARTS | {kind.__name__: by_fields(kind) for kind in own}
