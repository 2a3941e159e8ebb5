"""Sharing trees between the candidates of a forward-selection step.

The tree for the chosen columns plus one candidate equals the tree for the chosen columns alone, down to the
first nodes where the candidate beats the split that stands. So only the candidate's list is passed down the
standing tree, and only what lies below those nodes is grown again. The result is the very tree that a fresh
start gives.
"""

from typing import NamedTuple

import numpy as np

from bagwise.trees.columns import Columns
from bagwise.trees.compiling import inline_kernel, inner_kernel, kernel
from bagwise.trees.entries import first_from
from bagwise.trees.growing import (
    can_split,
    finish_tree,
    grow_pending,
    grow_tree,
    list_rows,
    push,
    push_children,
)
from bagwise.trees.hashing import hashed
from bagwise.trees.intrinsics import signed
from bagwise.trees.lists import copy_entries
from bagwise.trees.nodes import Router, Tree, add_leaves, part_of, route, route_below
from bagwise.trees.sampling import Sample
from bagwise.trees.sorting import SortedTable
from bagwise.trees.splitting import begin_node, scan_list, split_node
from bagwise.trees.workspace import OutOfRoomError, Rules, Workspace


class Candidates(NamedTuple):
    """`table` is sorted by column. `usable` tells, by position in it, which columns are not constant."""

    table: SortedTable
    columns: np.ndarray
    usable: np.ndarray


class Standing(NamedTuple):
    """What a graft overwrites, saved so that the next candidate starts from the standing tree again."""

    nodes: np.ndarray
    rows: np.ndarray
    test_rows: np.ndarray
    test_leaves: np.ndarray
    grafted: np.ndarray


class Test(NamedTuple):
    """`sums` is (candidates, rows, classes)."""

    columns: Columns
    router: Router
    sums: np.ndarray


@kernel
def add_candidate_predictions(
    chosen: SortedTable,
    sample: Sample,
    candidates: Candidates,
    seeds: np.ndarray,
    rules: Rules,
    work: Workspace,
    room: Tree,
    standing: Standing,
    test: Test,
) -> None:
    """For each candidate, add up the predictions of each seed's tree on it and the chosen columns."""
    used, router, zero = work.used[0], test.router, signed(0)
    for seed in seeds:
        used.levels = used.kept = 0
        used.keeping = True
        tree = grow_tree(chosen, sample, seed, rules, work, room)
        used.keeping = False
        finish_tree(tree, zero, sample.n_usable, rules, work)
        n_nodes, n_levels, rows = len(tree.nodes), used.levels, work.router.rows[: tree.nodes[0].stop]
        for number in range(n_nodes):
            router.spans[number, 0] = router.spans[number, 1] = 0
        route(tree, test.columns, router)
        _copy(tree.nodes, standing.nodes)
        _copy(rows, standing.rows)
        _copy(router.rows, standing.test_rows)
        _copy(router.leaves, standing.test_leaves)

        for index, column in enumerate(candidates.columns):
            used.nodes, used.levels = n_nodes, n_levels
            n_grafted = _graft(room, column, chosen, candidates.table, rules, work, standing.grafted)
            tree = part_of(room, zero, used.nodes)
            finish_tree(tree, n_nodes, sample.n_usable + candidates.usable[column], rules, work)
            for number in standing.grafted[:n_grafted]:
                route_below(tree, signed(number), test.columns, router)
            add_leaves(tree.probabilities, router.leaves, test.sums[index])
            for number in standing.grafted[:n_grafted]:
                room.nodes[number] = standing.nodes[number]
            _copy(standing.rows[: len(rows)], rows)
            _copy(standing.test_rows, router.rows)
            _copy(standing.test_leaves, router.leaves)


@inner_kernel
def _graft(
    tree: Tree,
    column: int,
    chosen: SortedTable,
    candidates: SortedTable,
    rules: Rules,
    work: Workspace,
    grafted: np.ndarray,
) -> int:
    """Regrow the tree below each highest node that `column` wins.

    Lists those nodes, and gives their number.
    """
    root, state, pending = signed(0), work.search.state[0], work.pending
    if not can_split(tree, root, rules):
        return 0
    entries = candidates.entries[candidates.starts[column] : candidates.starts[column + 1]]
    length = list_rows(candidates, entries, work.router.rows[: tree.nodes[root].stop], work)
    n_pending, n_grafted = push(pending, root, root, root, length), 0
    while n_pending:
        n_pending -= 1
        number, start, stop = pending[n_pending, 0], pending[n_pending, 1], pending[n_pending, 2]
        if start == stop:
            continue
        node, entries = tree.nodes[number], work.lists[start:stop]
        begin_node(tree, number, rules, work.search)
        state.score, state.tie = node.score, hashed(state.ties, chosen.sources[node.column])
        scan_list(entries, work.search, candidates)
        if state.column >= 0:
            kept = work.kept[work.kept_spans[number, 0] : work.kept_spans[number, 1]]
            length = _merge(kept, entries, work.lists[stop:])
            split_node(tree, number, chosen, work)
            regrowing = pending[n_pending:]
            n_children = push_children(
                tree, number, stop, stop + length, chosen, rules, work, regrowing, root
            )
            grow_pending(tree, regrowing, n_children, chosen, rules, work)
            grafted[n_grafted] = number
            n_grafted += 1
        elif node.left:
            n_pending = push_children(tree, number, start, stop, candidates, rules, work, pending, n_pending)
    return n_grafted


@inline_kernel
def _merge(many: np.ndarray, one: np.ndarray, out: np.ndarray) -> int:
    """Merge the list of one column into the list of many others."""
    if len(many) + len(one) > len(out):
        raise OutOfRoomError
    length = 0
    while len(one):
        before = first_from(many, one[0].tag)
        length += copy_entries(many[:before], out[length:])
        many = many[before:]
        together = first_from(one, many[0].tag) if len(many) else len(one)
        length += copy_entries(one[:together], out[length:])
        one = one[together:]
    return length + copy_entries(many, out[length:])


@inner_kernel
def _copy(source: np.ndarray, target: np.ndarray) -> None:
    for i in range(len(source)):
        target[i] = source[i]
