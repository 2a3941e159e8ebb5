import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sample_tables import birds, dense, read_content
from scipy.sparse import csr_array

from bagwise import TreeClassifier
from bagwise.data.dataset import Dataset
from bagwise.data.estimator_input import read_features
from bagwise.data.reading.arrays import dataset_from_arrays
from bagwise.data.reading.features import apply_schema, fit_schema
from bagwise.data.reading.source import Source
from bagwise.data.schema import ColumnRule, Schema
from bagwise.errors import BagwiseError

NAN = np.nan
ROW = np.arange(24)


def fitted(cells, **given):
    return fit_schema(Source(pd.DataFrame({"c": cells})), np.array([0]), [ColumnRule(**given)])


def applied(training, new, **given):
    stored = json.dumps(fitted(training, **given).schema.to_json())
    return apply_schema(Schema.from_json(json.loads(stored)), pd.DataFrame({"c": new}))


@pytest.mark.parametrize(
    "cells",
    [
        ["?" if row in (3, 9, 20) else str(row / 4) for row in ROW],
        [f"{row} kg" for row in ROW],
        [f"{row},5" for row in ROW],
        [f"{row + 1}/01/2024" for row in ROW],
        [f"{row}:30" for row in ROW],
        pd.period_range("2020-01", periods=24, freq="M"),
        pd.period_range("2020-01", periods=24, freq="Q"),
        pd.to_timedelta(ROW * 7, "h"),
    ],
    ids=["gaps", "units", "commas", "dates", "times", "months", "quarters", "durations"],
)
def test_files_studies_and_estimators_read_a_column_alike(cells, tmp_path):
    X, y = pd.DataFrame({"c": cells}), ROW >= 12
    tree = TreeClassifier(smoothing=None).fit(X[::2], y[::2])
    features = read_features(tree, X)
    assert not features.nominal.any()
    np.testing.assert_array_equal(features.values, dense(dataset_from_arrays(X, y)))
    np.testing.assert_array_equal(features.values, dense(read_content(tmp_path, X.assign(present=y))))
    assert tree.predict(X.iloc[[1, 5, 17, 23]]).tolist() == [False, False, True, True]


@pytest.mark.parametrize(
    ("training", "given", "new", "values"),
    [
        (["1,5", "2"], {}, ["1.234", "1,234"], [1234, 1.234]),
        (["1.5", "?"], {}, ["1,234"], [1234]),
        (["13/01/1970"], {}, ["02/01/1970"], [1]),
        (["01/13/1970"], {}, ["02/01/1970"], [31]),
        (["1970-01-05"], {}, pd.to_datetime(["1970-01-03"]), [2]),
        (["1 kg", "2 kg"], {}, ["3 kg", "4", "none"], [3, 4, NAN]),
        (["0.1", "12%"], {}, ["50%"], [0.5]),
        ([1, 2], {"missing": ("-9", "lost")}, [-9, np.inf, 3], [NAN, NAN, 3]),
        ([1, 2], {"missing": ("-9", "lost")}, ["LOST", "-9.0", "3"], [NAN, NAN, 3]),
        ([True, False], {}, ["TRUE", "0", None], [1, 0, NAN]),
        (["+", "-"], {}, ["-", "."], [1, NAN]),
        (["bog", "fen"], {}, ["FEN", " bog"], [1, 0]),
        (pd.Categorical(["NA", "EU"]), {}, ["NA"], [1]),
        (pd.Categorical([2, 10]), {}, [2.0, NAN], [1, NAN]),
        (["1.0", "2.0"], {"kind": "nominal"}, [2], [1]),
        (pd.Categorical(["low"], ["low", "mid", "high"], ordered=True), {}, ["high", "mid"], [2, 1]),
        ([NAN, NAN], {}, ["word"], [NAN]),
        (["1970-01-05"], {}, [NAN], [NAN]),
    ],
)
def test_new_rows_are_read_by_the_stored_decisions(training, given, new, values):
    features, unseen = applied(training, new, **given)
    np.testing.assert_array_equal(features.values[:, 0], values)
    assert unseen == {}


