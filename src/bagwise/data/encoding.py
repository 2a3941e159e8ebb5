"""From a DataFrame to `Features`: numbers stay, dates become days, and anything else becomes level codes."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from bagwise.data.table import Features
from bagwise.errors import BagwiseError

_NUMBER_OBJECTS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}
_DATE_OBJECTS = {"date", "datetime", "datetime64"}


def level_text(value: Any) -> str:
    """A value's name as a level. 3 and 3.0 are one level, since a gap turns integers into floats."""
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    return str(value)


def factorize(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's position in a list of level texts, or -1 where it is missing. Texts may repeat."""
    try:
        positions, values = column.array.factorize()
    except TypeError as error:
        raise BagwiseError(f"Column {column.name!r} holds lists or the like, not single values.") from error
    return positions, [level_text(value) for value in values.tolist()]


def spread(values: Any, positions: np.ndarray) -> np.ndarray:
    """Give each row the number of its level, and NaN where its position is -1."""
    return np.append(np.asarray(values, np.float64), np.nan)[positions]


def level_codes(positions: np.ndarray, texts: list[str], levels: list[str]) -> np.ndarray:
    code_of = {level: code for code, level in enumerate(levels)}
    return spread([code_of.get(text, np.nan) for text in texts], positions)


def plain_numbers(frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """A matrix with the columns of number types filled in, and the positions of the other columns.

    Numbers are copied in one step, because pandas is slow column by column on wide tables.
    """
    plain = np.array([dtype.kind in "biuf" for dtype in frame.dtypes], bool)
    values = np.empty(frame.shape, order="F")
    numbers = frame if plain.all() else frame.iloc[:, plain]
    values[:, plain] = numbers.to_numpy(np.float64, na_value=np.nan)
    return values, np.flatnonzero(~plain)


def holds_dates(column: pd.Series) -> bool:
    return column.dtype.kind in "mM" or pd.api.types.infer_dtype(column) in _DATE_OBJECTS


def holds_levels(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.CategoricalDtype | pd.StringDtype):
        return True
    if column.dtype.kind == "c":
        raise BagwiseError(f"Complex data not supported: column {column.name!r}.")
    return not holds_dates(column) and pd.api.types.infer_dtype(column) not in _NUMBER_OBJECTS


def as_numbers(column: pd.Series) -> np.ndarray:
    """A column of numbers as floats. Dates count days from 1970, and durations count days."""
    if holds_dates(column):
        if column.dtype.kind != "m":
            column = pd.to_datetime(column, utc=True).dt.as_unit("us") - pd.Timestamp("1970", tz="UTC")
        column = column / pd.Timedelta(days=1)
    try:
        return column.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise BagwiseError(f"Column {column.name!r} should hold numbers: {error}.") from error


@dataclass(frozen=True)
class Encoding:
    """levels: for the position of each nominal column, its level texts, sorted. A code indexes that list."""

    n_columns: int
    levels: dict[int, list[str]]

    @classmethod
    def fit(cls, frame: pd.DataFrame) -> Self:
        levels = {}
        for position, dtype in enumerate(frame.dtypes):
            if dtype.kind not in "biuf" and holds_levels(column := frame.iloc[:, position]):
                levels[position] = sorted(set(factorize(column)[1]))
        return cls(frame.shape[1], levels)

    def apply(self, frame: pd.DataFrame) -> Features:
        """Columns are matched by position. A level that `fit` did not see becomes missing."""
        if frame.shape[1] != self.n_columns:
            raise BagwiseError(f"The table has {frame.shape[1]} columns, but {self.n_columns} are expected.")
        values, others = plain_numbers(frame)
        nominal = np.zeros(self.n_columns, bool)
        for position, levels in self.levels.items():
            values[:, position] = level_codes(*factorize(frame.iloc[:, position]), levels)
            nominal[position] = True
        for position in others[~nominal[others]]:
            values[:, position] = as_numbers(frame.iloc[:, position])
        return Features.of(values, nominal)
