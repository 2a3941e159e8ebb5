"""Sorting a table's columns into one list of entries, once for all the trees that share it."""

from typing import NamedTuple

import numpy as np

from bagwise.data.table import Table
from bagwise.errors import BagwiseError
from bagwise.trees import entries as layout
from bagwise.trees.columns import Columns
from bagwise.trees.compiling import allocating_kernel, inline_kernel, inner_kernel, kernel
from bagwise.trees.entries import ENTRY, MISSING, NOMINAL, RAMP, RANK_SHIFT, SLOT_SHIFT, ramp_tag

# A shared entry shortens the lists, but each of its rows costs a write whenever it moves. A tree sees about a
# third of the table's rows, so an entry must start with several to repay that.
_ROWS_TO_SHARE = 6


class SortedTable(NamedTuple):
    """
    entries: the list for all rows, each with weight 1.
    starts: where each column's entries begin, if the table is sorted `by_column`.
    places, place_index: where each row lies in the list of column c is `places[place_index[c]]`. Only long lists
        of a table sorted `by_column` have that, and the others' index is -1.
    slot_rows: a row that lies in each slot's entry, from which to read its value.
    row_starts, row_slots: the shared slots that each row lies in.
    default_ranks: the rank of each nominal column's default level.
    """

    entries: np.ndarray
    starts: np.ndarray
    places: np.ndarray
    place_index: np.ndarray
    slot_rows: np.ndarray
    row_starts: np.ndarray
    row_slots: np.ndarray
    default_ranks: np.ndarray
    labels: np.ndarray
    sources: np.ndarray
    columns: Columns


