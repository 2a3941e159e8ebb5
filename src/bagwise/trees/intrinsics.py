"""What kernels need of the compiler and the processor that Python has no words for."""

from collections.abc import Callable
from typing import Any, cast

import numba
import numpy as np
from llvmlite import ir
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic


def _keep_apart(typing_context: Any) -> Any:
    """Stop the calling kernel from being inlined.

    A hot loop inside a large function runs out of registers.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.function.attributes.add("noinline")
        return context.get_dummy_value()

    return numba.types.none(), generate


def _prefetch(typing_context: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` from memory, and go on without waiting. Any index is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        item = builder.gep(context.make_array(array)(context, builder, arguments[0]).data, [arguments[1]])
        address, number = builder.bitcast(item, ir.IntType(8).as_pointer()), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [address.type, number, number, number])
        call = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        for_reading, keep_close, is_data = number(0), number(3), number(1)
        builder.call(call, [address, for_reading, keep_close, is_data])
        return context.get_dummy_value()

    return numba.types.none(array, numba.types.intp), generate


prefetch = cast(Callable[[np.ndarray, Any], None], intrinsic(_prefetch))
keep_apart = cast(Callable[[], None], intrinsic(_keep_apart))
lowest_bit = cast(Callable[[np.uint64], np.uint64], trailing_zeros)

# Kernels cast with this, since numba's `int` leaves a number unsigned. Cast a constant argument too, or numba
# compiles the callee once more for that very value.
signed = cast(Callable[[Any], int], np.int64)
