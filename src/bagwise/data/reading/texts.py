"""A column as its distinct texts, and which of them stand for a gap."""

import re
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from bagwise.data.reading.dates import parse_dates
from bagwise.data.reading.names import loose_form, tidy
from bagwise.data.reading.numerals import evident_mark, parse_numbers
from bagwise.data.reading.values import factorize, level_text
from bagwise.data.schema import ColumnRule

_SPREADSHEET_ERRORS = frozenset(["#N/A", "#NA", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"])
_NOT_AVAILABLE = frozenset(["NA", "N/A", "n/a", "N.A.", "n.a.", "<NA>", "NaN", "nan", "-nan", "NaT"])
_NEVER_A_LEVEL = frozenset(["", "?"])
MISSING_EVERYWHERE = _SPREADSHEET_ERRORS | _NOT_AVAILABLE | _NEVER_A_LEVEL | {"NULL", "null", "\\N"}
_DASHES = frozenset([".", "..", "-", "--", "---", "\u2013", "\u2014"])
_NOT_DONE = "applicable assessed available collected done known measured recorded reported tested"
NO_ANSWER = frozenset(
    ["missing", "unknown", "refused", "don't know", *(f"not {w}" for w in _NOT_DONE.split())]
)
# Among categories, these may be categories too: "none" is a dose and "Na" an element.
_MISSING_AMONG_NUMBERS = _DASHES | NO_ANSWER | {"na", "n/a", "nan", "null", "none", "nil", "n.d.", "nd"}
_ZERO_DECIMALS = re.compile(r"[.,]0{1,2}$")
_WHOLE_NUMBER = re.compile(r"^\+?(-?\d+)(?:[.,]0{1,2})?$")
_FULL_WIDTH = {code + 0xFEE0: code for code in range(0x21, 0x7F)}


class DistinctTexts(NamedTuple):
    """positions: each row's position among `texts`, which is -1 where it is missing."""

    positions: np.ndarray
    texts: list[str]

    @classmethod
    def of(cls, column: pd.Series, rule: ColumnRule) -> Self:
        return cls.as_written(column, rule).tidied(with_declaration(rule, column))

    @classmethod
    def as_written(cls, column: pd.Series, rule: ColumnRule) -> Self:
        if rule.decimal == "," and column.dtype == object:
            # A true number among typed ones, as in a workbook, must not be read as 1.234 for 1234.
            column = column.map(_with_comma, na_action="ignore")
        return cls(*factorize(column))

    def tidied(self, rule: ColumnRule) -> Self:
        """Without the differences that cannot be seen, and without the texts that stand for a gap."""
        texts = [text.strip() if text.isascii() else tidy(text).translate(_FULL_WIDTH) for text in self.texts]
        # Beside a plus or a grade such as 2+, a minus is a test result or a strand.
        dashes = _DASHES - {"-", "--", "---"} if any(text.endswith("+") for text in texts) else _DASHES
        missing = (_NEVER_A_LEVEL if rule.declared else MISSING_EVERYWHERE | dashes) - {*rule.not_missing}
        if rule.missing:
            coded = np.isin(parse_numbers(texts, rule.decimal or "."), missing_numbers(rule))
            words = {code.casefold() for code in rule.missing}
            missing |= {
                text
                for text, is_code in zip(texts, coded, strict=True)
                if is_code or text.casefold() in words
            }
        return self.renamed([None if text in missing else text for text in texts])

    def as_measurements(self) -> Self:
        """Without the words that stand for a gap only among numbers and dates."""
        return self.renamed([None if text.lower() in _MISSING_AMONG_NUMBERS else text for text in self.texts])

    def renamed(self, names: list[str | None]) -> Self:
        """Give each text a new name, merging those that share one. None makes it missing."""
        kept = dict.fromkeys(names)
        kept.pop(None, None)
        place = dict(zip(kept, range(len(kept)), strict=True))
        moved = [place.get(name, -1) for name in names]
        return self._moved(moved, [name for name in kept if name is not None])

    def arranged(self, order: list[str]) -> Self:
        """With the texts in the order that they have in `order`, which may hold others too."""
        place = {text: place for place, text in enumerate(filter(set(self.texts).__contains__, order))}
        return self._moved([place[text] for text in self.texts], list(place))

    def in_order(self) -> tuple[Self, np.ndarray | None]:
        """Sort the texts: by value if all are numbers, which are then returned too, and otherwise as text."""
        numbers = parse_numbers(self.texts, evident_mark(self.texts) or ".")
        if not (np.abs(numbers) < 2**53).all():
            are_booleans = {text.lower() for text in self.texts} == {"true", "false"}
            cells = self.renamed([text.title() for text in self.texts]) if are_booleans else self
            return cells.arranged(sorted(cells.texts)), None
        values, first, places = np.unique(numbers, return_index=True, return_inverse=True)
        texts = [_ZERO_DECIMALS.sub("", self.texts[place]) for place in first.tolist()]
        return self._moved(places.tolist(), texts), values

    def counts(self) -> np.ndarray:
        # Unlike `bincount`, this makes no copy of the positions.
        counts = np.zeros(len(self.texts) + 1, np.intp)
        np.add.at(counts, self.positions, 1)
        return counts[:-1]

    def _moved(self, places: list[int], texts: list[str]) -> Self:
        """places: each present text's among the new `texts`, or -1."""
        if places == list(range(len(places))):
            return type(self)(self.positions, texts)
        return type(self)(np.array([*places, -1], self.positions.dtype)[self.positions], texts)


def with_declaration(rule: ColumnRule, column: pd.Series) -> ColumnRule:
    """A Categorical declares its categories, and perhaps their order."""
    if not isinstance(column.dtype, pd.CategoricalDtype):
        return rule
    return rule._replace(declared=True, kind=rule.kind or ("ordered" if column.dtype.ordered else "nominal"))


def declared_order(column: pd.Series, rule: ColumnRule) -> list[str]:
    """All of a Categorical's levels, also those that no row has."""
    texts = [level_text(category) for category in column.dtype.categories.tolist()]
    return DistinctTexts(np.empty(0, np.intp), texts).tidied(with_declaration(rule, column)).texts


def matching_form(text: str, any_case: bool) -> str:
    """What the spellings of one level share: 7 may be saved as 7.0, and S7 typed as s7."""
    return _WHOLE_NUMBER.sub(r"\1", loose_form(text) if any_case else text)


def missing_numbers(rule: ColumnRule) -> np.ndarray:
    return parse_numbers(rule.missing, evident_mark(rule.missing) or rule.decimal or ".")


def missing_values(rule: ColumnRule) -> np.ndarray:
    """The user's codes as a column of numbers or of dates holds them. A date is named year first."""
    if rule.kind != "date":
        return missing_numbers(rule)
    return parse_dates([code for code in rule.missing if code[:4].isdecimal()], None, "--missing")


def decimal_mark_of(frame: pd.DataFrame) -> str | None:
    """The decimal mark that the text in a table's first cells shows, if any."""
    texts = np.flatnonzero([dtype.kind == "O" for dtype in frame.dtypes])[:100]
    cells = frame.iloc[:50, texts].to_numpy(object).ravel() if len(texts) else []
    return evident_mark(cell.strip() for cell in cells if isinstance(cell, str))


def _with_comma(cell: object) -> object:
    return level_text(cell).replace(".", ",") if isinstance(cell, float) else cell