@pytest.mark.parametrize(
    ("training", "new", "message"),
    [
        ([1, 2], ["x", "y"], "'c' should hold numbers, as it did in training, but has 'x', 'y'"),
        (["1 kg"], ["2 lb"], "numbers in kg.*'2 lb'"),
        ([0.1, 0.2], ["12%"], "'12%'"),
        (["1970-01-05"], [45000], "should hold dates"),
        ([1, 2], pd.to_datetime(["2020-01-01"]), "should hold numbers"),
        (["13/01/1970"], ["01/13/1970"], "puts the month first"),
    ],
)
def test_new_rows_that_are_written_otherwise_are_refused(training, new, message):
    with pytest.raises(BagwiseError, match=message):
        applied(training, new)


def test_unseen_levels_are_missing_and_counted():
    features, unseen = applied(["AA", "Aa"], ["aa", "Aa", "aa", "NA"])
    np.testing.assert_array_equal(features.values[:, 0], [NAN, 1, NAN, NAN])
    assert unseen == {"c": {"aa": 2}}


def test_a_subset_finds_its_columns_by_name_or_position(tmp_path):
    dataset = read_content(tmp_path, birds())
    part, expected = dataset.schema.take(np.array([3, 1])), dense(dataset)[:, [3, 1]]
    features = apply_schema(part, birds().rename(columns={"habitat": " Habitat"})).features
    np.testing.assert_array_equal(features.values, expected)
    assert features.nominal.tolist() == [True, False]
    unnamed = birds()[["habitat", "temperature"]].set_axis([0, 1], axis=1)
    np.testing.assert_array_equal(apply_schema(part, unnamed, by_name=False).features.values, expected)
    with pytest.raises(BagwiseError, match=r"lacks 2 of the 4 columns.*'site', 'altitude'"):
        apply_schema(dataset.schema, birds()[["habitat", "temperature"]])
    with pytest.raises(BagwiseError, match="5 columns, but 2 are expected"):
        apply_schema(part, birds(), by_name=False)
    with pytest.raises(BagwiseError, match="Duplicate column names: 'habitat'"):
        apply_schema(part, birds().rename(columns={"site": "habitat"}))


def test_sparse_and_dense_rows_share_a_schema():
    X = np.column_stack([ROW % 3, ROW, ROW % 2]).astype(float)
    part = dataset_from_arrays(csr_array(X), ROW % 2, keep=("x*",)).schema.take([2, 0])
    features = apply_schema(part, Source(pd.DataFrame(index=ROW), sparse=csr_array(X))).features
    np.testing.assert_array_equal(features.values.toarray(), X[:, [2, 0]])
    frame = pd.DataFrame(X, columns=["x1", "x2", "x3"])
    np.testing.assert_array_equal(apply_schema(part, frame).features.values, X[:, [2, 0]])


CELLS = [
    "",
    "NA",
    "-",
    "+",
    "1",
    "2.0",
    "1,5",
    "1.234",
    "5%",
    "3 kg",
    "true",
    "9:30",
    "13/01/2024",
    "1/2/2024",
]


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*CELLS, "Bog", "bog", "none", None, 0.5]), min_size=1, max_size=4))
def test_each_row_alone_reads_as_it_did_among_the_fitted_rows(cells):
    frame = pd.DataFrame({"c": cells}, dtype=object)
    try:
        schema, features, *_ = fitted(frame["c"])
    except BagwiseError:
        return
    rows = [apply_schema(schema, frame[row : row + 1]).features.values for row in range(len(cells))]
    np.testing.assert_array_equal(np.concatenate(rows), features.values)


def test_a_dataset_stores_its_schemas_and_loads_without_pandas(tmp_path):
    dataset, path = read_content(tmp_path, birds()), tmp_path / "stored.npz"
    dataset.save(path)
    loaded = Dataset.load(path)
    assert loaded.schema == dataset.schema
    outcome = apply_schema(loaded.target_schema, pd.DataFrame({"present": ["YES", "no"]}))
    assert outcome.features.values[:, 0].tolist() == [1, 0]
    code = (
        "import sys, pathlib, bagwise.data.dataset as d; d.Dataset.load(pathlib.Path(sys.argv[1])); "
        "print({'pandas', 'scipy', 'pyarrow', 'pydantic'} & {*sys.modules})"
    )
    assert subprocess.check_output([sys.executable, "-c", code, path], text=True).strip() == "set()"


@pytest.mark.filterwarnings("error")
def test_the_na_of_r_is_a_gap_like_any_other():
    X = np.arange(48.0).reshape(24, 2) / 7
    X.view(np.uint64)[3, 0] = 0x7FF00000000007A2
    values = dataset_from_arrays(X, ROW % 2).table.features.values
    assert np.argwhere(np.isnan(values - 1)).tolist() == [[3, 0]]
