"""What the tree benchmarks share: datasets, one-core timing and a Markdown table."""

import os
import time
from functools import cache, partial
from pathlib import Path

import numpy as np
from scipy import sparse

from bagwise.data.catalog.download import download
from bagwise.data.catalog.entries import load_catalog
from bagwise.data.catalog.loaders import load_entry
from bagwise.data.dataset import Dataset
from bagwise.data.table import Features, Table
from bagwise.data.targets.classes import Classes

DOWNLOADS = Path(__file__).parents[1] / "data"


def generated(n_rows, n_columns, n_classes=2, seed=0):
    """Standard normal columns. The class follows a noisy function of the first five."""
    random = np.random.default_rng(seed)
    X = random.standard_normal((n_columns, n_rows)).T
    signal = (
        X[:, 0]
        + X[:, 1] * X[:, 2]
        + np.abs(X[:, 3])
        + np.sign(X[:, 4])
        + 0.5 * random.standard_normal(n_rows)
    )
    labels = np.searchsorted(np.quantile(signal, np.arange(1, n_classes) / n_classes), signal)
    return Table(Features.of(X), Classes(labels, n_classes))


GENERATED = {
    "small": (1250, 20),
    "small_classes": (2000, 10, 6),
    "long": (30_000, 12),
    "tall": (100_000, 10),
    "wide": (300, 5000),
    "classes": (10_000, 30, 12),
}


@cache
def load(name):
    if name in GENERATED:
        table = generated(*GENERATED[name])
    else:
        entry = load_catalog()[name]
        for source in entry.files:
            download(source, DOWNLOADS / source.path)
        table = load_entry(entry, DOWNLOADS).table
    return as_dataset(table)


def as_dataset(table):
    classes = range(table.target.n_outputs) if isinstance(table.target, Classes) else []
    return Dataset(table, [f"x{i}" for i in range(table.n_columns)], list(map(str, classes)))


def for_peers(features):
    """The layout that the peers read fastest. They take level codes as numbers, which is less work."""
    if features.is_sparse:
        matrix = sparse.csc_matrix(features.values, dtype=np.float32)
        matrix.indices, matrix.indptr = matrix.indices.astype(np.int32), matrix.indptr.astype(np.int32)
        return matrix
    return np.ascontiguousarray(features.values, np.float32)


def timed(work, least_seconds=0.5, most_runs=5, clock=time.perf_counter):
    """(seconds, result). Quick work is repeated, and its best time counts."""
    times = []
    while not times or (sum(times) < least_seconds and len(times) < most_runs):
        start = clock()
        result = work()
        times.append(clock() - start)
    return min(times), result


cpu_timed = partial(timed, clock=time.process_time)


def use_cores(count):
    """Pin this process, so that no library can take more cores than it is given."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, _ALL_CORES[:count])


_ALL_CORES = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []


def print_header(title, *columns):
    print(f"\n### {title}\n")
    print_row(*columns)
    print_row(*["---"] * len(columns))


def print_row(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def geometric_mean(ratios):
    return float(np.exp(np.mean(np.log(ratios))))
