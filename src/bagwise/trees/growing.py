"""Growing trees, depth first and smaller child first."""

import numpy as np

from bagwise.trees.compiling import inline_kernel, inner_kernel, kernel
from bagwise.trees.drawing import scan_drawn_columns
from bagwise.trees.hashing import ROOT_PATH, hashed
from bagwise.trees.intrinsics import signed
from bagwise.trees.lists import clear_moving, copy_entries, drop_moving, mark_moving, take_moving
from bagwise.trees.nodes import Tree, part_of
from bagwise.trees.sampling import Sample, weigh_rows
from bagwise.trees.smoothing import set_plain_probabilities, set_smoothed_probabilities, weigh_evidence
from bagwise.trees.sorting import SortedTable
from bagwise.trees.splitting import (
    begin_leaf,
    begin_node,
    children_by_size,
    count_classes,
    scan_list,
    split_node,
)
from bagwise.trees.workspace import OutOfRoomError, Rules, Workspace


@kernel
def grow_trees(
    table: SortedTable,
    sample: Sample,
    seeds: np.ndarray,
    rules: Rules,
    work: Workspace,
    trees: Tree,
    starts: np.ndarray,
) -> None:
    """Grow one tree for each seed, end to end in `trees`.

    Tree t gets the nodes `starts[t]` to `starts[t + 1]`.
    """
    starts[0] = work.used[0].levels = 0
    for number in range(len(seeds)):
        room = part_of(trees, starts[number], len(trees.nodes))
        tree = grow_tree(table, sample, seeds[number], rules, work, room)
        finish_tree(tree, signed(0), sample.n_usable, rules, work)
        starts[number + 1] = starts[number] + len(tree.nodes)


@inner_kernel
def grow_tree(
    table: SortedTable, sample: Sample, seed: np.uint64, rules: Rules, work: Workspace, room: Tree
) -> Tree:
    """`room` has space for twice as many nodes as the sample has rows. Gives the part that the tree fills."""
    n_rows, scaled = weigh_rows(sample, seed, rules, work)
    rows, root = work.router.rows[:n_rows], signed(0)
    begin_leaf(room.nodes[root], root, n_rows, root, hashed(seed, ROOT_PATH))
    count_classes(room, root, rows, table.labels, work.weights, work.search.running)
    work.used[0].nodes = 1
    length = 0
    if rules.drawn_columns:
        for column in range(len(work.column_order)):
            work.column_order[column] = column
    else:
        length = list_rows(table, sample.entries, rows, work)
    if can_split(room, root, rules):
        grow_pending(room, work.pending, push(work.pending, root, root, root, length), table, rules, work)
    tree = part_of(room, root, work.used[0].nodes)
    if scaled:
        _recount(tree, table, work)
    return tree


@inner_kernel
def list_rows(table: SortedTable, entries: np.ndarray, rows: np.ndarray, work: Workspace) -> int:
    """Put the list of `rows` at the bottom of the stack, and give its length."""
    mark_moving(table.row_starts, table.row_slots, rows, work.weights, signed(1), work.moving)
    length = take_moving(entries, work.moving, work.lists)
    clear_moving(rows, work.lists[:length], work.moving)
    return length


@inner_kernel
def grow_pending(
    tree: Tree, pending: np.ndarray, n_pending: int, table: SortedTable, rules: Rules, work: Workspace
) -> None:
    """Grow the subtrees of the nodes that wait, whose lists lie at the top of the stack."""
    while n_pending:
        n_pending -= 1
        number, start, stop = pending[n_pending, 0], pending[n_pending, 1], pending[n_pending, 2]
        node = tree.nodes[number]
        begin_node(tree, number, rules, work.search)
        if rules.drawn_columns:
            rows = work.router.rows[node.start : node.stop]
            scan_drawn_columns(rows, node.path, rules.drawn_columns, table, work)
        else:
            if work.used[0].keeping:
                _keep_list(number, work.lists[start:stop], work)
            scan_list(work.lists[start:stop], work.search, table)
        if work.search.state[0].column >= 0:
            split_node(tree, number, table, work)
            n_pending = push_children(tree, number, start, stop, table, rules, work, pending, n_pending)


@inline_kernel
def push(pending: np.ndarray, n_pending: int, number: int, start: int, stop: int) -> int:
    pending[n_pending, 0], pending[n_pending, 1], pending[n_pending, 2] = number, start, stop
    return n_pending + 1


@inline_kernel
def push_children(
    tree: Tree,
    number: int,
    start: int,
    stop: int,
    table: SortedTable,
    rules: Rules,
    work: Workspace,
    pending: np.ndarray,
    n_pending: int,
) -> int:
    """Hand a split node's list to those of its children that can split. The larger one's stays in place."""
    small, large = children_by_size(tree, number)
    small_splits, large_splits = can_split(tree, small, rules), can_split(tree, large, rules)
    n_stayed = n_moved = 0
    if stop > start and (small_splits or large_splits):
        rows = work.router.rows[tree.nodes[small].start : tree.nodes[small].stop]
        entries, moved = work.lists[start:stop], work.lists[stop:]
        if len(moved) <= len(entries):
            raise OutOfRoomError
        mark_moving(table.row_starts, table.row_slots, rows, work.weights, signed(1), work.moving)
        if small_splits:
            n_moved = take_moving(entries, work.moving, moved)
        if large_splits:
            n_stayed = drop_moving(entries, work.moving)
        if small_splits:
            clear_moving(rows, moved[:n_moved], work.moving)
        else:
            mark_moving(table.row_starts, table.row_slots, rows, work.weights, signed(-1), work.moving)
    if large_splits:
        n_pending = push(pending, n_pending, large, start, start + n_stayed)
    if small_splits:
        n_pending = push(pending, n_pending, small, stop, stop + n_moved)
    return n_pending


@inline_kernel
def can_split(tree: Tree, number: int, rules: Rules) -> bool:
    counts, n_present = tree.counts[number], 0
    for label in range(len(counts)):
        n_present += counts[label] > 0
    return n_present > 1 and tree.nodes[number].depth < rules.max_depth


@inline_kernel
def _keep_list(number: int, entries: np.ndarray, work: Workspace) -> None:
    used = work.used[0]
    if used.kept + len(entries) > len(work.kept):
        raise OutOfRoomError
    work.kept_spans[number, 0] = used.kept
    used.kept += copy_entries(entries, work.kept[used.kept :])
    work.kept_spans[number, 1] = used.kept


@inner_kernel
def _recount(tree: Tree, table: SortedTable, work: Workspace) -> None:
    """Replace counts in whole units by those of the real weights."""
    for number in range(len(tree.nodes)):
        count_classes(tree, number, work.router.rows, table.labels, work.real_weights, tree.counts[number])


@inner_kernel
def finish_tree(tree: Tree, first: int, n_usable: int, rules: Rules, work: Workspace) -> None:
    """Set the probabilities of a tree whose nodes from `first` on are new."""
    if rules.smoothing:
        weigh_evidence(tree, first, work.log_gammas)
        set_smoothed_probabilities(tree, n_usable, work.by_node)
    else:
        set_plain_probabilities(tree, first)
