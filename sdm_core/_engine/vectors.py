"""Vector instructions for the scan: 32 locations side by side, one in each lane.

LLVM turns these into whatever the processor has (AVX-512, AVX2 or NEON). Indices count elements from the start of a
contiguous array, and are not checked. Numba and LLVM publish no types for the objects that these
functions pass around, hence the ``Any``.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.extending import intrinsic, models, register_model
from numpy.typing import DTypeLike, NDArray

LANES = 32
_VECTOR = ir.VectorType(ir.IntType(64), LANES)


class _Lanes(types.Type):
    pass


_lanes = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that start on a cache line, so that a vector does not straddle two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    spare = np.zeros(size + 64, np.uint8)
    return spare[-spare.ctypes.data % 64 :][:size].view(dtype).reshape(shape)


def _pointer(context: Any, builder: Any, array_type: Any, values: Any, vector: Any) -> Any:
    array, index = values[:2]
    start = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(start, [index]), vector.as_pointer())


def _in_every_lane(builder: Any, value: Any) -> Any:
    first = builder.insert_element(_VECTOR(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), LANES)(None))


@intrinsic
def zeros(_: Any) -> Any:
    """Zero in every lane."""
    return _lanes(), lambda *_: _VECTOR(None)


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """``array[index : index + 32]``, from unsigned integers of any width."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        vector = ir.VectorType(ir.IntType(array.dtype.bitwidth), LANES)
        return builder.zext(builder.load(_pointer(context, builder, array, values, vector), align=1), _VECTOR)

    return _lanes(array, types.intp), emit


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """``array[index : index + 32] = lanes``"""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = ir.VectorType(ir.IntType(array.dtype.bitwidth), LANES)
        builder.store(builder.trunc(values[2], vector), _pointer(context, builder, array, values, vector), align=1)

    return types.void(array, types.intp, _lanes), emit


@intrinsic
def add_differences(_: Any, total: Any, limbs: Any, cue: Any) -> Any:
    """``total + popcount(limbs ^ cue)``"""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(_VECTOR, [_VECTOR])
        popcount = cgutils.get_or_insert_function(builder.module, kind, f"llvm.ctpop.v{LANES}i64")
        differing = builder.xor(values[1], _in_every_lane(builder, values[2]))
        return builder.add(values[0], builder.call(popcount, [differing]))

    return _lanes(_lanes, _lanes, types.uint64), emit


@intrinsic
def at_most(_: Any, lanes: Any, limit: Any) -> Any:
    """A 32-bit mask of the lanes that are at most ``limit``."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.bitcast(builder.icmp_signed("<=", values[0], _in_every_lane(builder, values[1])), ir.IntType(32))

    return types.uint32(_lanes, types.int64), emit


@intrinsic
def lowest_set_bit(_: Any, mask: Any) -> Any:
    """The position of the lowest 1 in a mask, or 64 if it has none."""
    return types.int64(types.uint64), lambda _, builder, __, values: builder.cttz(values[0], ir.IntType(1)(0))


@intrinsic
def set_bits(_: Any, mask: Any) -> Any:
    """How many 1s a mask has."""
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start loading ``array[index]`` into the cache. Any index is harmless."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        pointer, number = _pointer(context, builder, array, values, ir.IntType(8)), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [pointer, *map(number, (0, 2, 1))]
        )

    return types.void(array, types.intp), emit
