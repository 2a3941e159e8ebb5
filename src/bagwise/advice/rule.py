"""The answer for a user's table: whether the features predict, which to use, and what that costs.

Each fold makes the whole choice on its training rows. Its test rows only score it, and count once each.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from bagwise.advice.held_out import HeldOut
from bagwise.advice.selections import FinalSelection, FoldCurve, FoldSelection, TestedCurve
from bagwise.advice.signal import LEVEL, signal_p_value
from bagwise.data.dataset import Dataset
from bagwise.data.splits import Split, unit_of_row
from bagwise.data.targets.interface import Scores, Target
from bagwise.selection.choice import ValidatedCurve
from bagwise.selection.search import Search
from bagwise.study.intervals import Effect, Interval, fold_interval, judge_gain, margin_of
from bagwise.study.point import Point
from bagwise.study.resampling import Resampling
from bagwise.study.tables import NamedPoint, curve_table, fold_table

# With fewer rows or groups outside the largest class, a model's failure says little about the features.
UNITS_FOR_A_NULL_FINDING = 30


class Finding(Enum):
    BETTER = "better than {}"
    NO_BETTER = "no better than {}"
    UNCLEAR = "too little data to tell"

    def text(self, target: Target) -> str:
        return self.value.format(target.baseline_name)


@dataclass(frozen=True)
class Advice:
    """points: the bias and variance of the candidates, and of any other learners that are shown."""

    dataset: Dataset
    protocol: Resampling
    search: Search
    folds: Sequence[FoldSelection]
    final: FinalSelection
    points: Sequence[NamedPoint] = ()

    @classmethod
    def of(
        cls,
        dataset: Dataset,
        protocol: Resampling,
        search: Search,
        points: list[list[Any]],
        **selections: Any,
    ) -> Self:
        """From the results of `Design.tasks`."""
        named = [
            NamedPoint(name, ordering, learner, point)
            for name, ordering, learner, curves in points
            for point in _across_folds(curves)
        ]
        return cls(dataset, protocol, search, points=named, **selections)

    @cached_property
    def splits(self) -> list[Split]:
        return self.protocol.outer_splits(self.dataset)

    @cached_property
    def test_rows(self) -> np.ndarray:
        """(folds,) the weight of each fold in every mean and interval."""
        return np.array([len(split.test) for split in self.splits])

    @cached_property
    def tested_rows(self) -> np.ndarray:
        """Ascending. In a study by time, the earliest rows only train."""
        return np.sort(np.concatenate([split.test for split in self.splits]))

    @cached_property
    def held_out(self) -> HeldOut:
        """The headline's predictions of `tested_rows`."""
        table, rows = self.dataset.table, self.tested_rows
        folds = np.empty(len(rows), np.intp)
        predictions = np.empty((len(rows), table.target.n_outputs), self.folds[0].predictions.dtype)
        for number, (split, fold) in enumerate(zip(self.splits, self.folds, strict=True)):
            places = np.searchsorted(rows, split.test)
            folds[places], predictions[places] = number, fold.predictions
        # Rows that are close in time are alike, so each period counts once.
        groups = folds if table.times is not None else None if table.groups is None else table.groups[rows]
        baselines = np.array([table.target.take(split.train).baseline() for split in self.splits])
        target = table.target.take(rows)
        return HeldOut(target, predictions, table.target.baseline(), groups, folds, baselines)

    @cached_property
    def headline(self) -> "CurveAdvice":
        """The whole procedure: each fold's own choice of curve and size."""
        tested = [fold.curves[fold.chosen] for fold in self.folds]
        return CurveAdvice(self, self.final.curves[self.final.chosen], tested)

    @cached_property
    def curves(self) -> list["CurveAdvice"]:
        return [
            CurveAdvice(self, final, [fold.curves[place] for fold in self.folds])
            for place, final in enumerate(self.final.curves)
        ]

    @property
    def finding(self) -> Finding:
        return self.headline.finding

    @property
    def recommended_size(self) -> int | None:
        """No features where they predict nothing, and no advice where that cannot be told."""
        return {Finding.BETTER: self.headline.final.size, Finding.NO_BETTER: 0}.get(self.finding)

    @property
    def baseline(self) -> list[Scores]:
        return [fold.baseline for fold in self.folds]

    @property
    def kept_alone(self) -> list[Scores] | None:
        return [fold.kept_alone for fold in self.folds if fold.kept_alone] or None

    @property
    def scores(self) -> dict[str, Interval]:
        """Those of `held_out` that also hold for the final model.

        Without a signal the predictions crowd at the threshold, so one model's sensitivity says nothing of
        another's.
        """
        unsound = () if self.finding is Finding.BETTER else ("sensitivity", "specificity")
        return {name: score for name, score in self.held_out.scores.items() if name not in unsound}

    @property
    def rivals(self) -> dict[str, list[Scores]]:
        return {name: [fold.rivals[name] for fold in self.folds] for name in self.folds[0].rivals}

    @cached_property
    def curve_table(self) -> pd.DataFrame:
        return curve_table(fold_table(self.points), self.test_rows)

    @cached_property
    def least_gain(self) -> float:
        """The smallest difference in error that counts in a verdict. The test rows have no part in it."""
        return margin_of(self.mean(fold.training_error for fold in self.folds))

    @cached_property
    def enough_rows(self) -> bool:
        table = self.dataset.table
        strata = table.target.strata()
        return (
            len(np.unique(unit_of_row(table)[strata != np.bincount(strata).argmax()]))
            >= UNITS_FOR_A_NULL_FINDING
        )

    @property
    def warnings(self) -> Counter[str]:
        parts = [*self.folds, self.final, *(named.point for named in self.points)]
        return sum((Counter(part.warnings) for part in parts), Counter())  # type: ignore[attr-defined]

    def mean(self, by_fold: Iterable[float]) -> float:
        return float(np.average(list(by_fold), weights=self.test_rows))

    def gain(self, scores: Sequence[Scores], over: Sequence[Scores]) -> Interval:
        """How much lower the error of `scores` is."""
        return fold_interval(errors_of(over) - errors_of(scores), self.test_rows)

    def pooled(self, scores: Sequence[Scores]) -> dict[str, float | None]:
        return self.dataset.table.target.pool_scores(
            scores, self.test_rows, self.mean(errors_of(self.baseline))
        )


