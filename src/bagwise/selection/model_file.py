"""The file of a fitted model: a zip archive of arrays and one JSON header, with no code in it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from bagwise.data.schema import Schema
from bagwise.data.table import Features
from bagwise.errors import BagwiseError
from bagwise.learners.registry import LEARNERS
from bagwise.records import UnknownKindError, by_fields, flatten, rebuild
from bagwise.selection.model_parts import MODEL_PARTS
from bagwise.selection.selected import Selected
from bagwise.storage import NewerFileError, load_archive, save_archive

MODEL_NAME = "model.bagwise"
# A release reads every earlier format. Raise it when an earlier release would misread a new file.
MODEL_FORMAT = 1

_TRIAL_ROWS = 8
_TOLERANCE = 1e-5


@dataclass(frozen=True)
class Study:
    """What `bagwise predict` needs of the study that made a model.

    identifier, groups: the columns that had those roles.
    caution: set where the study did not recommend the model.
    """

    outcome: Schema
    identifier: str | None
    groups: list[str]
    caution: str | None


@dataclass(frozen=True)
class StoredModel:
    """
    schema: of all the training columns, so that a table without names can be read by position.
    classes, classes_type: the labels and their numpy type. None for a number.
    """

    parameters: Mapping[str, Any]
    schema: Schema
    has_names: bool
    classes: list[Any] | None
    classes_type: str | None
    selected: Selected
    study: Study | None


_CODECS = MODEL_PARTS | {"model": by_fields(StoredModel), "study": by_fields(Study)}


def write_model(path: Path, model: StoredModel) -> None:
    parameters = {name: _storable(value) for name, value in model.parameters.items()}
    try:
        contents, arrays = flatten(replace(model, parameters=parameters), _CODECS)
    except UnknownKindError as error:
        raise BagwiseError(f"{how_to_refit(model.selected.learner)} It holds {error}.") from error
    arrays["trial"] = _trial_predictions(model)
    facts = {"model_format": MODEL_FORMAT, "bagwise": version("bagwise"), "contents": contents}
    save_archive(path, arrays, facts | {"sha256": _checksum(contents, arrays)}, compressed=True)


def read_model(path: Path) -> StoredModel:
    """path: a model's file, or a study's folder."""
    path = model_path(path)
    try:
        arrays, facts = load_archive(path)
        if facts["model_format"] > MODEL_FORMAT:
            raise NewerFileError(path)
        if facts["sha256"] != _checksum(facts["contents"], arrays):
            raise ValueError("the checksum is wrong")
    except NewerFileError:
        raise
    except OSError as error:
        raise BagwiseError(f"Cannot read {path}: {error.strerror}.") from error
    except (BagwiseError, LookupError, TypeError, ValueError, MemoryError) as error:
        raise BagwiseError(
            f"{path} is not a bagwise model, or has been cut short or changed. Copy it again, or run its "
            "study again."
        ) from error
    try:
        model = rebuild(facts["contents"], arrays, _CODECS)
        then, now = arrays["trial"], _trial_predictions(model)
        if not np.allclose(now, then, rtol=0, atol=_TOLERANCE * np.abs(then).max(), equal_nan=True):
            raise ValueError("it no longer predicts what it did when it was saved")
    except UnknownKindError as error:
        raise BagwiseError(f"{path} is not loaded, since it holds {error}, which could run code.") from error
    except Exception as error:  # Parts that do not fit together fail in numpy or scikit-learn in any way.
        raise BagwiseError(
            f"{path} does not work with the libraries installed here ({error}). It was saved by bagwise "
            f"{facts.get('bagwise')}. Use the versions that saved it, or fit it again."
        ) from error
    return model


def how_to_refit(learner: str) -> str:
    return (
        f"A model of the learner {learner!r} cannot be saved, since loading it would run code that is not "
        "scikit-learn's. To use it, fit bagwise.SelectingClassifier or SelectingRegressor with that learner "
        "in Python, on the same rows, and call its predict."
    )


def model_path(folder: Path) -> Path:
    """A study's model, or the reason why it has none. The path of a file is given back."""
    if not folder.is_dir():
        return folder
    if (folder / MODEL_NAME).exists():
        return folder / MODEL_NAME
    try:
        summary = json.loads((folder / "summary.json").read_bytes())
        learner = summary["learner"]
    except (OSError, ValueError, LookupError, TypeError):
        raise BagwiseError(
            f"{folder} holds no {MODEL_NAME}. Name the folder of a finished `bagwise run`, or a model's file."
        ) from None
    if "procedure" not in summary:
        raise BagwiseError(
            f"The study in {folder} was made by an earlier bagwise, which saved no model. Run it again to "
            "get one: its settings are in provenance.json, and --out keeps the old report apart."
        )
    if learner in LEARNERS:
        raise BagwiseError(f"{folder / MODEL_NAME} is missing. Repeat the study's command to get it back.")
    raise BagwiseError(how_to_refit(learner))


def _storable(parameter: Any) -> Any:
    """Predictions need none of the parameters, so one that cannot be stored is kept as its description."""
    try:
        flatten(parameter, _CODECS)
    except UnknownKindError:
        return repr(parameter)
    return parameter


def _trial_predictions(model: StoredModel) -> np.ndarray:
    """Made on saving and again on loading, so that no change in a library alters a model unnoticed."""
    selected = model.selected
    nominal = np.array([model.schema.rules[column].kind == "nominal" for column in selected.columns])
    return selected.predict(Features.of(selected.training.typical_rows(_TRIAL_ROWS), nominal))


def _checksum(contents: Any, arrays: Mapping[str, np.ndarray]) -> str:
    """The archive's own checksums would not show that it was unpacked, edited and packed again."""
    digest = hashlib.sha256(json.dumps(contents).encode())
    for name, array in arrays.items():
        digest.update(f"{name}{array.dtype.str}{array.shape}".encode() + array.tobytes())
    return digest.hexdigest()
