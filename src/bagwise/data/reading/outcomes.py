"""The target column as classes or as numbers, with the rules that each must meet."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bagwise.data.reading import limits
from bagwise.data.reading.features import fit_schema
from bagwise.data.reading.names import case_variants, find_one, listing
from bagwise.data.reading.numerals import evident_mark, parse_numbers
from bagwise.data.reading.options import TableOptions
from bagwise.data.reading.source import Source
from bagwise.data.reading.texts import DistinctTexts, declared_order, matching_form, with_declaration
from bagwise.data.schema import ColumnRule
from bagwise.data.targets.classes import Classes
from bagwise.data.targets.interface import Target
from bagwise.data.targets.numbers import Numbers
from bagwise.errors import BagwiseError

# A numeric target with more values than these is taken for a measurement.
_MOST_WHOLE_CLASSES = 30
_MOST_FRACTIONAL_CLASSES = 10
_MOST_RARE_SHARE = 0.25
# The variance of squared errors must stay finite.
_LARGEST_OUTCOME = 1e60


class Outcome(NamedTuple):
    """is_used: by row. rule: reads the outcome of new rows in the same way."""

    is_used: np.ndarray
    target: Target
    class_names: list[str]
    rule: ColumnRule
    notes: dict[str, Any]


def read_outcome(column: pd.Series, given: ColumnRule, options: TableOptions) -> Outcome:
    """Rows without an outcome are left out. So are classes with too few rows."""
    if options.task == "regression":
        return _read_numbers(column, given)
    rule = with_declaration(given._replace(not_missing=given.not_missing + options.classes), column)
    cells, numbers = DistinctTexts.of(column, rule).in_order()
    if rule.kind == "ordered":
        cells = cells.arranged(declared_order(column, rule))
    if rule.kind is None and options.task == "auto" and not options.classes:
        if numbers is None and _is_mostly_rare(cells.counts(), options):
            # Numbers with a unit, or with words among them.
            heads = [text.partition(" ")[0] for text in cells.texts]
            numbers = np.unique(parse_numbers(heads, evident_mark(heads) or "."))
        if numbers is not None and _looks_continuous(numbers[np.isfinite(numbers)]):
            return _read_numbers(column, given)
    return _read_classes(column, cells, rule, options)


def _looks_continuous(numbers: np.ndarray) -> bool:
    whole = (numbers == np.round(numbers)).all()
    return len(numbers) > (_MOST_WHOLE_CLASSES if whole else _MOST_FRACTIONAL_CLASSES)


def _is_mostly_rare(counts: np.ndarray, options: TableOptions) -> bool:
    return counts[counts < options.min_class_rows].sum() > _MOST_RARE_SHARE * counts.sum()


def _check_count(column: pd.Series, n_known: int) -> None:
    if len(column) and not n_known:
        raise BagwiseError(f"The target {column.name!r} is empty in every row.")
    if n_known < limits.MIN_ROWS:
        raise BagwiseError(f"Too few rows: {n_known} have an outcome, and {limits.MIN_ROWS} are needed.")


def _read_numbers(column: pd.Series, given: ColumnRule) -> Outcome:
    target = f"The target {column.name!r}"
    frame = (column.astype(object) if isinstance(column.dtype, pd.CategoricalDtype) else column).to_frame()
    fitted = fit_schema(Source(frame), np.array([0]), [given._replace(kind=None, declared=False)])
    (rule,), values = fitted.schema.rules, fitted.features.values[:, 0]
    if rule.kind in ("nominal", "date"):
        held = listing(rule.levels) or "dates"
        raise BagwiseError(f"{target} must hold numbers for a regression, but it holds {held}.")
    is_used = ~np.isnan(values)
    values = values[is_used]
    _check_count(column, len(values))
    if values.min() == values.max():
        raise BagwiseError(f"{target} is {values[0]:g} in every row, so there is nothing to predict.")
    if np.abs(values).max() > _LARGEST_OUTCOME:
        raise BagwiseError(f"{target} has values beyond {_LARGEST_OUTCOME:g}. Give it in larger units.")
    spread = {"min": values.min(), "median": np.median(values), "max": values.max(), "sd": values.std()}
    notes = {
        "task": "regression",
        "unlabelled_rows": len(column) - len(values),
        "rare_classes": {},
        "classes": {},
        "outcome": {name: float(value) for name, value in spread.items()},
    }
    return Outcome(is_used, Numbers(values), [], rule, notes)


def _read_classes(
    column: pd.Series, cells: DistinctTexts, rule: ColumnRule, options: TableOptions
) -> Outcome:
    target, least, is_gap = f"The target {column.name!r}", options.min_class_rows, cells.positions < 0
    others = _other_classes(cells, options.classes) if options.classes else {}
    cells = cells.renamed([None if text in others else text for text in cells.texts])
    counts = cells.counts()
    if rule.kind is None and (alike := case_variants(cells.texts)):
        raise BagwiseError(
            f"{target} has labels that are nearly the same: {listing(alike)}. Spell each class one way or, "
            "if they are different classes, name the target in --nominal (in Python, pass it as a pandas "
            "Categorical)."
        )
    _check_count(column, int(counts.sum()))
    rare = {text: int(count) for text, count in zip(cells.texts, counts, strict=True) if count < least}
    if _is_mostly_rare(counts, options):
        raise BagwiseError(
            f"{target} has {len(counts):,} values, and {sum(rare.values()):,} of its {counts.sum():,} rows "
            f"are in classes with fewer than {least} rows, too few to split. If it is a measurement, give "
            "--task regression. If it is an identifier, choose another column. Otherwise merge small classes."
        )
    kept = cells.renamed([None if text in rare else text for text in cells.texts])
    if len(kept.texts) < 2:
        besides = f" with at least {least} rows (too rare: {listing(rare)})" if rare else ""
        raise BagwiseError(f"{target} has a single class{besides}: {listing(kept.texts)}. Two are needed.")
    if len(kept.texts) > limits.MAX_CLASSES:
        raise BagwiseError(
            f"{target} has {len(kept.texts):,} classes, and the limit is {limits.MAX_CLASSES}."
        )
    is_used, names = kept.positions >= 0, tuple(kept.texts)
    notes = {
        "task": "classification",
        "unlabelled_rows": int(is_gap.sum()),
        "unlabelled_as": _gap_spellings(column[is_gap], rule),
        "other_classes": others,
        "rare_classes": rare,
        "classes": dict(zip(names, kept.counts().tolist(), strict=True)),
    }
    rule = rule._replace(kind="nominal", levels=names, any_case=rule.kind is None)
    classes = Classes(kept.positions[is_used].astype(np.intp), len(names), names)
    return Outcome(is_used, classes, kept.texts, rule, notes)


def _other_classes(cells: DistinctTexts, wanted: tuple[str, ...]) -> dict[str, int]:
    """The classes that the user did not choose, with their numbers of rows."""
    forms = [matching_form(text, any_case=False) for text in cells.texts]
    chosen = {find_one(matching_form(label, any_case=False), forms, "--classes", "label") for label in wanted}
    counted = zip(cells.texts, forms, cells.counts().tolist(), strict=True)
    return {text: count for text, form, count in counted if form not in chosen}


def _gap_spellings(gaps: pd.Series, rule: ColumnRule) -> list[str]:
    """The texts that were taken for a missing label without the user's word, and might have been a class."""
    return sorted(DistinctTexts.of(gaps, rule._replace(declared=True)).texts)
