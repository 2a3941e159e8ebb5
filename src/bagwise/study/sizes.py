"""The feature counts at which a curve is measured."""

from collections.abc import Iterable
from numbers import Real

from bagwise.errors import BagwiseError

_WIDE_STEPS = (10, 25, 50, 100, 200, 400, 800, *(1600 * 4**power for power in range(8)))


def default_sizes(n_features: int) -> list[int]:
    """1 to 5, then round steps that end at all features, as on the talk's axes."""
    if n_features <= 100:
        steps = list(range(10, n_features, 10))
    elif n_features <= 200:
        steps = [10, *range(20, n_features, 20)]
    else:
        # A step just short of all features would double the dearest job and show nothing new.
        steps = [step for step in _WIDE_STEPS if step < 0.8 * n_features]
    return resolve_sizes([1, 2, 3, 4, 5, *steps], n_features)


def resolve_sizes(sizes: Iterable[int] | None, n_features: int) -> list[int]:
    """Ascending sizes that end at all features, the baseline of every comparison. Larger ones drop out."""
    if sizes is None:
        return default_sizes(n_features)
    sizes = list(sizes) if isinstance(sizes, Iterable) else [sizes]
    if not all(isinstance(size, Real) and float(size).is_integer() and size >= 1 for size in sizes):
        raise BagwiseError(f"sizes must be whole numbers from 1 up, not {sizes}.")
    return [*sorted({int(size) for size in sizes if size < n_features}), n_features]
