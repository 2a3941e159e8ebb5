import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import sparse
from sklearn.naive_bayes import GaussianNB

from bagwise.advice.design import design_study
from bagwise.data.shape import Shape
from bagwise.data.table import Features, Table
from bagwise.data.targets.classes import Classes
from bagwise.errors import BagwiseError
from bagwise.selection.search import learners_from
from bagwise.study.resampling import Resampling


def test_auto_keeps_an_own_order_and_repeats_nothing():
    assert design_study(Shape(500, 10), ["auto", "forest"], own_order=True).search.orderings == (
        "given",
        "forest",
    )
    assert design_study(Shape(500, 10), ["auto", "combined"]).search.orderings == ("combined",)


def test_an_own_order_is_not_ignored_beside_another_ordering():
    with pytest.raises(BagwiseError, match="--order"):
        design_study(Shape(500, 10), ["forest"], own_order=True)


@pytest.mark.parametrize("shape", [Shape(569, 30), Shape(4000, 175), Shape(200, 20_000), Shape(2000, 100)])
def test_quick_is_much_less_work(shape):
    full, quick = (design_study(shape, quick=quick) for quick in (False, True))
    assert sum(quick.job_seconds(shape)) <= sum(full.job_seconds(shape)) / 2
    assert quick.sizes[-1] == shape.columns


def test_quick_keeps_what_the_user_asked_for():
    design = design_study(Shape(2000, 100), ["forest"], sizes=[7], quick=True, own_folds=True)
    assert (design.search.orderings, design.sizes, design.protocol.folds) == (("forest",), [7, 100], 5)


def test_half_samples_are_cut_only_by_default():
    shape = Shape(300_000, 20)
    assert min(repeats for _, repeats in design_study(shape).shown) == 3
    assert {repeats for _, repeats in design_study(shape, protocol=Resampling(repeats=30)).shown} == {30}


def test_an_unknown_ordering_is_refused():
    with pytest.raises(BagwiseError, match="Unknown ordering 'backward'"):
        design_study(Shape(500, 10), ["backward"])


@pytest.mark.parametrize("store", [np.array, sparse.csc_array])
def test_density_leaves_out_each_columns_commonest_value(store):
    values = np.array([[0, 0], [0, 1], [0, 0], [5, 2.0]])
    assert Shape.of(Table(Features.of(store(values)), Classes(np.array([0, 1, 0, 1]), 2))) == Shape(
        4, 2, 2, 3 / 8, (1 / 16 + 1 / 4) / (3 / 4)
    )


@pytest.mark.parametrize("module", ["bagwise.advice.design", "bagwise.cli.app"])
def test_what_every_start_imports_is_light(module):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"numba", "pandas", "sklearn", "matplotlib", "snakemake"} & set(loaded.split())


def test_a_study_that_cannot_fit_in_memory_is_refused():
    shape = Shape(2_000_000, 10)
    with pytest.raises(BagwiseError, match="GB of memory"):
        design_study(shape, learners=learners_from("rlsc")).check_memory(shape)


def test_an_unknown_learner_is_clocked_for_the_estimate_but_not_for_the_design(monkeypatch):
    now = [0.0]

    class Slow(GaussianNB):
        def fit(self, X, y):
            now[0] += 1e-6 * len(X) ** 2
            return super().fit(X, y)

    monkeypatch.setattr("bagwise.learners.timing.time", SimpleNamespace(process_time=lambda: now[0]))
    table = Table(
        Features.of(np.random.default_rng(0).normal(size=(4000, 4))), Classes(np.arange(4000) % 2, 2)
    )
    design = design_study(Shape.of(table), learners=learners_from(Slow()))
    (timed,) = design.timed_on(table).search.learners
    assert timed.make().cost(Shape.of(table)).fit == pytest.approx(16, rel=0.01)
    assert design.search.learners[0].make().cost(Shape.of(table)).fit < 0.1


def test_the_selected_columns_of_a_sparse_table_count_as_its_fuller_ones():
    # One full column, and 99 with one entry in 100.
    values = np.c_[np.ones(100), np.eye(100)[:, :99]]
    shape = Shape.of(Table(Features.of(sparse.csc_array(values)), Classes(np.arange(100) % 2, 2)))
    assert shape.with_columns(100).density == pytest.approx(0.0199)
    assert shape.with_columns(1).density == pytest.approx(1.0099 / 1.99)
    assert shape.with_columns(10).entries == pytest.approx(199 / 2)


def test_a_category_counts_once_for_each_of_its_levels_in_a_linear_model():
    features = Features.of(np.c_[np.arange(12), np.arange(12) % 3], np.array([False, True]))
    assert Shape.of(Table(features, Classes(np.arange(12) % 2, 2))).terms == 2
