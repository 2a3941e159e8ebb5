"""What a user's study will measure, and its tasks, for `feature_curve` and the workflow alike."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from bagwise.advice.limits import MOST_DROPPED, RIVALS, SPLIT_REPEATS
from bagwise.data.shape import Shape
from bagwise.data.table import Table
from bagwise.errors import BagwiseError
from bagwise.learners.registry import NamedLearner, learner_module
from bagwise.memory import available_bytes
from bagwise.orderings.registry import make_ordering, ordering_module
from bagwise.selection.search import Search
from bagwise.study.curve_plan import declaring_modules, modules_of
from bagwise.study.graph import GIVEN_DATASET, PlannedDataset, Task, all_tasks
from bagwise.study.resampling import Resampling
from bagwise.study.scheduling import Demand
from bagwise.study.sizes import resolve_sizes

# Their bias and variance show why selection helps or does not, so a study that names no learner has them too.
SHOWN_LEARNERS = ("tree", "bagged")

_DEFAULT_REPEATS = Resampling().repeats
_LEAST_REPEATS = 3
# In a default study, each learner's bias and variance may cost this share of a fold's selection.
_EXPLAINING_SHARE = 0.1
# Planning, reading and drawing, which more cores do not shorten.
_SERIAL_SECONDS = 6
# Longer than that of the talks' jobs, since these import scikit-learn.
_JOB_START_SECONDS = 2
_PROCESS_MEGABYTES = 400
# A tree's nodes and the models' predictions each hold numbers for every class.
_BYTES_A_ROW_AND_CLASS = 30
_QUICK_SIZES = (1, 2, 5, 10, 25, 100, 400)
_QUICK_FOLDS = 3


@dataclass(frozen=True)
class Design:
    """
    sizes: those at which bias and variance are measured.
    shown: the learners whose bias and variance are measured, each with its number of half-samples.
    """

    protocol: Resampling
    search: Search
    sizes: Sequence[int]
    shown: Sequence[tuple[NamedLearner, int]]

    def tasks(self, data: PlannedDataset) -> dict[str, Any]:
        """The `folds`, `final` and `points` of an `Advice`, with tasks in place of their results."""
        folds = [self._select(data, fold) for fold in range(self.protocol.folds)]
        points = [
            [data.name, ordering, learner.name, self._explain(data, folds, ordering, learner, repeats)]
            for ordering in self.search.orderings
            for learner, repeats in self.shown
        ]
        return {"folds": folds, "final": self._select(data, None), "points": points}

    def report(self, data: PlannedDataset) -> Task:
        return Task(
            "advise",
            {"dataset": data.name},
            "bagwise.advice.report.page:write_report",
            inputs={"dataset": data.task, **self.tasks(data)},
            settings={"name": data.name, "protocol": self.protocol, "search": self.search},
            demand=Demand(4, 1000 + 3 * data.megabytes),
            modules=declaring_modules(),
        )

    def demands(self, shape: Shape) -> list[Demand]:
        tasks = all_tasks(self.tasks(PlannedDataset("data", GIVEN_DATASET, shape, 8 * shape.entries / 2**20)))
        return [task.demand for task in tasks if task is not GIVEN_DATASET]

    def job_seconds(self, shape: Shape) -> list[float]:
        return [demand.seconds for demand in self.demands(shape)]

    def is_small(self, shape: Shape) -> bool:
        """Whether starting a process for each job would add more than a fifth to the work."""
        return bool(np.mean(self.job_seconds(shape)) < 5 * _JOB_START_SECONDS)

    def wall_seconds(self, shape: Shape, cores: int) -> float:
        """The whole study on one machine, from reading the file to the report."""
        seconds = self.job_seconds(shape)
        starts = 0 if self.is_small(shape) else len(seconds) * _JOB_START_SECONDS
        return _SERIAL_SECONDS + (sum(seconds) + starts) / min(cores, len(seconds))

    def megabytes(self, shape: Shape, cores: int = 1) -> float:
        """The peak memory, if the largest tasks run at once."""
        return _PROCESS_MEGABYTES + sum(sorted(each.megabytes for each in self.demands(shape))[-cores:])

    def check_memory(self, shape: Shape) -> None:
        needed, free = self.megabytes(shape) / 1024, available_bytes() / 2**30
        if needed > free:
            raise BagwiseError(
                f"This study needs about {needed:,.1f} GB of memory, and {free:,.1f} GB is free. "
                "Use a larger machine, or fewer rows or columns."
            )

    def timed_on(self, table: Table) -> "Design":
        """For showing the time only: with each learner of unknown cost clocked on a sample of the table."""
        timed = {
            each.name: replace(each, choice=each.make().timed_on(table)) for each in self.search.learners
        }
        shown = [(timed.get(each.name, each), repeats) for each, repeats in self.shown]
        return replace(self, search=replace(self.search, learners=tuple(timed.values())), shown=shown)

    def _select(self, data: PlannedDataset, fold: int | None) -> Task:
        search, shape = self.search, data.shape if fold is None else _training(data.shape, self.protocol)
        learners = [each.make() for each in search.learners]
        megabytes = max(
            max(learner.cost(shape).megabytes, make_ordering(name).megabytes(shape, learner))
            for name in search.orderings
            for learner in learners
        )
        seconds = _selection_seconds(shape, search, is_tested=fold is not None)
        demand = data.demand(seconds, megabytes + _class_megabytes(shape))
        return Task(
            "select",
            {"dataset": data.name, "fold": "all" if fold is None else fold},
            "bagwise.advice.steps:select_features",
            f"bagwise.advice.selections:{'Final' if fold is None else 'Fold'}Selection",
            inputs={"dataset": data.task},
            settings={
                "protocol": replace(self.protocol, repeats=_DEFAULT_REPEATS),
                "search": search,
                "fold": fold,
            },
            demand=replace(demand, alike=self.protocol.folds),
            modules=(
                *map(ordering_module, search.orderings),
                *map(learner_module, RIVALS),
                *(module for each in search.learners for module in modules_of(each)),
            ),
            values_only=True,
        )

    def _explain(
        self, data: PlannedDataset, folds: list[Task], ordering: str, learner: NamedLearner, repeats: int
    ) -> list[Task]:
        """One for each fold, so that the first folds' can use the cores that the last `select` leaves."""
        protocol = replace(self.protocol, repeats=repeats)
        demand = data.demand(
            _explaining_seconds(data.shape, protocol, learner, self.sizes),
            learner.make().for_validation().cost(data.shape).megabytes + _class_megabytes(data.shape) / 2,
        )
        settings = {"protocol": protocol, "ordering": ordering, "learner": learner, "sizes": list(self.sizes)}
        return [
            Task(
                "explain",
                {"dataset": data.name, "ordering": ordering, "learner": learner.name, "fold": fold},
                "bagwise.advice.steps:measure_bias_variance",
                "bagwise.advice.selections:FoldCurve",
                inputs={"dataset": data.task, "selection": selection},
                settings=settings | {"fold": fold},
                demand=demand,
                modules=modules_of(learner),
                values_only=True,
            )
            for fold, selection in enumerate(folds)
        ]


