"""Squared error, the one score that orderings and the study share."""

import numpy as np


def row_errors(probabilities: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each row's squared distance from its one-hot label, averaged over classes.

    probabilities: (..., rows, classes). The result is (..., rows).
    """
    residuals = np.array(probabilities, np.float64)
    residuals[..., np.arange(len(labels)), labels] -= 1
    return np.einsum("...k,...k->...", residuals, residuals) / residuals.shape[-1]


def squared_error(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """The mean of `row_errors`. For two classes it is the Brier score."""
    return float(row_errors(probabilities, labels).mean())


def class_shares_error(shares: np.ndarray, labels: np.ndarray) -> float:
    """The error of predicting `shares` for every row: the model with no features."""
    return squared_error(np.broadcast_to(shares, (len(labels), len(shares))), labels)
