"""Ask the processor for memory before a kernel reads it. Importing this loads numba."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, overload


def prefetch(array: np.ndarray, place: int) -> None:
    """Start to load an item into the caches. It is a hint, so the place need not exist."""


@overload(prefetch)
def _compiled(array: Any, place: Any) -> Callable[..., None]:
    def at_place(array: Any, place: Any) -> None:
        address = array.ctypes.data + place * array.strides[0]
        _at_address(address)  # type: ignore[call-arg]  # numba gives the first argument

    return at_place


@intrinsic
def _at_address(_: Any, address: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        to_read, in_every_cache, as_data = flag(0), flag(3), flag(1)
        target = builder.inttoptr(arguments[0], pointer)
        builder.call(function, [target, to_read, in_every_cache, as_data])

    return types.void(types.intp), generate
