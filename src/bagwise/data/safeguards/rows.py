"""Holding copies and neighbours together, for a study and for the estimators that select alike."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from bagwise.data.safeguards.allowances import check_allowances
from bagwise.data.safeguards.column_names import names_a_time
from bagwise.data.safeguards.copies import find_copies
from bagwise.data.safeguards.neighbours import find_blocks
from bagwise.data.schema import Schema
from bagwise.data.splits import ENOUGH_GROUPS, has_few_groups, unit_of_row
from bagwise.data.table import Table

_MOST_DATES = 3


class Held(NamedTuple):
    """table: with the groups that splits must keep whole.

    copies: codes that copies share, if there are any.
    n_blocks: 0 if there are none. date: the column in whose order they lie, if not in that of the rows.
    """

    table: Table
    copies: np.ndarray | None
    n_blocks: int = 0
    date: str | None = None

    @property
    def originals(self) -> np.ndarray:
        """The first row of each set of copies, and every other row."""
        return _firsts(self.copies, self.table.n_rows)


def hold_together(table: Table, schema: Schema, allow: str | Iterable[str] = ()) -> Held:
    allow = check_allowances(allow)
    copies = None if "copies" in allow else find_copies(table)
    held = Held(table, copies)
    if copies is not None:
        finer = None if table.groups is None else copies
        held = held._replace(table=replace(table, groups=_merged(table.groups, copies), finer_groups=finer))
    if "neighbours" in allow:
        return held
    if table.groups is not None and has_few_groups(held.table):
        return _with_blocks_in_each_group(held, schema)
    return _with_blocks(held, schema, table.groups is not None)


def _with_blocks_in_each_group(held: Held, schema: Schema) -> Held:
    """Where groups are very few, tuning and the test of signal work within them."""
    table, n_blocks = held.table, 0
    finer = np.empty(table.n_rows, np.int64)
    for group, rows in pd.Series(table.groups).groupby(table.groups).indices.items():
        part = _with_blocks(held._replace(table=table.take_rows(rows)), schema, grouped=False)
        finer[rows] = group * table.n_rows + unit_of_row(part.table)
        n_blocks += part.n_blocks
    if not n_blocks:
        return held
    return Held(replace(table, finer_groups=pd.factorize(finer)[0]), held.copies, n_blocks)


def _with_blocks(held: Held, schema: Schema, grouped: bool) -> Held:
    """One row stands for each group, so that a block is a run of whole groups."""
    table = held.table
    firsts = _firsts(table.groups, table.n_rows)
    dates = [place for place, rule in enumerate(schema.rules) if rule.kind == "date"]
    orders: dict[str | None, np.ndarray | None] = {None: table.times}
    if table.times is None:
        orders |= {schema.names[place]: table.features.values[:, place] for place in dates[:_MOST_DATES]}
    clocks = np.array(list(map(names_a_time, schema.names))) & ~table.features.nominal
    clocks[dates] = True
    for date, times in orders.items():
        order = firsts if times is None else firsts[np.argsort(times[firsts], kind="stable")]
        # Whether a date is known may itself go with the outcome.
        if times is not None and np.isnan(times).mean() > 0.1:
            continue
        if (found := find_blocks(table, order, clocks, grouped)) is not None:
            units = np.arange(table.n_rows) if table.groups is None else table.groups
            block_of = np.empty(units.max() + 1, np.int64)
            block_of[units[order]] = found
            blocked = replace(table, groups=block_of[units], finer_groups=table.groups)
            return Held(blocked, held.copies, int(found.max()) + 1, date)
    return held


def _firsts(codes: np.ndarray | None, n_rows: int) -> np.ndarray:
    return (
        np.arange(n_rows, dtype=np.int32) if codes is None else np.flatnonzero(~pd.Series(codes).duplicated())
    )


def _merged(groups: np.ndarray | None, copies: np.ndarray) -> np.ndarray:
    """Groups that share a row become one. If that would leave few, the copy joins its original's instead."""
    if groups is None:
        return copies
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    of_original, n_groups = groups[_firsts(copies, len(copies))][copies], groups.max() + 1
    links = coo_array((np.ones(len(groups)), (groups, of_original)), shape=(n_groups, n_groups))
    n_left, merged = connected_components(links, directed=False)
    groups = merged[groups] if n_left >= max(ENOUGH_GROUPS, n_groups / 2) else of_original
    return pd.factorize(groups)[0]
