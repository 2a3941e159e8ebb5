"""LAPACK calls that work in place and let other threads run.

scipy's wrappers hold the interpreter lock, and numpy's copy the matrix twice. Each function here takes a
square Fortran array, and uses its lower triangle only.
"""

import ctypes

import numpy as np
from numba.extending import get_cython_function_address

_MATRIX = np.ctypeslib.ndpointer(np.float64, ndim=2, flags=("F_CONTIGUOUS", "WRITEABLE"))
_INTEGER = ctypes.POINTER(ctypes.c_int)


def factorise(matrix: np.ndarray) -> bool:
    """Into its Cholesky factor. False if it is not positive definite, and the triangle is then spoilt."""
    return _call("dpotrf", [b"L"], matrix) == 0


def invert_factor(factor: np.ndarray) -> None:
    _call("dtrtri", [b"L", b"N"], factor)


def _call(routine: str, flags: list[bytes], matrix: np.ndarray) -> int:
    signature = ctypes.CFUNCTYPE(None, *[ctypes.c_char_p] * len(flags), _INTEGER, _MATRIX, _INTEGER, _INTEGER)
    function = signature(get_cython_function_address("scipy.linalg.cython_lapack", routine))
    order, status = ctypes.c_int(len(matrix)), ctypes.c_int()
    function(*flags, order, matrix, order, status)
    return status.value
