"""The one way from a table's columns to `Features`: fit a schema on some rows, and apply it to others."""

from collections.abc import Sequence
from functools import cache
from itertools import compress
from typing import NamedTuple

import numpy as np
import pandas as pd

from bagwise.data.reading.columns import Seen, apply_rule, fit_column, refuse_rounding
from bagwise.data.reading.names import check_distinct, listing, resolver
from bagwise.data.reading.source import Source
from bagwise.data.reading.texts import missing_numbers, missing_values
from bagwise.data.reading.values import plain_numbers
from bagwise.data.schema import ColumnRule, Schema
from bagwise.data.table import Features
from bagwise.errors import BagwiseError

NUMERIC_KINDS = ("number", "boolean")


class Fitted(NamedTuple):
    """respelt, infinite: the columns whose levels were joined, and whose infinities were read as missing."""

    schema: Schema
    features: Features
    respelt: list[str]
    infinite: list[str]


class Applied(NamedTuple):
    """unseen: by column, the levels that the schema lacks and their row counts. They are read as missing."""

    features: Features
    unseen: dict[str, dict[str, int]]


def fit_schema(
    source: Source, columns: np.ndarray, given: Sequence[ColumnRule], keeps_infinities: bool = False
) -> Fitted:
    """columns: positions among the source's names. given: what the user and the file say about each."""
    frame, all_names = source.frame, source.names
    names = tuple(all_names[column] for column in columns.tolist())
    of_kind = cache(lambda rule, kind: rule if rule.kind else rule._replace(kind=kind))
    rules = [of_kind(rule, "number") for rule in given]
    dense = np.flatnonzero(columns < frame.shape[1])
    values, type_codes = plain_numbers(frame, columns[dense])
    seen: Seen = {}
    respelt = []
    for at, (place, code) in enumerate(zip(dense.tolist(), type_codes.tolist(), strict=True)):
        if given[place].kind or code not in "biuf":
            column = fit_column(frame.iloc[:, columns[place]], given[place], seen)
            values[:, at], rules[place] = column.values, column.rule
            respelt += [names[place]] * column.respelt
        elif code == "b":
            rules[place] = of_kind(given[place], "boolean")
    largest = np.fmax(np.fmax.reduce(values, initial=np.nan), -np.fmin.reduce(values, initial=np.nan))
    for at in np.flatnonzero((largest >= 2**53) & np.isin(type_codes, ["i", "u"])).tolist():
        refuse_rounding(names[dense[at]], frame.iloc[:, columns[dense[at]]], values[:, at])
    for place in dense[np.isnan(largest)].tolist():
        if rules[place].kind == "number":
            rules[place] = of_kind(given[place], "empty")
    schema = Schema(names, tuple(rules), keeps_infinities, source.facts.get("first_index", 1))
    features = _features(schema, source, columns, values)
    return Fitted(schema, features, respelt, _blank_out(schema, features))


def apply_schema(schema: Schema, source: Source | pd.DataFrame, by_name: bool = True) -> Applied:
    """Read new rows as the fitted ones were. By name, the columns may be in any order and among others.

    A long frame may be passed a slice at a time. Its index gives the row numbers for messages.
    """
    source = Source(source) if isinstance(source, pd.DataFrame) else source
    columns = locate(schema.names, source.names) if by_name else np.arange(len(source.names))
    if len(columns) != len(schema.names):
        raise BagwiseError(f"The table has {len(columns):,} columns, but {len(schema.names):,} are expected.")
    dense = np.flatnonzero(columns < source.frame.shape[1])
    values, type_codes = plain_numbers(source.frame, columns[dense])
    unseen = {}
    for at, (place, code) in enumerate(zip(dense.tolist(), type_codes.tolist(), strict=True)):
        if (rule := schema.rules[place]).kind not in NUMERIC_KINDS or code not in "biuf":
            column = source.frame.iloc[:, columns[place]].rename(schema.names[place])
            values[:, at], new_levels = apply_rule(column, rule)
            if new_levels:
                unseen[schema.names[place]] = new_levels
    features = _features(schema, source, columns, values)
    _blank_out(schema, features)
    return Applied(features, unseen)


def locate(wanted: Sequence[str], names: Sequence[str]) -> np.ndarray:
    """Each wanted column's position among `names`. One message lists all that are absent."""
    exact = set(wanted)
    resolve = resolver(names)
    # A column that has one wanted name exactly cannot stand in for another that differs in its capitals.
    found = [own if (own := resolve(name)) == name or own not in exact else None for name in wanted]
    if absent := [name for name, own in zip(wanted, found, strict=True) if own is None]:
        raise BagwiseError(
            f"The table lacks {len(absent):,} of the {len(wanted):,} columns that are needed: "
            f"{listing(absent, 50)}."
        )
    check_distinct(list(filter(set(found).__contains__, names)))
    position = {name: place for place, name in enumerate(names)}
    return np.array([position[str(name)] for name in found], np.intp)


def _features(schema: Schema, source: Source, columns: np.ndarray, dense_values: np.ndarray) -> Features:
    """The result shares no memory with the source. It is sparse if any of its columns is."""
    nominal = np.array([rule.kind == "nominal" for rule in schema.rules], bool)
    is_sparse = columns >= source.frame.shape[1]
    if not is_sparse.any():
        return Features.of(dense_values, nominal)
    from scipy.sparse import csc_array, hstack

    for place in np.flatnonzero(is_sparse).tolist():
        if schema.rules[place].kind not in (*NUMERIC_KINDS, "empty"):
            raise BagwiseError(
                f"The columns of a sparse matrix can only be numbers: {schema.names[place]!r}."
            )
    if any(0 in missing_numbers(rule) for rule in set(compress(schema.rules, is_sparse))):
        raise BagwiseError("--missing: 0 cannot stand for a missing value in a sparse table.")
    matrix = Features.of(source.sparse).values[:, columns[is_sparse] - source.frame.shape[1]]
    if not is_sparse.all():
        places = np.argsort(np.argsort(is_sparse, kind="stable"))
        matrix = hstack([csc_array(dense_values), matrix], format="csc")[:, places]
    return Features.of(matrix, nominal)


def _blank_out(schema: Schema, features: Features) -> list[str]:
    """Turn missing codes and infinities into NaN, in place. Gives the columns that had infinities."""
    values, codes_of = features.values, cache(missing_values)
    for place, rule in enumerate(schema.rules):
        if rule.missing and rule.kind in ("number", "date"):
            column = (
                values.data[slice(*values.indptr[place : place + 2])]
                if features.is_sparse
                else values[:, place]
            )
            for code in codes_of(rule):
                column[column == code] = np.nan
    stored = values.data if features.is_sparse else values
    with np.errstate(invalid="ignore"):
        # R's NA is a signalling NaN, on which any later arithmetic would warn. This makes it a quiet one.
        stored *= 1
    if schema.keeps_infinities or not (infinite := np.isinf(stored)).any():
        return []
    stored[infinite] = np.nan
    if features.is_sparse:
        places = np.unique(np.searchsorted(values.indptr, np.flatnonzero(infinite), side="right") - 1)
    else:
        places = np.flatnonzero(infinite.any(axis=0))
    return [schema.names[place] for place in places]
