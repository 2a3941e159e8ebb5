import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from random_tables import examples
from sklearn.metrics import brier_score_loss

from bagwise import decompose
from bagwise.errors import BagwiseError


def test_a_hand_worked_case():
    # Row 1 is class 1 and gets 0.9 and 0.5: bias 0.09, variance 0.04. Row 2 is class 0 and gets
    # 0.2 twice: 0.04, 0.
    predictions = [[[0.1, 0.9], [0.8, 0.2]], [[0.5, 0.5], [0.8, 0.2]]]
    assert decompose(predictions, [1, 0]) == pytest.approx((0.085, 0.065, 0.02))


@examples(50)
@given(st.integers(1, 6), st.integers(1, 20), st.integers(2, 5), st.integers(0, 1000))
def test_bias_and_variance_add_up_to_the_mean_squared_error(repeats, rows, classes, seed):
    random = np.random.default_rng(seed)
    predictions, y = random.dirichlet(np.ones(classes), (repeats, rows)), random.integers(classes, size=rows)
    result = decompose(predictions, y)
    assert result.bias + result.variance == pytest.approx(((predictions - np.eye(classes)[y]) ** 2).mean())
    assert result.error == result.bias + result.variance
    assert result.variance == pytest.approx(predictions.var(axis=0).mean())


def test_two_classes_give_the_brier_score():
    y, p = [0, 1, 1, 0], np.array([0.1, 0.7, 0.4, 0.3])
    assert decompose([np.column_stack([1 - p, p])], y).error == pytest.approx(brier_score_loss(y, p))


@pytest.mark.parametrize("y", [["a", "b"], [-1, 1], [1, 2], [0], [0.5, 1]])
def test_labels_that_are_not_class_positions_are_refused(y):
    with pytest.raises(BagwiseError, match="y must hold"):
        decompose(np.full((2, 2, 2), 0.5), y)
