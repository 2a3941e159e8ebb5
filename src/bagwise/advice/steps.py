"""The stages that train the models of a user's study. An edit here reruns them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np

from bagwise.advice.limits import MOST_DROPPED, MOST_PROBABILITIES, RIVALS, SPLIT_REPEATS
from bagwise.advice.selections import FinalSelection, FoldCurve, FoldSelection, TestedCurve, VarianceSplit
from bagwise.advice.signal import weigh_evidence
from bagwise.data.dataset import Dataset
from bagwise.data.splits import at_most, has_few_groups
from bagwise.data.table import Features, Table
from bagwise.data.targets.interface import Scores
from bagwise.learners.interface import (
    CalibratedModel,
    Calibration,
    Learner,
    Model,
    Trainer,
    predict_in_blocks,
)
from bagwise.learners.registry import NamedLearner, make_learner
from bagwise.orderings.interface import RankOptions, first_columns
from bagwise.orderings.registry import make_ordering
from bagwise.seeds import Stream
from bagwise.selection.choice import Choice, Seeds, ValidatedCurve, choose, rank_after_kept
from bagwise.selection.search import Search
from bagwise.selection.selected import Selected
from bagwise.study.decomposition import Decomposition, RunningDecomposition
from bagwise.study.point import decompose_fold
from bagwise.study.resampling import Resampling
from bagwise.threads import map_in_order


def select_features(
    dataset: Dataset,
    protocol: Resampling,
    search: Search,
    fold: int | None,
    threads: int,
    output: Path | None = None,
) -> FoldSelection | FinalSelection:
    """On one fold's training rows or, with no fold, on all rows. Progress is saved beside `output`."""
    progress = output.with_suffix(".progress.npz") if output else None
    options = RankOptions(n_jobs=threads, checkpoint=progress)
    result: FoldSelection | FinalSelection
    if fold is None:
        choice = choose(dataset.table, search, Seeds(protocol.seed), options)
        result = FinalSelection(choice.curves, choice.chosen, Selected.of(choice), choice.take_warnings())
    else:
        table, split = dataset.table, protocol.outer_splits(dataset)[fold]
        training, test = map(table.take_rows, split)
        if table.groups is not None and not has_few_groups(table):
            # A fold that is a single group counts once in the test of signal.
            test = replace(test, groups=table.groups[split.test])
        choice = choose(training, search, Seeds(protocol.seed, (fold,)), options)
        result = _Test(choice, test, search, protocol, fold, threads).run()
    if progress:
        progress.unlink(missing_ok=True)
    return result


def measure_bias_variance(
    dataset: Dataset,
    selection: FoldSelection,
    protocol: Resampling,
    ordering: str,
    learner: NamedLearner,
    sizes: Sequence[int],
    fold: int,
    threads: int,
) -> FoldCurve:
    """A learner that was not a candidate takes the order of the first that was."""
    model, split = learner.make().by_group().for_validation(), protocol.outer_splits(dataset)[fold]
    curves = [each.choice for each in selection.curves if each.choice.ordering == ordering]
    own, points = next((each for each in curves if each.learner == learner.name), None), {}
    for size in sizes:
        training, test = map(dataset.table.take_columns((own or curves[0]).columns(size)).take_rows, split)
        calibration = own.calibration_near(size) if own else None
        trainer = _trainer(model, training, calibration, protocol.seed_for(Stream.TUNING, fold))
        points[size] = decompose_fold(trainer, training, test, protocol, fold, threads)
    return FoldCurve(points, protocol.repeats, model.take_warnings())


