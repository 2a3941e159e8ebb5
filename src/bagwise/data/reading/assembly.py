"""From a `Source` and the user's options to a `Dataset`. Files, arrays and the catalog all come this way."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from bagwise.data.checks.column_summary import summarise
from bagwise.data.checks.inspection import inspect_table
from bagwise.data.dataset import Dataset
from bagwise.data.reading.features import fit_schema, locate
from bagwise.data.reading.margins import refuse_duplicates, without_filler_rows
from bagwise.data.reading.names import find_all, find_one, listing, tidy
from bagwise.data.reading.options import TableOptions
from bagwise.data.reading.outcomes import read_outcome
from bagwise.data.reading.roles import name_sites, read_folds, read_groups, read_times
from bagwise.data.reading.source import Source
from bagwise.data.reading.texts import decimal_mark_of
from bagwise.data.safeguards.decisions import safeguard
from bagwise.data.schema import ColumnRule, Schema
from bagwise.data.table import Table
from bagwise.errors import BagwiseError


class _Roles(NamedTuple):
    target: str
    group: list[str]
    fold: str | None
    time: str | None
    features: list[str]
    keep: list[str]
    nominal: set[str]
    left_out: dict[str, str]


def assemble(source: Source, options: TableOptions, guarded: bool = True) -> Dataset:
    """`source` has been `trimmed`. The safeguards are for a user's table, and not for the catalog's."""
    roles = _assign_roles(source, options)
    rule_of = given_rules(source, options, roles.nominal)
    source = without_filler_rows(source, roles.target)
    outcome = read_outcome(source.frame[roles.target], rule_of(roles.target), options)
    used = source if outcome.is_used.all() else source.take_rows(outcome.is_used.nonzero()[0])
    groups = read_groups(used.frame[roles.group], rule_of) if roles.group else None
    folds = read_folds(used.frame[roles.fold], rule_of(roles.fold), groups) if roles.fold else None
    times = read_times(used.frame[roles.time], rule_of(roles.time)) if roles.time else None
    fitted = fit_schema(used, locate(roles.features, used.names), list(map(rule_of, roles.features)))

    sites = name_sites(used.frame[roles.group], groups)
    if sites is None and roles.fold:
        sites = name_sites(used.frame[[roles.fold]], folds)

    table = Table(fitted.features, outcome.target, groups, times)
    summary = summarise(table.features)
    notes = {
        "source": source.facts,
        "target": roles.target,
        "group": roles.group,
        "n_groups": None if groups is None else int(groups.max()) + 1,
        "fold": roles.fold,
        "time": roles.time,
        "keep": roles.keep,
        "rows_read": len(source.frame),
        "rows_used": table.n_rows,
        **outcome.notes,
        "left_out": roles.left_out,
        "safeguards": [],
        "stops": [],
    }
    dataset = Dataset(
        table,
        roles.features,
        outcome.class_names,
        folds,
        used.held_out,
        notes,
        schema=fitted.schema,
        target_schema=Schema((roles.target,), (outcome.rule,)),
        row_numbers=used.frame.index.to_numpy(),
        identifiers=None if used.identifiers is None else used.identifiers.astype(str),
        sites=sites,
    )
    if guarded:
        left_out = used.frame.filter(items=roles.left_out)
        dataset, summary = safeguard(dataset, summary, left_out, options.allow)
    return replace(dataset, notes=dataset.notes | inspect_table(dataset, summary, fitted))


def _assign_roles(source: Source, options: TableOptions) -> _Roles:
    names, target = source.names, _find_target(source, options)
    refuse_duplicates(source)
    group = list(dict.fromkeys(find_one(name, names, "--group") for name in options.group))
    fold = find_one(options.fold, names, "--fold") if options.fold else None
    time = find_one(options.time, names, "--time") if options.time else None
    first, keep = find_all(options.order, names, "--order"), find_all(options.keep, names, "--keep")
    nominal = set(find_all(options.nominal, names, "--nominal"))
    if target in (*group, fold, time):
        raise BagwiseError(f"{target!r} is the target, so it cannot have another role.")
    keys = {target, *group, *filter(None, [fold, time])}
    if clashing := keys.intersection(keep):
        raise BagwiseError(f"--keep: {listing(sorted(clashing))} has another role, so it is not a feature.")
    left_out = dict(source.set_aside)
    if source.sparse is not None:
        dense = names[: source.frame.shape[1]]
        left_out = dict.fromkeys(dense, "not in the matrix") | left_out
        if misused := sorted((keys | nominal).difference(dense)):
            raise BagwiseError(
                f"The features of a sparse table can only be numbers to learn from: {listing(misused)}."
            )
    asked = set(first)
    left_out = {name: reason for name, reason in left_out.items() if name not in asked}
    left_out |= dict.fromkeys(find_all(options.ignore, [*names, *left_out], "--ignore"), "ignored")
    spared = keys.union(keep)
    left_out = {name: reason for name, reason in left_out.items() if name not in spared}
    features = [name for name in dict.fromkeys(first + names) if name not in keys and name not in left_out]
    if not features:
        raise BagwiseError(f"No feature is left to study. The columns are {listing(names)}.")
    return _Roles(target, group, fold, time, features, keep, nominal, left_out)


def _find_target(source: Source, options: TableOptions) -> str:
    if (wanted := options.target or source.target) is None:
        raise BagwiseError(
            f"Name the column of the outcome with --target. The columns are {listing(source.names, 12)}."
        )
    try:
        return find_one(wanted, source.names, "--target")
    except BagwiseError as error:
        if options.samples or source.facts.get("format") not in ("csv", "excel", "parquet", "r"):
            raise
        raise BagwiseError(
            f"{error} If this is a matrix whose outcome is in another file, give that file with --samples."
        ) from None


def given_rules(source: Source, options: TableOptions, nominal: set[str]) -> Callable[[str], ColumnRule]:
    """What the user and the file say about each column."""
    missing = _codes_by_column(options.missing, source.names, "--missing")
    kept = _codes_by_column(options.not_missing, source.names, "--not-missing")
    decimal = options.decimal or source.facts.get("decimal") or decimal_mark_of(source.frame)
    declared = set(map(tidy, source.nominal))
    shared = ColumnRule(missing=missing[""], not_missing=kept[""], decimal=decimal, dates=options.dates)
    own = {
        name: shared._replace(
            kind="nominal" if name in nominal or name in declared else None,
            missing=shared.missing + missing.get(name, ()),
            not_missing=shared.not_missing + kept.get(name, ()),
            declared=name in declared,
        )
        for name in {*missing, *kept, *nominal, *declared}
    }
    return lambda name: own.get(name, shared)


def _codes_by_column(codes: tuple[str, ...], names: list[str], option: str) -> dict[str, tuple[str, ...]]:
    """A code holds for one column if it is written COLUMN=CODE. Those for every column are under ""."""
    found: dict[str, tuple[str, ...]] = {"": ()}
    for code in codes:
        column, _, text = map(tidy, code.rpartition("="))
        column = column and find_one(column, names, option)
        found[column] = (*found.get(column, ()), text if column else tidy(code))
    return found
