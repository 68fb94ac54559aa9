"""The parser's network, on whole rows at once: the compiler leaves loops so short scalar."""

from collections.abc import Callable, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, overload

HIDDEN, MOVES = 128, 32
CACHE_LINE = 64  # bytes
SUMS = 4  # partial sums of the scores, so that a multiplication need not wait for the last one

Array = np.ndarray


class Network(NamedTuple):
    """Trained weights, as `arranged` lays them out."""

    firsts: Array  # (features,) int32: the row for each feature's value 0
    rows: Array  # (rows, HIDDEN) int8
    bias: Array  # (HIDDEN,) int16
    output: Array  # (HIDDEN / 2, MOVES, 2) int16
    output_bias: Array  # (MOVES,) int32


def arranged(firsts: Array, rows: Array, bias: Array, output: Array, output_bias: Array) -> Network:
    """Lay out trained weights for `best_move`.

    `output` goes from (MOVES, HIDDEN) to (HIDDEN / 2, MOVES, 2), because processors have one
    instruction that multiplies pairs of 16-bit numbers and adds up each pair.
    """
    in_pairs = output.reshape(MOVES, HIDDEN // 2, 2).transpose(1, 0, 2)
    return Network(*map(_aligned, (firsts, rows, bias, in_pairs, output_bias)))


def _aligned(array: Array) -> Array:
    """Return a copy that starts on a cache line, so that a row takes as few lines as it can."""
    room = np.empty(array.nbytes + CACHE_LINE, np.uint8)
    start = -room.ctypes.data % CACHE_LINE
    copy = room[start : start + array.nbytes].view(array.dtype).reshape(array.shape)
    copy[:] = array
    return copy


def best_move(values: Array, network: Network, first: int, end: int) -> int:
    """Return the move in `range(first, end)` that scores highest, given each feature's value.

    A tie goes to the earlier move.
    """
    firsts, rows, bias, output, output_bias = network
    hidden = np.maximum(bias + rows[firsts + values].sum(axis=0, dtype=np.int16), 0)
    scores = (output.astype(np.int32) * hidden.reshape(-1, 1, 2)).sum(axis=(0, 2)) + output_bias
    return first + int(scores[first:end].argmax())


@overload(best_move, strict=False, jit_options={"forceinline": True})
def _compile(values: Any, network: Any, first: Any, end: Any) -> Callable[..., int]:
    return lambda values, network, first, end: _in_vectors(  # type: ignore[call-arg]
        values, network, first, end
    )


@intrinsic
def _in_vectors(_: Any, values: Any, network: Any, first: Any, end: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        numbers = context.make_array(values)(context, builder, arguments[0])
        firsts, rows, bias, output, output_bias = (
            context.make_array(kind)(context, builder, value).data
            for kind, value in zip(
                network, cgutils.unpack_tuple(builder, arguments[1]), strict=True
            )
        )
        hidden = _hidden_layer(builder, numbers, firsts, rows, bias)
        scores = _output_layer(builder, hidden, output, output_bias)
        return _highest(builder, scores, *arguments[2:])

    return types.int32(values, network, types.int32, types.int32), generate


def _hidden_layer(builder: Any, values: Any, firsts: Any, rows: Any, bias: Any) -> Any:
    """Generate the sum of the features' rows and the bias, with zero for what is negative."""
    narrow, wide = _vector(8, HIDDEN), _vector(16, HIDDEN)
    sums = cgutils.alloca_once_value(builder, _row(builder, bias, wide, cgutils.intp_t(0)))
    with cgutils.for_range(builder, values.nitems) as loop:
        first = builder.load(builder.gep(firsts, [loop.index]))
        value = builder.load(builder.gep(values.data, [loop.index]))
        row = _row(builder, rows, narrow, builder.add(first, value))
        builder.store(builder.add(builder.load(sums), builder.sext(row, wide)), sums)
    summed, zeros = builder.load(sums), wide([0] * HIDDEN)
    return builder.select(builder.icmp_signed(">", summed, zeros), summed, zeros)


def _output_layer(builder: Any, hidden: Any, output: Any, bias: Any) -> Any:
    """Generate every move's score, from two hidden units at a time."""
    narrow, wide, kind = _vector(16, 2 * MOVES), _vector(32, 2 * MOVES), _vector(32, MOVES)
    units = cgutils.alloca_once_value(builder, hidden)
    sums = [cgutils.alloca_once_value(builder, kind([0] * MOVES)) for _ in range(SUMS)]
    with cgutils.for_range(builder, cgutils.intp_t(HIDDEN // 2 // SUMS)) as loop:
        first = builder.mul(loop.index, cgutils.intp_t(SUMS))
        for offset, total in enumerate(sums):
            number = builder.add(first, cgutils.intp_t(offset))
            pair = _row(builder, units, _vector(32, 1), number)
            pairs = builder.bitcast(_picked(builder, pair, [0] * MOVES), narrow)
            weights = _row(builder, output, narrow, number)
            products = builder.mul(builder.sext(pairs, wide), builder.sext(weights, wide))
            even, odd = (_picked(builder, products, range(side, 2 * MOVES, 2)) for side in (0, 1))
            builder.store(builder.add(builder.load(total), builder.add(even, odd)), total)
    return reduce(
        builder.add, map(builder.load, sums), _row(builder, bias, kind, cgutils.intp_t(0))
    )


def _highest(builder: Any, scores: Any, first: Any, end: Any) -> Any:
    """Generate the place of the first highest score in a range, without a branch to mispredict."""
    kind = scores.type
    moves, lowest = kind(list(range(MOVES))), kind([-(2**31)] * MOVES)

    def repeated(number: Any) -> Any:
        return _picked(builder, builder.bitcast(number, _vector(32, 1)), [0] * MOVES)

    def reduced(operation: str, vector: Any) -> Any:
        name = f"llvm.vector.reduce.{operation}.v{MOVES}i32"
        signature = ir.FunctionType(kind.element, [kind])
        function = cgutils.get_or_insert_function(builder.module, signature, name)
        return builder.call(function, [vector])

    scores = builder.select(builder.icmp_signed(">=", moves, repeated(first)), scores, lowest)
    scores = builder.select(builder.icmp_signed("<", moves, repeated(end)), scores, lowest)
    is_highest = builder.icmp_signed("==", scores, repeated(reduced("smax", scores)))
    return reduced("smin", builder.select(is_highest, moves, kind([MOVES] * MOVES)))


def _vector(bits: int, length: int) -> Any:
    return ir.VectorType(ir.IntType(bits), length)


def _row(builder: Any, start: Any, kind: Any, number: Any) -> Any:
    """Generate a load from memory that holds vectors of one kind, end to end."""
    return builder.load(builder.gep(builder.bitcast(start, kind.as_pointer()), [number]), align=1)


def _picked(builder: Any, vector: Any, places: Sequence[int]) -> Any:
    return builder.shuffle_vector(vector, vector, _vector(32, len(places))(list(places)))
