"""What the types of pandas columns say, and their values as floats or as level texts."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from bagwise.data.schema import Kind
from bagwise.errors import BagwiseError

_TYPED_KINDS: dict[str, Kind] = {
    **dict.fromkeys(["integer", "floating", "mixed-integer-float", "decimal"], "number"),
    **dict.fromkeys(["date", "datetime", "datetime64", "period"], "date"),
    **dict.fromkeys(["timedelta", "timedelta64"], "hours"),
    "boolean": "boolean",
}


def level_text(value: Any) -> str:
    """A value's name as a level. 3 and 3.0 are one level, since a gap turns integers into floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def factorize(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's position in a list of level texts, or -1 where it is missing. Texts may repeat.

    Strings and categories bypass pandas' method, whose overhead is several times a short column's work.
    """
    array = column.array
    if isinstance(array, pd.arrays.ArrowStringArray):
        return _factorize_strings(array.__arrow_array__())
    if isinstance(array, pd.Categorical):
        return _factorize_categories(array.codes, array.categories.tolist())
    try:
        positions, values = array.factorize()
    except TypeError as error:
        raise BagwiseError(f"Column {column.name!r} holds lists or the like, not single values.") from error
    return positions, [level_text(value) for value in values.tolist()]


def _factorize_strings(chunked: Any) -> tuple[np.ndarray, list[str]]:
    encoded = chunked.dictionary_encode().combine_chunks()
    indices = encoded.indices.fill_null(-1) if encoded.null_count else encoded.indices
    return indices.to_numpy(), encoded.dictionary.to_pylist()


def _factorize_categories(codes: np.ndarray, categories: list[Any]) -> tuple[np.ndarray, list[str]]:
    used = pd.unique(codes[codes >= 0])
    position_of = np.full(len(categories) + 1, -1)
    position_of[used] = np.arange(len(used))
    return position_of[codes], [level_text(categories[code]) for code in used.tolist()]


def spread(values: Any, positions: np.ndarray) -> np.ndarray:
    """Give each row the number of its level, and NaN where its position is -1."""
    return np.append(np.asarray(values, np.float64), np.nan)[positions]


def level_codes(positions: np.ndarray, texts: list[str], levels: Sequence[str]) -> np.ndarray:
    code_of = {level: code for code, level in enumerate(levels)}
    return spread([code_of.get(text, np.nan) for text in texts], positions)


def as_slice(places: np.ndarray) -> slice | np.ndarray:
    """Neighbouring columns can be taken without a copy."""
    return slice(places[0], places[-1] + 1) if len(places) and (np.diff(places) == 1).all() else places


def plain_numbers(frame: pd.DataFrame, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A matrix for the `columns` with those of number types filled in, and each one's `dtype.kind`.

    Numbers are copied a type at a time. pandas is slow column by column on wide tables, and makes a copy
    of its own of several types together.
    """
    kinds = np.array([dtype.kind for dtype in frame.dtypes], str)[columns]
    values = np.empty((len(frame), len(columns)), order="F")
    for kind in "biuf":
        if (own := kinds == kind).any():
            part = frame.iloc[:, as_slice(columns[own])]
            values[:, as_slice(np.flatnonzero(own))] = part.to_numpy(np.float64, na_value=np.nan)
    return values, kinds


def typed_kind(column: pd.Series) -> Kind | None:
    """What the column's type says that it holds. None for text, categories and mixtures."""
    if column.dtype.kind == "c":
        raise BagwiseError(f"Complex data not supported: column {column.name!r}.")
    if isinstance(column.dtype, pd.CategoricalDtype | pd.StringDtype):
        return None
    if column.dtype.kind in "mM":
        return "hours" if column.dtype.kind == "m" else "date"
    return _TYPED_KINDS.get(pd.api.types.infer_dtype(column))


def as_numbers(column: pd.Series) -> np.ndarray:
    """A column that has a `typed_kind`, as floats. A period counts as its first day."""
    kind = typed_kind(column)
    try:
        if kind == "hours":
            column = pd.to_timedelta(column) / pd.Timedelta(hours=1)
        elif kind == "date":
            if pd.api.types.infer_dtype(column) == "period":
                column = pd.Series(pd.PeriodIndex(column).to_timestamp())
            since = pd.to_datetime(column, utc=True).dt.as_unit("us") - pd.Timestamp("1970", tz="UTC")
            column = since / pd.Timedelta(days=1)
        return column.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError, OverflowError) as error:
        raise BagwiseError(f"Column {column.name!r} should hold numbers: {error}.") from error
