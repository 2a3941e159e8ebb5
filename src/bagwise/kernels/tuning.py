"""The search for a kernel, its scaling and its width, which one RLSC and an ensemble share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from bagwise.data.table import Features
from bagwise.kernels.gram import Gram, Kernel, gaussian
from bagwise.kernels.points import SCALINGS, Encoder, Points

# Widths are the median distance between rows times 2 ** step.
_FIRST_STEP = -1.0
_STEP_RANGE = (-8, 3)
_STRIDES = (2.0, 1.0, 0.5)
_ROWS_FOR_MEDIAN = 100


@dataclass(frozen=True)
class Grid:
    """What a search may choose from. None leaves the candidates to the search.

    rows: how many of the training rows it works on, at most.
    """

    kernels: Sequence[str] = ("gaussian", "linear")
    scalings: Sequence[str] = SCALINGS
    widths: Sequence[float] | None = None
    alphas: Sequence[float] | None = None
    rows: int = 1000


class Trial(NamedTuple):
    """A kernel with its best regularisation, and the held-out loss of the two."""

    loss: float
    kernel: Kernel
    alpha: float


def tuning_rows(labels: np.ndarray, limit: int, seed: int) -> np.ndarray:
    """At most `limit` rows, ascending. Rare classes get more than their share, or they would go unheard."""
    if len(labels) <= limit:
        return np.arange(len(labels))
    waits = np.random.default_rng(seed).exponential(np.sqrt(np.bincount(labels))[labels])
    return np.sort(np.argpartition(waits, limit)[:limit])


def median_distance(squared_distances: np.ndarray) -> float:
    """Between rows that differ, judged from an even sample of them."""
    sample = squared_distances[:: max(1, len(squared_distances) // _ROWS_FOR_MEDIAN)]
    apart = sample[sample > 1e-12 * sample.max()]
    return float(np.sqrt(np.median(apart))) if len(apart) else 1.0


def search_kernels(encoder: Encoder, features: Features, grid: Grid, judge: Callable[[Gram], Trial]) -> Trial:
    """The best trial. Given widths are all tried; otherwise the search climbs, in about ten trials."""
    search = _Search(encoder, features, judge)
    trials, linear_scalings = [], grid.scalings
    if "gaussian" in grid.kernels:
        if grid.widths is None:
            trials.append(search.climb(grid.scalings))
        else:
            trials += [search.try_width(scaling, width) for scaling in grid.scalings for width in grid.widths]
        linear_scalings = [_best(trials).kernel.scaling]
    if "linear" in grid.kernels:
        for kernel in (Kernel(scaling, None) for scaling in linear_scalings):
            trials.append(judge(Gram(kernel, kernel.points(encoder, features)).storing()))
    return _best(trials)


def _best(trials: Sequence[Trial]) -> Trial:
    return min(trials, key=lambda trial: trial.loss)


class _Search:
    """Gaussian trials. Each scaling's distances are measured once, and no trial is repeated."""

    def __init__(self, encoder: Encoder, features: Features, judge: Callable[[Gram], Trial]) -> None:
        self._encoder, self._features, self._judge = encoder, features, judge
        self._spaces: dict[str, tuple[Points, np.ndarray, float]] = {}
        self._trials: dict[tuple[str, float], Trial] = {}

    def try_width(self, scaling: str, width: float) -> Trial:
        points, distances, _ = self._space(scaling)
        return self._judge(Gram(Kernel(scaling, width), points, gaussian(distances, width)))

    def climb(self, scalings: Sequence[str]) -> Trial:
        scaling, step = self._try([(scaling, _FIRST_STEP) for scaling in scalings])
        for stride in _STRIDES:
            start = step
            scaling, step = self._try([(scaling, step - stride), (scaling, step + stride)])
            while stride == _STRIDES[0] and step != start:
                start = step
                scaling, step = self._try([(scaling, step - stride), (scaling, step + stride)])
            if stride == _STRIDES[1]:
                # The best scaling at the first width need not be the best at this one.
                scaling, step = self._try([(other, step) for other in scalings])
        return self._trials[scaling, step]

    def _try(self, places: list[tuple[str, float]]) -> tuple[str, float]:
        """Try these (scaling, step) pairs, and give the best of all so far."""
        for scaling, step in places:
            if (scaling, step) not in self._trials and _STEP_RANGE[0] <= step <= _STEP_RANGE[1]:
                self._trials[scaling, step] = self.try_width(scaling, self._space(scaling)[2] * 2**step)
        return min(self._trials, key=lambda place: self._trials[place].loss)

    def _space(self, scaling: str) -> tuple[Points, np.ndarray, float]:
        if scaling not in self._spaces:
            points = self._encoder.points(self._features, scaling, centred=True)
            distances = points.squared_distances(points)
            self._spaces[scaling] = points, distances, median_distance(distances)
        return self._spaces[scaling]
