"""Vector instructions for the scan. A vector is one *block* of a plane: a bit for each of 512 locations.

In compiled code, vectors take ``&``, ``|``, ``^``, ``<<`` and ``>>``, which act on each of their eight 64-bit tiles.
LLVM turns these into whatever the processor has (AVX-512, AVX2 or NEON). Arrays must be contiguous, and indices are not
checked. Numba and LLVM publish no types for the objects that these functions pass around, hence the ``Any``.
"""

import math
import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba.core import cgutils, imputils, types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

TILE = 64  # locations that share one integer of a plane or a hit mask
TILES = 8  # in a block, which fills one cache line
BLOCK = TILES * TILE
GROUP_LEVELS, SMALL_LEVELS = 5, 3
GROUP, SMALL_GROUP = 2**GROUP_LEVELS, 2**SMALL_LEVELS  # planes that are added at once
PLACES = np.array([sorted(range(8), key=lambda bit: ~byte >> bit & 1) for byte in range(256)])  # of its 1s, first
_VECTOR = ir.VectorType(ir.IntType(TILE), TILES)


class _Vector(types.Type):
    pass


_vector = _Vector("vector")
register_model(_Vector)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _define(operation: Any, instruction: Any) -> None:
    type_callable(operation)(lambda _: lambda left, right: _vector if left == right == _vector else None)
    lower_builtin(operation, _Vector, _Vector)(lambda _, builder, __, values: instruction(builder, *values))


_define(operator.and_, ir.IRBuilder.and_)
_define(operator.or_, ir.IRBuilder.or_)
_define(operator.xor, ir.IRBuilder.xor)
_define(operator.lshift, ir.IRBuilder.shl)
_define(operator.rshift, ir.IRBuilder.lshr)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Zeros that start on a cache line, so that a vector does not straddle two."""
    spare = np.zeros(math.prod(shape) * np.dtype(dtype).itemsize + 64, np.uint8)
    return np.ndarray(shape, dtype, spare, -spare.ctypes.data % 64)


def _pointer(context: Any, builder: Any, array_type: Any, array: Any, plane: Any, block: Any) -> Any:
    """To a block of a (planes, tiles) array."""
    fields = context.make_array(array_type)(context, builder, array)
    start = builder.gep(fields.data, [builder.mul(block, block.type(TILES))])
    place = builder.gep(start, [builder.mul(plane, builder.extract_value(fields.shape, 1))])
    return builder.bitcast(place, _VECTOR.as_pointer())


def _repeated(builder: Any, value: Any, vector: Any) -> Any:
    first = builder.insert_element(vector(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), vector.count)(None))


def _full_adder(builder: Any, a: Any, b: Any, c: Any) -> tuple[Any, Any]:
    """The sum and the carry. The carry is c where a and b differ, and else a: AVX-512 and NEON choose in one step."""
    differ = builder.xor(a, b)
    return builder.xor(differ, c), builder.xor(a, builder.and_(differ, builder.xor(a, c)))


@intrinsic
def keep_short(_: Any) -> Any:
    """Tell LLVM not to unroll, vectorise or copy the calling function. Where that gains nothing, it only takes time."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.function.attributes.add("optsize")
        builder.function.attributes.add("noinline")

    return types.void(), emit


@intrinsic
def holds_floats(_: Any, array: Any) -> Any:
    """Whether an array's type is a float. It is a constant, so LLVM drops the branch that is never taken."""
    return types.boolean(array), lambda *_: ir.IntType(1)(isinstance(array.dtype, types.Float))


