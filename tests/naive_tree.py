"""The definition of a tree, written for clarity with exact fractions. The engine is tested against it."""

import math
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

import numpy as np

MASK = 2**64 - 1


def hashed(state, number):
    mixed = (int(state) + (int(number) + 1) * 0x9E3779B97F4A7C15) & MASK
    mixed = ((mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9) & MASK
    mixed = ((mixed ^ (mixed >> 27)) * 0x94D049BB133111EB) & MASK
    return mixed ^ (mixed >> 31)


@dataclass
class Node:
    counts: list
    column: int = -1
    goes_left: object = None
    log_cost: float = 0.0
    children: tuple = ()


class NaiveTree:
    def __init__(self, X, y, n_classes, nominal, weights, seed, smoothing, max_depth=None, min_leaf=1):
        self.X, self.y, self.n_classes, self.nominal = X, y, n_classes, nominal
        self.weights = [Fraction(float(weight)) for weight in weights]
        self.smoothing, self.max_depth = smoothing, max_depth
        self.least = min_leaf if min_leaf > 1 else 0
        self.root = self.grow([row for row in range(len(y)) if weights[row] > 0], hashed(seed, 0), 0)

    def counts(self, rows):
        return [sum(self.weights[row] for row in rows if self.y[row] == k) for k in range(self.n_classes)]

    def weight(self, rows):
        return sum(self.weights[row] for row in rows)

    def purity(self, rows):
        return sum(count**2 for count in self.counts(rows)) / self.weight(rows)

    def divide(self, rows, column, goes_left):
        left = [row for row in rows if goes_left(self.X[row, column])]
        return left, [row for row in rows if row not in left]

    def grow(self, rows, path, depth):
        node = Node(self.counts(rows))
        if sum(count > 0 for count in node.counts) < 2 or depth == self.max_depth:
            return node
        candidates = []
        for column in range(self.X.shape[1]):
            splits = self.level_splits if self.nominal[column] else self.threshold_splits
            for order, goes_left, penalty, log_cost in splits(rows, column):
                left, right = self.divide(rows, column, goes_left)
                if left and right and min(self.weight(left), self.weight(right)) >= self.least:
                    score = float(self.purity(left) + self.purity(right)) - penalty
                    key = -score, hashed(hashed(path, 3), column), order
                    candidates.append((key, column, goes_left, log_cost, left, right))
        if candidates:
            _, node.column, node.goes_left, node.log_cost, *sides = min(candidates, key=lambda each: each[0])
            node.children = tuple(self.grow(side, hashed(path, i), depth + 1) for i, side in enumerate(sides))
        return node

    def threshold_splits(self, rows, column):
        values = self.X[rows, column]
        has_missing = np.isnan(values).any()
        if has_missing:
            yield (-1,), lambda value: not math.isnan(value), 0.0, 0.0
        for low, high in pairwise(np.unique(values[~np.isnan(values)]).tolist()):
            halfway = low / 2 + high / 2
            threshold = halfway if low <= halfway < high else low
            below = self.weight([row for row in rows if self.X[row, column] <= threshold])
            for missing_left in (False, True) if has_missing else (2 * below > self.weight(rows),):

                def goes_left(value, threshold=threshold, missing_left=missing_left):
                    return missing_left if math.isnan(value) else value <= threshold

                yield (
                    (self.weight(self.divide(rows, column, goes_left)[0]), missing_left),
                    goes_left,
                    0.0,
                    0.0,
                )

    def level_splits(self, rows, column):
        def level_of(value):
            return -1 if math.isnan(value) else int(value)

        members = {}
        for row in rows:
            members.setdefault(level_of(self.X[row, column]), []).append(row)
        if len(members) < 2:
            return
        total, counts = self.weight(rows), self.counts(rows)
        row_weight = float(total / len(rows)) if self.smoothing else 0.0
        impurity = 1 - float(sum(count**2 for count in counts)) / float(total) ** 2
        penalty = 2 * math.log(2) * row_weight * impurity * (len(members) - 2)
        log_cost = row_weight * math.log(2 ** (len(members) - 1) - 1)
        for label in (k for k in range(self.n_classes) if counts[k]):
            rate = {level: self.counts(own)[label] / self.weight(own) for level, own in members.items()}
            ordered = sorted(members, key=lambda level, rate=rate: (rate[level], level))
            for cut in range(1, len(ordered)):
                left = ordered[:cut] if min(members) in ordered[:cut] else ordered[cut:]
                unseen_left = -1 in members or 2 * sum(self.weight(members[level]) for level in left) > total

                def goes_left(value, left=left, unseen_left=unseen_left):
                    return level_of(value) in left if level_of(value) in members else unseen_left

                yield (label, cut), goes_left, penalty, log_cost

    def evidence(self, node):
        prior = 1 / self.n_classes
        rising = sum(math.lgamma(count + prior) - math.lgamma(prior) for count in node.counts)
        return math.exp(rising - math.lgamma(sum(node.counts) + 1))

    def subtree_evidence(self, node, n_usable):
        stopped = self.evidence(node) / 2
        if not node.children:
            return stopped
        both = math.prod(self.subtree_evidence(child, n_usable) for child in node.children)
        return stopped + both / (2 * n_usable) / math.exp(node.log_cost)

    def predict_row(self, row, node, n_usable):
        counts = np.array(node.counts, float)
        below = None
        if node.children:
            below = self.predict_row(row, node.children[not node.goes_left(row[node.column])], n_usable)
        if not self.smoothing:
            return counts / counts.sum() if below is None else below
        own = (counts + 1 / self.n_classes) / (counts.sum() + 1)
        stop = self.evidence(node) / 2 / self.subtree_evidence(node, n_usable)
        return own if below is None else stop * own + (1 - stop) * below

    def predict(self, X, training_rows):
        n_usable = sum(len(np.unique(column)) > 1 for column in self.X[training_rows].T)
        return np.array([self.predict_row(row, self.root, n_usable) for row in X])