@dataclass(frozen=True)
class CurveAdvice:
    """final: the choice made on all rows. folds: the choices that score it."""

    study: Advice
    final: ValidatedCurve
    folds: Sequence[TestedCurve]

    @property
    def features(self) -> np.ndarray:
        return self.final.ranking.order[: self.final.size]

    @property
    def fold_sizes(self) -> np.ndarray:
        return np.array([fold.choice.size for fold in self.folds])

    @property
    def adequate(self) -> list[Scores]:
        return [fold.adequate for fold in self.folds]

    @property
    def all_features(self) -> list[Scores]:
        return [fold.all_features for fold in self.folds]

    @property
    def gain_over_baseline(self) -> Interval:
        return self.study.gain(self.adequate, self.study.baseline)

    @property
    def loss(self) -> Interval:
        """What the smallest adequate set loses against all features. Below zero it gains."""
        return self.study.gain(self.all_features, self.adequate)

    def error_band(self, size: int) -> Interval:
        """The error at one of the search's first sizes, with a 95% interval.

        Stratified folds can agree more than new rows would, so it is never narrower, in proportion, than
        that of the headline's error.
        """
        error, low, high = fold_interval([fold.errors[size] for fold in self.folds], self.study.test_rows)
        headline = self.study.held_out.scores["error"]
        scale = error / headline.estimate if headline.estimate else 1
        return Interval(error, max(0, min(low, scale * headline.low)), max(high, scale * headline.high))

    @property
    def selection_gain(self) -> Interval:
        """At each fold's size of lowest validation error, since the adequate size gives up some accuracy."""
        return fold_interval(
            errors_of(self.all_features) - [fold.best_error for fold in self.folds], self.study.test_rows
        )

    @property
    def selection(self) -> Effect:
        return judge_gain(self.selection_gain, self.study.least_gain)

    @cached_property
    def p_value(self) -> float:
        return signal_p_value([fold.evidence for fold in self.folds])

    @property
    def cautious_gain(self) -> Interval:
        """The gain on no features if each fold uses features only where they validate well.

        It bounds what features can add, without the swings of a model that fits noise.
        """
        gains = [
            (fold.baseline["error"] - own.best_error)
            * (own.choice.error(own.choice.best_size) < fold.training_error - margin_of(fold.training_error))
            for own, fold in zip(self.folds, self.study.folds, strict=True)
        ]
        return fold_interval(gains, self.study.test_rows)

    @cached_property
    def finding(self) -> Finding:
        if self.p_value <= LEVEL and self.gain_over_baseline.estimate > 0:
            return Finding.BETTER
        is_ruled_out = judge_gain(self.cautious_gain, self.study.least_gain) == "does not help"
        return (
            Finding.NO_BETTER
            if is_ruled_out and self.study.enough_rows and self.p_value > LEVEL
            else Finding.UNCLEAR
        )


def errors_of(scores: Sequence[Scores]) -> np.ndarray:
    return np.array([each["error"] for each in scores])


def _across_folds(curves: Sequence[FoldCurve]) -> Iterator[Point]:
    """The first point carries the warnings of all."""
    warnings = sum((Counter(each.warnings) for each in curves), Counter[str]())
    for size in curves[0].points:
        yield Point.of(size, curves[0].repeats, [each.points[size] for each in curves], warnings)
        warnings = Counter()
