"""Saving and loading a fitted model."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import LinearSVC

from bagwise import SelectingClassifier, SelectingRegressor, load_model
from bagwise.errors import BagwiseError
from bagwise.learners.registry import LEARNERS
from bagwise.selection import model_file, skops_parts
from bagwise.storage import load_archive, save_archive

STORED = Path(__file__).parent / "stored_models"


def table(seed, n_rows=100):
    random = np.random.default_rng(seed)
    X = pd.DataFrame({"dose": random.lognormal(size=n_rows), "age": random.normal(50, 9, n_rows)})
    X["ward"] = random.choice(["north", "south", "east"], n_rows)
    number = np.log(X["dose"]) + (X["ward"] == "east") + random.normal(0, 0.3, n_rows)
    X.loc[::9, "age"] = np.nan
    return X, number


def fitted(learner, X, number, n_classes=0):
    """Every column is kept, so that only one size is validated."""
    kind = SelectingClassifier if n_classes else SelectingRegressor
    y = pd.qcut(number, n_classes, labels=list("abc")[:n_classes]).astype(str) if n_classes else number
    return kind("given", learner, keep=range(X.shape[1])).fit(X, y)


def outputs(model, X):
    return getattr(model, "predict_proba", model.predict)(X)


def assert_round_trip(model, X, path):
    model.save(path)
    loaded = load_model(path)
    assert type(loaded) is type(model)
    np.testing.assert_array_equal(outputs(loaded, X), outputs(model, X), strict=True)
    np.testing.assert_array_equal(loaded.predict(X), model.predict(X), strict=True)
    np.testing.assert_array_equal(loaded.features_, model.features_, strict=True)
    return loaded


@pytest.mark.parametrize("learner", LEARNERS)
@pytest.mark.parametrize(("n_classes", "is_sparse"), [(3, False), (0, False), (2, True), (0, True)])
def test_a_loaded_model_predicts_the_very_same_numbers(learner, n_classes, is_sparse, tmp_path, monkeypatch):
    (X, number), new = table(0), table(1)[0]
    if is_sparse:
        monkeypatch.setattr("bagwise.data.standardiser._DENSE_CELLS", 0)
        X, new = (
            sparse.hstack([each[["dose"]].to_numpy(), sparse.random_array((100, 3), density=0.08, rng=0)])
            for each in (X, new)
        )
    assert_round_trip(fitted(learner, X, number, n_classes), new, tmp_path / "model")


@pytest.mark.parametrize(
    ("learner", "n_classes"),
    [
        (RandomForestClassifier(3), 3),
        (LinearSVC(), 2),
        (make_pipeline(SelectKBest(k=2), GaussianNB()), 2),
        (HistGradientBoostingRegressor(max_iter=3), 0),
        (KNeighborsRegressor(), 0),
    ],
    ids=lambda each: type(each).__name__,
)
def test_a_scikit_learn_learner_is_saved_too(learner, n_classes, tmp_path):
    loaded = assert_round_trip(fitted(learner, *table(0), n_classes), table(1)[0], tmp_path / "model")
    assert repr(clone(loaded).learner) == repr(learner)


@pytest.mark.parametrize("labels", [[True, False], [-1, 7], [1.0, 2.0], ["=1+1", "é"]], ids=str)
def test_labels_keep_their_type(labels, tmp_path):
    X, number = table(0)
    model = SelectingClassifier("correlation", "tree", random_state=np.random.RandomState(0))
    assert_round_trip(model.fit(X, np.where(number > 0, *labels)), X, tmp_path / "model")


def test_blocks_and_threads_do_not_change_predictions(monkeypatch):
    model, new = fitted("bagged", *table(0), 3), table(1, 1000)[0]
    whole = model.predict_proba(new)
    monkeypatch.setattr("bagwise.learners.interface._BLOCK_ENTRIES", 1)
    np.testing.assert_array_equal(model.set_params(n_jobs=2).predict_proba(new), whole)


def doubled(X):
    return 2 * X


def test_a_learner_with_code_of_its_own_is_neither_saved_nor_loaded(tmp_path, monkeypatch):
    model = fitted(make_pipeline(FunctionTransformer(doubled), GaussianNB()), *table(0), 2)
    with pytest.raises(BagwiseError, match=r"fit bagwise\.SelectingClassifier.*doubled"):
        model.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())
    with monkeypatch.context() as patch:
        patch.setattr(skops_parts, "_is_scikit_learns", bool)
        model.save(tmp_path / "model")
    with pytest.raises(BagwiseError, match=r"doubled, which could run code"):
        load_model(tmp_path / "model")


@pytest.mark.parametrize("name", ["sklearn.datasets._base.fetch_file", "sklearn.datasets._base.Path"])
def test_not_every_name_in_scikit_learn_is_trusted(name):
    assert not skops_parts._is_scikit_learns(name)


@cache
def blend():
    return fitted("blend", *table(0), 2)


@pytest.fixture
def saved(tmp_path):
    blend().save(tmp_path / "model")
    return tmp_path / "model"


def test_a_cut_or_mutated_file_is_refused_or_unharmed(saved):
    whole, random, new = saved.read_bytes(), np.random.default_rng(0), table(1, 10)[0]
    for length in 0, *random.integers(len(whole), size=20):
        saved.write_bytes(whole[:length])
        with pytest.raises(BagwiseError, match="cut short or changed"):
            load_model(saved)
    # The headers and the directory lie at the two ends.
    for place in np.r_[random.integers(-3000, 6000, 120), random.integers(len(whole), size=30)]:
        mutated = bytearray(whole)
        mutated[place] ^= random.integers(1, 256)
        saved.write_bytes(mutated)
        try:
            np.testing.assert_array_equal(load_model(saved).predict_proba(new), blend().predict_proba(new))
        except BagwiseError as error:
            assert "cut short or changed" in str(error)


def test_an_edit_inside_a_sound_archive_is_refused(saved):
    arrays, facts = load_archive(saved)
    save_archive(saved, arrays, json.loads(json.dumps(facts).replace('["a", "b"]', '["b", "a"]')))
    with pytest.raises(BagwiseError, match="changed"):
        load_model(saved)


def test_parts_that_do_not_fit_are_refused_whatever_the_checksum(saved):
    (arrays, facts), random, n_refused = load_archive(saved), np.random.default_rng(0), 0
    changes = [lambda x: x[1:], lambda x: x + np.uint8(99), lambda x: x[None], lambda x: x.astype(str)]
    for name in arrays:
        edited = arrays | {name: random.choice(changes)(np.atleast_1d(arrays[name]))}
        save_archive(saved, edited, facts | {"sha256": model_file._checksum(facts["contents"], edited)})
        try:
            load_model(saved)
        except BagwiseError:
            n_refused += 1
    assert n_refused > len(arrays) / 2


def test_a_model_that_a_library_would_alter_is_refused(saved, monkeypatch):
    monkeypatch.setattr("bagwise.data.standardiser.INDICATOR", 1.0)
    with pytest.raises(BagwiseError, match="no longer predicts what it did"):
        load_model(saved)


def test_foreign_newer_and_absent_files_get_a_message(saved):
    arrays, facts = load_archive(saved)
    save_archive(saved, arrays, facts | {"model_format": model_file.MODEL_FORMAT + 1})
    with pytest.raises(BagwiseError, match="newer bagwise"):
        load_model(saved)
    for write in (
        lambda: saved.write_text("dose,age\n1,2\n"),
        lambda: pd.to_pickle(blend(), saved),
        lambda: save_archive(saved, {"values": np.ones(3)}),
    ):
        write()
        with pytest.raises(BagwiseError, match="not a bagwise model"):
            load_model(saved)
    with pytest.raises(BagwiseError, match="No such file"):
        load_model(saved.with_name("absent"))


@pytest.mark.parametrize("path", sorted(STORED.glob("*.bagwise")), ids=lambda path: path.stem)
def test_a_model_of_an_earlier_format_predicts_what_it_did(path):
    rows = pd.read_csv(path.with_suffix(".csv"))
    np.testing.assert_allclose(
        outputs(load_model(path), rows), rows.filter(like="output").squeeze(), atol=1e-7
    )


def test_the_current_format_has_stored_models():
    assert len(list(STORED.glob(f"*_{model_file.MODEL_FORMAT}.bagwise"))) == 2


if __name__ == "__main__":
    # Stores models of the current format. Those of a released format are never made again.
    for name, n_classes in ("classes", 2), ("numbers", 0):
        model, rows = fitted("blend", *table(0, 24), n_classes), table(1, 10)[0]
        model.save(path := STORED / f"{name}_{model_file.MODEL_FORMAT}.bagwise")
        rows.join(pd.DataFrame(outputs(model, rows)).add_prefix("output")).to_csv(
            path.with_suffix(".csv"), index=False
        )


def test_a_forest_of_many_classes_is_stored_in_a_fraction_of_its_size(tmp_path):
    X = np.random.default_rng(0).normal(size=(400, 2))
    SelectingClassifier(learner="forest").fit(X, X[:, 0].argsort().argsort() // 20).save(tmp_path / "model")
    arrays, _ = load_archive(tmp_path / "model")
    assert (tmp_path / "model").stat().st_size < sum(each.nbytes for each in arrays.values()) / 4
