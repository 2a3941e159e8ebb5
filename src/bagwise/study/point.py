"""One point of a curve: a dataset, a size and a learner, measured on every fold."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from bagwise.data.dataset import Dataset
from bagwise.data.table import Features, Table
from bagwise.learners.interface import Learner, Trainer
from bagwise.orderings.interface import first_columns
from bagwise.seeds import Stream
from bagwise.storage import load_archive, save_archive
from bagwise.study.decomposition import RunningDecomposition
from bagwise.study.ordering import FoldOrder
from bagwise.study.resampling import Resampling
from bagwise.threads import map_in_order


@dataclass(frozen=True)
class Point:
    """
    error, bias, variance: (folds,) of the models trained on half-samples, on each fold's test rows.
    baseline: (folds,) the error of predicting the training fold's class shares, or its mean.
    inner_error: (folds,) the validation error inside each training fold, for choosing a size. It is NaN in a
        user's study, which chooses in another stage.
    warnings: how often the learner gave each. In a user's study, a curve's first point has them all.
    """

    size: int
    repeats: int
    trees: int
    error: np.ndarray
    bias: np.ndarray
    variance: np.ndarray
    baseline: np.ndarray
    inner_error: np.ndarray
    warnings: Mapping[str, int] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        size: int,
        repeats: int,
        folds: Sequence["FoldPoint"],
        warnings: Mapping[str, int],
        trees: int = 0,
    ) -> Self:
        error, bias, variance, baseline, inner_error = np.array(folds).T
        return cls(size, repeats, trees, error, bias, variance, baseline, inner_error, warnings)

    def save(self, path: Path) -> None:
        arrays = {field.name: getattr(self, field.name) for field in fields(self)}
        facts = {name: int(arrays.pop(name)) for name in ("size", "repeats", "trees")}
        warnings = arrays.pop("warnings")
        save_archive(path, arrays, facts | {"warnings": warnings})

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays, facts = load_archive(path)
        return cls(**{**arrays, **facts})


class FoldPoint(NamedTuple):
    error: float
    bias: float
    variance: float
    baseline: float
    inner_error: float = np.nan


def measure_point(
    dataset: Dataset,
    protocol: Resampling,
    orders: Sequence[FoldOrder],
    size: int,
    learner: Learner,
    n_jobs: int | None = None,
) -> Point:
    """Train on each fold's first `size` features. `orders` has one entry for each fold."""
    table, parts, models = dataset.table, [], 0
    for fold, (split, order) in enumerate(zip(protocol.outer_splits(dataset), orders, strict=True)):
        training, test = map(table.take_columns(first_columns(order.ranking.order, size)).take_rows, split)
        trainer = learner.prepare(training, protocol.seed_for(Stream.TUNING, fold))
        part = decompose_fold(trainer, training, test, protocol, fold, n_jobs)
        inner_splits = protocol.inner_splits(training, fold)
        inner_orders = (
            [order.ranking.order] * len(inner_splits) if order.inner_orders is None else order.inner_orders
        )
        validations = [
            (
                split.train[inner.train],
                split.train[inner.test],
                first_columns(own, size),
                protocol.seed_for(Stream.INNER_MODEL, fold, n),
            )
            for n, (inner, own) in enumerate(zip(inner_splits, inner_orders, strict=True))
        ]
        errors = list(map_in_order(lambda each: _validate(table, learner, *each), validations, n_jobs))
        parts.append(part._replace(inner_error=float(np.mean(errors))))
        models += protocol.repeats + len(errors)
    return Point.of(size, protocol.repeats, parts, learner.take_warnings(), models * learner.trees_per_model)


def decompose_fold(
    trainer: Trainer, training: Table, test: Table, protocol: Resampling, fold: int, n_jobs: int | None
) -> FoldPoint:
    running, repeats = RunningDecomposition(test.target), range(protocol.repeats)
    for predictions in half_sample_predictions(
        trainer, training, test.features, protocol, fold, repeats, n_jobs
    ):
        running.add(predictions)
    return FoldPoint(*running.result(), test.target.error(training.target.baseline()))


def half_sample_predictions(
    trainer: Trainer,
    training: Table,
    test: Features,
    protocol: Resampling,
    fold: int,
    repeats: Sequence[int],
    n_jobs: int | None,
) -> Iterator[np.ndarray]:
    def predict(repeat: int) -> np.ndarray:
        rows = protocol.half_sample(training, fold, repeat)
        return trainer.fit_predict(rows, test, protocol.seed_for(Stream.MODEL, fold, repeat))

    return map_in_order(predict, repeats, n_jobs)


def _validate(
    table: Table, learner: Learner, train: np.ndarray, test: np.ndarray, columns: np.ndarray, seed: int
) -> float:
    """Each split prepares a learner of its own, so that no tuning sees the rows that it is scored on."""
    fitted, scored = map(table.take_columns(columns).take_rows, (train, test))
    predictions = learner.prepare(fitted, seed).fit_predict(np.arange(fitted.n_rows), scored.features, seed)
    return scored.target.error(predictions)