def design_study(
    shape: Shape,
    orderings: Sequence[str] = ("auto",),
    learners: Sequence[NamedLearner] = (),
    sizes: Iterable[int] | None = None,
    protocol: Resampling = Resampling(),  # noqa: B008 (it is frozen)
    quick: bool = False,
    own_order: bool = False,
    own_folds: bool = False,
    **limits: Any,
) -> Design:
    """own_order, own_folds: the user put the columns in order, or gave the folds.

    limits: `kept`, `margin` and `max_size` of a `Search`.
    """
    if own_order:
        orderings = ["given" if name == "auto" else name for name in orderings]
        if "given" not in orderings:
            raise BagwiseError(
                "--order gives the order of the features, so it cannot go with another --ordering alone. "
                "Drop one of them, or add --ordering given to compare the two."
            )
    if quick:
        protocol = replace(
            protocol, folds=protocol.folds if own_folds else min(protocol.folds, _QUICK_FOLDS), repeats=2
        )
        sizes = [size for size in _QUICK_SIZES if 2 * size <= shape.columns] if sizes is None else sizes
    search = Search.of(shape.columns, orderings, learners, sizes, **limits)
    search = replace(search, inner_folds=min(search.inner_folds, protocol.repeats))
    if learners:
        measured = resolve_sizes(search.sizes, shape.columns)
        shown = [(each, protocol.repeats) for each in learners]
    else:
        first = search.first_sizes(shape.columns)
        measured = first if search.sizes else sorted({*first[:: 1 + (len(first) > 7)], shape.columns})
        budget = _EXPLAINING_SHARE * _selection_seconds(_training(shape, protocol), search, True)
        others = [*search.learners, *map(NamedLearner.of, SHOWN_LEARNERS)]
        shown = [(each, _affordable_repeats(shape, protocol, each, measured, budget)) for each in others]
    return Design(protocol, search, [size for size in measured if size >= len(search.kept)], shown)


