"""Solutions of `(alpha I + K) c = y`, and their leave-one-out outputs in closed form.

With `H` the inverse of `alpha I + K`, the model trained without the rows `g` misses their targets by
`inverse(H[g, g]) c[g]`. For a single row that is `c[i] / H[i, i]`.
"""

from collections.abc import Sequence

import numpy as np
from scipy.linalg import lapack

from bagwise.errors import BagwiseError
from bagwise.rlsc.lapack import factorise, invert_factor


def solve(matrix: np.ndarray, targets: np.ndarray, alpha: float) -> np.ndarray:
    """The coefficients. Overwrites `matrix`."""
    return lapack.dpotrs(_cholesky(matrix, alpha), targets, lower=True)[0]


def solve_and_leave_out(
    matrix: np.ndarray, targets: np.ndarray, alpha: float, groups: np.ndarray | None, trusted: bool = True
) -> tuple[np.ndarray, np.ndarray]:
    """The coefficients, and each row's outputs from the model without its group. Overwrites `matrix`."""
    factor = _cholesky(matrix, alpha, trusted)
    for column in range(len(factor)):
        factor[:column, column] = 0
    coefficients = lapack.dpotrs(factor, targets, lower=True)[0]
    invert_factor(factor)
    root = factor.T
    if groups is None:
        return coefficients, targets - coefficients / np.einsum("ij,ij->i", root, root)[:, None]
    return coefficients, targets - _group_misses(root, coefficients, _rows_by_group_size(groups))


def leave_out_path(
    matrix: np.ndarray, targets: np.ndarray, alphas: Sequence[float], groups: np.ndarray | None
) -> np.ndarray:
    """(alphas, rows, outputs) left-out outputs for every alpha, from one eigendecomposition."""
    # Unlike scipy's, this lets other threads run.
    values, vectors = np.linalg.eigh(matrix)
    inverses = 1 / (np.maximum(values, 0)[:, None] + np.asarray(alphas))
    spectra = inverses[:, :, None] * (vectors.T @ targets)[:, None, :]
    coefficients = np.tensordot(vectors, spectra, 1).transpose(1, 0, 2)
    if groups is None:
        return targets - coefficients / (np.square(vectors) @ inverses).T[:, :, None]
    batches = _rows_by_group_size(groups)
    roots = (vectors * np.sqrt(inverse) for inverse in inverses.T)
    return targets - np.array(
        [_group_misses(*pair, batches) for pair in zip(roots, coefficients, strict=True)]
    )


def _cholesky(matrix: np.ndarray, alpha: float, trusted: bool = True) -> np.ndarray:
    """The factor is the lower triangle of the result, which shares the memory of a float64 C `matrix`.

    A `trusted` matrix is positive semidefinite but for rounding, so alpha is raised until it covers that.
    """
    diagonal = matrix.diagonal().copy()
    while True:
        np.fill_diagonal(matrix, diagonal + alpha)
        # The transpose of a symmetric C array is the same matrix in Fortran order, so LAPACK needs no copy.
        if factorise(factor := np.asfortranarray(matrix.T, np.float64)):
            return factor
        if not (trusted and alpha < 10 * diagonal.sum()):
            raise BagwiseError(
                f"With alpha={alpha:g} the kernel matrix is not positive definite. Raise alpha, and check "
                "that a precomputed kernel holds similarities, not distances."
            )
        for row in range(len(matrix)):
            matrix[row, row:] = matrix[row:, row]
        alpha = max(10 * alpha, 1e-12 * diagonal.max())


def _rows_by_group_size(groups: np.ndarray) -> list[np.ndarray]:
    """For each size of group, a (groups, size) array of rows, so that equal groups are solved together."""
    _, group, counts = np.unique(groups, return_inverse=True, return_counts=True)
    rows = np.argsort(group, kind="stable")
    return [rows[counts[group[rows]] == size].reshape(-1, size) for size in np.unique(counts)]


def _group_misses(root: np.ndarray, coefficients: np.ndarray, batches: list[np.ndarray]) -> np.ndarray:
    """`root @ root.T` is the inverse `H`."""
    misses = np.empty_like(coefficients)
    for rows in batches:
        part = root[rows]
        misses[rows] = np.linalg.solve(part @ part.transpose(0, 2, 1), coefficients[rows])
    return misses