@intrinsic
def on_cache_line(_: Any, planes: Any) -> Any:
    """The same array, moved up to the next cache line. Its last plane makes room for that, and must not be used."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        moved, number = context.make_array(planes)(context, builder, values[0]), ir.IntType(64)
        address = builder.add(builder.ptrtoint(moved.data, number), number(63))
        moved.data = builder.inttoptr(builder.and_(address, number(-64)), moved.data.type)
        return imputils.impl_ret_borrowed(context, builder, planes, moved._getvalue())

    return planes(planes), emit


@intrinsic
def repeat(_: Any, tile: Any) -> Any:
    """The same integer in every tile. So 0 gives a 0 for every location, and -1 a 1."""
    return _vector(types.int64), lambda _, builder, __, values: _repeated(builder, values[0], _VECTOR)


@intrinsic
def load(_: Any, planes: Any, plane: Any, block: Any) -> Any:
    """``planes[plane, 8 * block : 8 * block + 8]``"""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_pointer(context, builder, planes, *values), align=8)

    return _vector(planes, types.intp, types.intp), emit


@intrinsic
def store(_: Any, planes: Any, plane: Any, block: Any, vector: Any) -> Any:
    """``planes[plane, 8 * block : 8 * block + 8] = vector``"""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[3], _pointer(context, builder, planes, *values[:3]), align=8)

    return types.void(planes, types.intp, types.intp, _vector), emit


def _adder(size: int) -> Any:
    """An instruction that adds ``2 ** size`` planes. It is Harley and Seal's tree: one full adder for each plane."""

    @intrinsic
    def add(_: Any, totals: Any, level: Any, place: Any, planes: Any, block: Any, picks: Any, start: Any) -> Any:
        """Add a block of the planes ``picks[start:]`` to a binary number, and return the carry.

        The number's digits are block ``place`` of ``totals[level : level + size]``.
        """

        def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            totals_value, level, place, planes_value, block, picks_value, start = values
            first_pick = builder.gep(context.make_array(picks)(context, builder, picks_value).data, [start])
            levels = [builder.add(level, level.type(digit)) for digit in range(size)]
            pointers = [_pointer(context, builder, totals, totals_value, each, place) for each in levels]
            digits = [builder.load(pointer, align=8) for pointer in pointers]

            def carry_into(digit: int, first: int) -> Any:
                """Add ``2 ** digit`` planes, from the ``first`` on, to the digits below."""
                if digit == 0:
                    plane = builder.zext(builder.load(builder.gep(first_pick, [start.type(first)])), block.type)
                    return builder.load(_pointer(context, builder, planes, planes_value, plane, block), align=8)
                halves = carry_into(digit - 1, first), carry_into(digit - 1, first + 2 ** (digit - 1))
                digits[digit - 1], carry = _full_adder(builder, *halves, digits[digit - 1])
                return carry

            carry = carry_into(size, 0)
            for digit, pointer in zip(digits, pointers, strict=True):
                builder.store(digit, pointer, align=8)
            return carry

        return _vector(totals, types.intp, types.intp, planes, types.intp, picks, types.intp), emit

    return add


add_group, add_small_group = _adder(GROUP_LEVELS), _adder(SMALL_LEVELS)


def _eight_at(context: Any, builder: Any, array_type: Any, array: Any, place: Any) -> Any:
    """A pointer to eight integers in a row."""
    assert array_type.layout == "C"
    start = builder.gep(context.make_array(array_type)(context, builder, array).data, [place])
    return builder.bitcast(start, ir.VectorType(ir.IntType(array_type.dtype.bitwidth), 8).as_pointer())


@intrinsic
def pack_eight(_: Any, integers: Any, place: Any) -> Any:
    """The byte whose bits, lowest first, say which of ``integers.flat[place : place + 8]`` are not 0."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        eight = builder.load(_eight_at(context, builder, integers, *values), align=1)
        return builder.bitcast(builder.icmp_unsigned("!=", eight, eight.type(None)), ir.IntType(8))

    return types.uint8(integers, types.intp), emit


@intrinsic
def copy_eight(_: Any, target: Any, place: Any, table: Any, row: Any, added: Any) -> Any:
    """``target.flat[place : place + 8] = table[row] + added``, where both arrays hold the same type of integer."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target_value, place, table_value, row, added = values
        eight = builder.load(_eight_at(context, builder, table, table_value, builder.mul(row, row.type(8))), align=1)
        sums = builder.add(eight, _repeated(builder, added, eight.type))
        builder.store(sums, _eight_at(context, builder, target, target_value, place), align=1)

    return types.void(target, types.intp, table, types.intp, target.dtype), emit


@intrinsic
def lowest_set_bit(_: Any, mask: Any) -> Any:
    """The position of the lowest 1 in a mask, or 64 if it has none."""
    return types.int64(types.uint64), lambda _, builder, __, values: builder.cttz(values[0], ir.IntType(1)(0))


@intrinsic
def set_bits(_: Any, mask: Any) -> Any:
    """How many 1s a mask has."""
    return types.int64(types.uint64), lambda _, builder, __, values: builder.ctpop(values[0])


@intrinsic
def prefetch_row(_: Any, array: Any, row: Any) -> Any:
    """Start loading the first kilobyte of ``array[row]`` into the cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        fields, number = context.make_array(array)(context, builder, values[0]), ir.IntType(32)
        start, length = builder.bitcast(fields.data, cgutils.voidptr_t), builder.extract_value(fields.strides, 0)
        start = builder.gep(start, [builder.mul(values[1], length)])
        length = builder.select(builder.icmp_signed("<", length, length.type(1024)), length, length.type(1024))
        kind = ir.FunctionType(ir.VoidType(), [start.type, number, number, number])
        prefetch = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        with cgutils.for_range_slice(builder, length.type(0), length, length.type(64)) as (offset, _):
            builder.call(prefetch, [builder.gep(start, [offset]), *map(number, (0, 2, 1))])

    return types.void(array, types.intp), emit