def _training(shape: Shape, protocol: Resampling) -> Shape:
    return shape.with_rows(shape.rows * (1 - 1 / protocol.folds))


def _class_megabytes(shape: Shape) -> float:
    return _BYTES_A_ROW_AND_CLASS * shape.rows * shape.classes / 2**20


def _affordable_repeats(
    shape: Shape, protocol: Resampling, learner: NamedLearner, sizes: list[int], budget: float
) -> int:
    """The answer does not rest on the half-samples, so by default fewer are drawn where they are dear."""
    if protocol.repeats != _DEFAULT_REPEATS:
        return protocol.repeats
    seconds = _explaining_seconds(shape, protocol, learner, sizes)
    return int(np.clip(protocol.repeats * budget / seconds, _LEAST_REPEATS, protocol.repeats))


def _explaining_seconds(
    shape: Shape, protocol: Resampling, named: NamedLearner, sizes: Sequence[int]
) -> float:
    """Of one fold."""
    learner, seconds = named.make().for_validation(), 0.0
    for training in map(_training(shape, protocol).with_columns, sizes):
        seconds += learner.uncalibrated_seconds(training) - learner.cost(training).fit
        seconds += protocol.repeats * learner.cost(training.with_rows(training.rows / 2)).fit
    return seconds


def _selection_seconds(shape: Shape, search: Search, is_tested: bool) -> float:
    """The choice, its final fit and, in a fold, the models that score it."""
    sizes = search.first_sizes(shape.columns)
    typical = shape.with_columns(sizes[len(sizes) // 2])
    learners = [each.make() for each in search.learners]
    seconds = search.seconds(shape) + learners[0].uncalibrated_seconds(typical)
    if not is_tested:
        return seconds
    light = shape.with_rows(min(shape.rows, search.validation_effort(shape.rows, shape.classes)[1]))
    for learner in learners:
        curve = sum(learner.for_validation().uncalibrated_seconds(light.with_columns(size)) for size in sizes)
        seconds += len(search.orderings) * (curve + sum(map(learner.uncalibrated_seconds, (typical, shape))))
    chosen, half = learners[0].for_validation(), light.with_rows(light.rows / 2)
    seconds += min(typical.columns, MOST_DROPPED) * chosen.uncalibrated_seconds(
        light.with_columns(typical.columns)
    )
    seconds += SPLIT_REPEATS * sum(
        chosen.uncalibrated_seconds(half.with_columns(n)) for n in (typical.columns,) * 2 + (shape.columns,)
    )
    if not (ordering := make_ordering(search.orderings[0])).uses_learner:
        seconds += SPLIT_REPEATS * ordering.seconds(half, chosen)
    return seconds + sum(sum(NamedLearner.of(name).make().cost(shape)[:2]) for name in RIVALS)