def sort_table(table: Table, chosen: np.ndarray | None = None, by_column: bool = False) -> SortedTable:
    """Sort the `chosen` columns (ascending positions; all by default). O(stored values * log rows).

    by_column: keep each column's entries together and unshared, for callers that take one column at a time.
    """
    _refuse_past_limits(table)
    columns = Columns.of(table.features)
    chosen = np.arange(table.n_columns) if chosen is None else np.array(chosen, np.int64)
    labels = table.labels.astype(np.int64)
    # Room for the worst case costs nothing until it is written.
    room = int(np.diff(columns.starts)[chosen].sum())
    lists = _Lists(
        entries=np.empty(room, ENTRY),
        counts=np.zeros(table.n_columns + 1, np.int64),
        default_ranks=np.zeros(table.n_columns, np.int64),
        members=np.empty(room, np.uint32),
        member_starts=np.zeros(room // _ROWS_TO_SHARE + 2, np.int64),
    )
    least_shared = table.n_rows + 1 if by_column else _ROWS_TO_SHARE
    n_entries, n_shared = _list_columns(columns, chosen, labels, least_shared, lists)

    entries = lists.entries[:n_entries]
    if not by_column and (entries["tag"] >= MISSING << layout.KIND_SHIFT).any():
        entries = entries[np.argsort((entries["tag"] >> layout.KIND_SHIFT).astype(np.uint8), kind="stable")]
    member_starts = lists.member_starts[: n_shared + 1]
    members = lists.members[: member_starts[-1]]
    row_starts, row_slots = np.zeros(table.n_rows + 2, np.int64), np.empty(len(members), np.uint32)
    _slots_by_row(members, member_starts, row_starts, row_slots)
    starts = np.cumsum(lists.counts) if by_column else np.zeros(1, np.int64)
    is_long = np.diff(starts) > max(16, table.n_rows // 16)
    place_index = np.where(is_long, np.cumsum(is_long) - 1, -1)
    places = np.empty((is_long.sum(), table.n_rows), np.uint32)
    _find_places(entries, starts, place_index, places)
    return SortedTable(
        entries=entries,
        starts=starts,
        places=places,
        place_index=place_index,
        slot_rows=np.concatenate([np.arange(table.n_rows, dtype=np.uint32), members[member_starts[:-1]]]),
        row_starts=row_starts,
        row_slots=row_slots,
        default_ranks=lists.default_ranks,
        labels=labels.astype(np.uint16),
        sources=table.features.source.astype(np.int64),
        columns=columns,
    )


def _refuse_past_limits(table: Table) -> None:
    for name, count, limit in (
        ("rows", table.n_rows, layout.MAX_ROWS),
        ("columns", table.n_columns, layout.MAX_COLUMNS),
        ("classes", table.n_classes, layout.MAX_CLASSES),
    ):
        if count > limit:
            raise BagwiseError(f"Trees take at most {limit:,} {name}, and this table has {count:,}.")


class _Lists(NamedTuple):
    """Shared entry s is made of the rows `members[member_starts[s]:member_starts[s + 1]]`."""

    entries: np.ndarray
    counts: np.ndarray
    default_ranks: np.ndarray
    members: np.ndarray
    member_starts: np.ndarray


@allocating_kernel
def _list_columns(
    columns: Columns, chosen: np.ndarray, labels: np.ndarray, least_shared: int, lists: _Lists
) -> tuple[int, int]:
    n_rows = columns.n_rows
    rows, spare_rows = np.empty(n_rows, np.int64), np.empty(n_rows, np.int64)
    keys, spare_keys = np.empty(n_rows, np.int64), np.empty(n_rows, np.int64)
    runs = np.empty(n_rows + 1, np.int64)
    n_entries = n_shared = 0
    for column in chosen:
        n = _read_keys(columns, column, rows, keys)
        _sort_rows(rows[:n], keys[:n], spare_rows[:n], spare_keys[:n], labels)
        n_runs, default, default_key = _find_runs(keys[:n], n_rows, runs)
        first = n_entries
        nominal = columns.nominal[column]
        has_missing = n > 0 and keys[n - 1] == _MISSING_KEY
        lists.default_ranks[column] = _level_rank(default_key) if nominal else 0
        # With one level beside its default, a nominal column has one split, which a ramp finds faster.
        nominal_kind = NOMINAL if n_runs - (default >= 0) > 1 else RAMP
        below = 0
        while below < n_runs and keys[runs[below]] < default_key:
            below += 1
        for step in range(n_runs):
            if nominal:
                run = (step + n_runs - has_missing) % n_runs
                tag = ramp_tag(nominal_kind, column, 0) | _level_rank(keys[runs[run]]) << RANK_SHIFT
            elif has_missing and step == n_runs - 1:
                run, tag = step, ramp_tag(MISSING, column, 0)
            else:
                run = step if step < below else n_runs - has_missing - 1 - (step - below)
                tag = ramp_tag(RAMP, column, np.int64(step >= below)) | (step + 1) << RANK_SHIFT
            if run != default:
                run_rows = rows[runs[run] : runs[run + 1]]
                n_entries, n_shared = _list_run(
                    run_rows, tag, labels, least_shared, lists, n_entries, n_shared
                )
        lists.counts[column + 1] = n_entries - first
    return n_entries, n_shared


_MISSING_KEY = np.iinfo(np.int64).max
_MAGNITUDE = np.iinfo(np.int64).max


@inner_kernel
def _read_keys(columns: Columns, column: int, rows: np.ndarray, keys: np.ndarray) -> int:
    """Whole numbers that sort as the column's values do, missing last. Zeros are left out if they are the most."""
    start, stop = columns.starts[column], columns.starts[column + 1]
    values = columns.values[start:stop]
    zeros = columns.n_rows - len(values)
    for i in range(len(values)):
        zeros += values[i] == 0
    skip_zeros = len(values) < columns.n_rows or 2 * zeros >= columns.n_rows
    n = 0
    for i in range(len(values)):
        rows[n] = i if len(values) == columns.n_rows else columns.rows[start + i]
        value = values[i]
        bits = (
            np.int64(value)
            if columns.nominal[column] and value == value
            else np.float64(value).view(np.int64)
        )
        key = bits if bits >= 0 else -(bits & _MAGNITUDE)
        keys[n] = key if value == value else _MISSING_KEY
        n += not (skip_zeros and value == 0)
    return n


@inner_kernel
def _level_rank(key: int) -> int:
    return layout.MISSING_RANK if key == _MISSING_KEY else key + 1


@inner_kernel
def _sort_rows(
    rows: np.ndarray,
    keys: np.ndarray,
    spare_rows: np.ndarray,
    spare_keys: np.ndarray,
    labels: np.ndarray,
) -> None:
    """Order by key, then class, with a merge sort that has no branch to mispredict."""
    n = len(rows)
    for i in range(n):
        rows[i] |= labels[rows[i]] << SLOT_SHIFT
    from_rows, from_keys, to_rows, to_keys = rows, keys, spare_rows, spare_keys
    width = 1
    while width < n:
        for start in range(0, n, 2 * width):
            middle, stop = min(start + width, n), min(start + 2 * width, n)
            left, right, out = np.uint64(start), np.uint64(middle), np.uint64(start)
            while left < middle and right < stop:
                a, b = from_keys[left], from_keys[right]
                later = np.uint64((b < a) | ((b == a) & (from_rows[right] < from_rows[left])))
                taken = left + later * (right - left)
                to_rows[out], to_keys[out] = from_rows[taken], from_keys[taken]
                left, right, out = left + np.uint64(1) - later, right + later, out + np.uint64(1)
            rest = left if left < middle else right
            while out < stop:
                to_rows[out], to_keys[out] = from_rows[rest], from_keys[rest]
                rest, out = rest + np.uint64(1), out + np.uint64(1)
        from_rows, from_keys, to_rows, to_keys = to_rows, to_keys, from_rows, from_keys
        width *= 2
    for i in range(n):
        rows[i], keys[i] = from_rows[i] & layout.WEIGHT_MASK, from_keys[i]


@inner_kernel
def _find_runs(keys: np.ndarray, n_rows: int, runs: np.ndarray) -> tuple[int, int, int]:
    """Where each distinct key starts. Also gives the default's run (-1 for left-out zeros) and its key."""
    n_runs = 0
    for i in range(len(keys)):
        runs[n_runs] = i
        n_runs += i == 0 or keys[i] != keys[i - 1]
    runs[n_runs] = len(keys)
    default, default_key, most = -1, 0, 0
    if len(keys) == n_rows:
        for run in range(n_runs):
            if runs[run + 1] - runs[run] > most and keys[runs[run]] != _MISSING_KEY:
                default, default_key, most = run, keys[runs[run]], runs[run + 1] - runs[run]
    return n_runs, default, default_key


@inline_kernel
def _list_run(
    rows: np.ndarray,
    tag: int,
    labels: np.ndarray,
    least_shared: int,
    lists: _Lists,
    n_entries: int,
    n_shared: int,
) -> tuple[int, int]:
    """Append the entries of rows that have one value and are ordered by class."""
    start = 0
    while start < len(rows):
        label, stop = labels[rows[start]], start + 1
        while stop < len(rows) and labels[rows[stop]] == label:
            stop += 1
        if stop - start >= least_shared:
            first = lists.member_starts[n_shared]
            for i in range(start, stop):
                lists.members[first + i - start] = rows[i]
            lists.entries[n_entries].tag = tag | label
            lists.entries[n_entries].load = (len(labels) + n_shared) << SLOT_SHIFT | (stop - start)
            n_entries, n_shared = n_entries + 1, n_shared + 1
            lists.member_starts[n_shared] = first + stop - start
        else:
            for i in range(start, stop):
                lists.entries[n_entries].tag = tag | label
                lists.entries[n_entries].load = rows[i] << SLOT_SHIFT | 1
                n_entries += 1
        start = stop
    return n_entries, n_shared


@kernel
def _slots_by_row(
    members: np.ndarray, member_starts: np.ndarray, row_starts: np.ndarray, row_slots: np.ndarray
) -> None:
    """Transpose the shared entries' rows by a counting sort. `row_starts` has one spare place for it."""
    n_rows = len(row_starts) - 2
    for row in members:
        row_starts[row + 2] += 1
    for row in range(n_rows):
        row_starts[row + 2] += row_starts[row + 1]
    for shared in range(len(member_starts) - 1):
        for row in members[member_starts[shared] : member_starts[shared + 1]]:
            row_slots[row_starts[row + 1]] = n_rows + shared
            row_starts[row + 1] += 1


@kernel
def _find_places(
    entries: np.ndarray, starts: np.ndarray, place_index: np.ndarray, places: np.ndarray
) -> None:
    for column in range(len(place_index)):
        if place_index[column] >= 0:
            listed, out = entries[starts[column] : starts[column + 1]], places[place_index[column]]
            for row in range(len(out)):
                out[row] = len(listed)
            for place in range(len(listed)):
                out[listed[place].load >> SLOT_SHIFT] = place