@dataclass(frozen=True)
class _Test:
    """Scores what a fold chose. Nothing here can change the choice."""

    choice: Choice
    test: Table
    search: Search
    protocol: Resampling
    fold: int
    threads: int

    def run(self) -> FoldSelection:
        training, chosen, kept = self.choice.table, self.choice.chosen, self.search.kept
        curves, predictions = zip(*map(self._test_curve, self.choice.curves), strict=True)
        curve, baseline = self.choice.curves[chosen], training.target.baseline()
        is_bulky = (training.n_rows + self.test.n_rows) * len(baseline) > MOST_PROBABILITIES
        return FoldSelection(
            list(curves),
            chosen,
            predictions[chosen].astype(np.float32 if is_bulky and len(baseline) > 2 else np.float64),
            baseline=self._scores(np.tile(baseline, (self.test.n_rows, 1))),
            training_error=training.target.error(baseline),
            rivals={name: self._scores(self._predict_by_rival(name)) for name in RIVALS},
            kept_alone=self._scores(self._predict(curve, curve.columns(len(kept)), len(kept)))
            if kept
            else None,
            losses_without=self._losses_without(curve),
            variance_split=self._split_variance(curve),
            warnings=self.choice.take_warnings(),
        )

    def _scores(self, predictions: np.ndarray) -> Scores:
        return self.test.target.scores(predictions, self.choice.table.target.baseline())

    def _predict_by_rival(self, name: str) -> np.ndarray:
        training, seed = self.choice.table, self.protocol.seed_for(Stream.WHOLE_MODEL, self.fold)
        trainer = make_learner(name).by_group().prepare(training, seed)
        return trainer.fit_predict(np.arange(training.n_rows), self.test.features, seed)

    def _predict(
        self, curve: ValidatedCurve, columns: np.ndarray, size: int, lightly: bool = False
    ) -> np.ndarray:
        if not len(columns):
            return self.choice.table.target.baseline()
        model = self.choice.fit(curve, columns, size, lightly)
        return predict_in_blocks(model, self.test.features.take_columns(columns), self.test.target.n_outputs)

    def _test_curve(self, curve: ValidatedCurve) -> tuple[TestedCurve, np.ndarray]:
        @cache
        def predict(size: int) -> np.ndarray:
            return self._predict(curve, curve.columns(size), size)

        def light_error(size: int) -> float:
            return self.test.target.error(self._predict(curve, curve.columns(size), size, lightly=True))

        sizes, adequate = self.search.first_sizes(self.test.n_columns), predict(curve.size)
        tested = TestedCurve(
            curve,
            dict(zip(sizes, map_in_order(light_error, sizes, self.threads), strict=True)),
            self._scores(adequate),
            self._scores(predict(self.test.n_columns)),
            self.test.target.error(predict(curve.best_size)),
            weigh_evidence(adequate, self.test),
        )
        return tested, adequate

    def _losses_without(self, curve: ValidatedCurve) -> dict[int, float]:
        selected, dropped = (
            curve.columns(curve.size),
            curve.ranking.order[: min(curve.size, MOST_DROPPED)].tolist(),
        )

        def error_without(column: int) -> float:
            return self.test.target.error(
                self._predict(curve, selected[selected != column], curve.size, lightly=True)
            )

        whole, *errors = map_in_order(error_without, [-1, *dropped], self.threads)
        return {column: error - whole for column, error in zip(dropped, errors, strict=True)}

    def _split_variance(self, curve: ValidatedCurve) -> VarianceSplit:
        training, ordering = self.choice.table, make_ordering(curve.ordering)
        learner = self.choice.learners[curve.learner].for_validation()
        training = training.take_rows(
            at_most(np.arange(training.n_rows), 2 * self.choice.most_rows, self.protocol.seed)
        )
        halves = [
            training.take_rows(self.protocol.half_sample(training, self.fold, n))
            for n in range(SPLIT_REPEATS)
        ]

        def decompose(size: int, again: bool) -> Decomposition:
            running = RunningDecomposition(self.test.target)
            for repeat, half in enumerate(halves):
                seed, order = self.protocol.seed_for(Stream.MODEL, self.fold, repeat), curve.ranking.order
                if again:
                    order = rank_after_kept(
                        ordering, half, seed, RankOptions(learner, self.threads, kept=self.search.kept)
                    ).order
                columns = first_columns(order, size)
                trainer = _trainer(learner, half.take_columns(columns), curve.calibrations[size], seed)
                running.add(
                    trainer.fit_predict(
                        np.arange(half.n_rows), self.test.features.take_columns(columns), seed
                    )
                )
            return running.result().corrected(SPLIT_REPEATS)

        everything = decompose(training.n_columns, again=False)
        if curve.size == training.n_columns:
            return VarianceSplit(everything, everything, everything)
        again = None if ordering.uses_learner else decompose(curve.size, again=True)
        return VarianceSplit(everything, decompose(curve.size, again=False), again)


@dataclass(frozen=True)
class _CalibratedTrainer(Trainer):
    """Models of samples, all with the calibration that the fold's validation learned."""

    learner: Learner
    table: Table
    calibration: Calibration

    def fit(self, rows: np.ndarray, seed: int) -> Model:
        return CalibratedModel(
            self.learner.fit_uncalibrated(self.table.take_rows(rows), seed), self.calibration
        )

    def fit_predict(self, rows: np.ndarray, test: Features, seed: int) -> np.ndarray:
        return predict_in_blocks(self.fit(rows, seed), test, self.table.target.n_outputs)


def _trainer(learner: Learner, table: Table, calibration: Calibration | None, seed: int) -> Trainer:
    return _CalibratedTrainer(learner, table, calibration) if calibration else learner.prepare(table, seed)
