"""SIMD (vector) instructions for the kernels, as LLVM IR.

A vector is 64 bytes: 512 bits, or 64 one-byte states, or 32 of two bytes. Its elements are called lanes. LLVM turns
each operation into one AVX-512 instruction, two of AVX2 or four of NEON, so nothing depends on a loop being
auto-vectorised.
"""

import platform
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model

from engines.tsetlin.kernels.bank import VECTOR_BYTES

HAS_MOVEMASK = platform.machine() in ("x86_64", "AMD64")  # its instructions go between lanes and single bits


class Vector(types.Type):
    """Numba's type for 64 bytes in registers, as unsigned lanes of `bits` bits."""

    def __init__(self, bits: int) -> None:
        self.llvm = ir.VectorType(ir.IntType(bits), 8 * VECTOR_BYTES // bits)
        super().__init__(f"Vector({bits})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        super().__init__(manager, vector, vector.llvm)


def _pointer(context: Any, builder: Any, kind: Any, array: Any, index: Any, unit: Any) -> Any:
    """To the `index`-th `unit` of a contiguous array, whatever its shape."""
    data = context.make_array(kind)(context, builder, array).data
    return builder.gep(builder.bitcast(data, unit.as_pointer()), [index])


def _call(builder: Any, operation: str, *vectors: Any) -> Any:
    """One of LLVM's own operations, on vectors of one type."""
    vector = vectors[0].type
    name = f"llvm.{operation}.v{vector.count}i{vector.element.width}"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(vector, [vector] * len(vectors)), name)
    return builder.call(function, vectors)


def _pick(builder: Any, vector: Any, lanes: list[int]) -> Any:
    """`vector[lanes]`."""
    return builder.shuffle_vector(vector, vector, ir.VectorType(ir.IntType(32), len(lanes))(lanes))


def _filled(builder: Any, vector: Any, number: Any) -> Any:
    first = builder.insert_element(vector(None), builder.trunc(number, vector.element), ir.IntType(32)(0))
    return _pick(builder, first, [0] * vector.count)


@intrinsic
def load(typing: Any, array: Any, index: Any) -> Any:
    """The `index`-th vector of a contiguous array: of 64-bit words, `array[8 * index : 8 * index + 8]`."""
    vector = Vector(array.dtype.bitwidth)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_pointer(context, builder, array, arguments[0], arguments[1], vector.llvm), align=1)

    return vector(array, types.int64), generate


@intrinsic
def store(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """Overwrite what `load(array, index)` reads."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _pointer(context, builder, array, arguments[0], arguments[1], vector.llvm), align=1)

    return types.none(array, types.int64, vector), generate


@intrinsic
def load_from(typing: Any, array: Any, start: Any) -> Any:
    """The vector that begins at any byte of a contiguous array of bytes: `array[start : start + 64]`."""
    vector = Vector(8)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = _pointer(context, builder, array, arguments[0], arguments[1], ir.IntType(8))
        return builder.load(builder.bitcast(first, vector.llvm.as_pointer()), align=1)

    return vector(array, types.int64), generate


@intrinsic
def store_word(typing: Any, array: Any, start: Any, word: Any) -> Any:
    """Overwrite `array[start : start + 8]` of a contiguous array of bytes with a word, its lowest byte first."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        first = _pointer(context, builder, array, arguments[0], arguments[1], ir.IntType(8))
        builder.store(arguments[2], builder.bitcast(first, ir.IntType(64).as_pointer()), align=1)

    return types.none(array, types.int64, types.uint64), generate


@intrinsic
def lane_bits(typing: Any, array: Any) -> Any:
    """`8 * array.itemsize`, but as a constant, so that loops over it are unrolled."""
    return types.int64(array), lambda context, builder, signature, arguments: ir.IntType(64)(array.dtype.bitwidth)


@intrinsic
def filled(typing: Any, array: Any, number: Any) -> Any:
    """A vector like those of `array`, with `number` in every lane."""
    vector = Vector(array.dtype.bitwidth)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _filled(builder, vector.llvm, arguments[1])

    return vector(array, types.int64), generate


def _lane_by_lane(operation: Callable[[Any, Any, Any], Any]) -> Any:
    """A function of two vectors for the kernels, from `operation(builder, left, right)`, in the left's lanes."""

    @intrinsic
    def function(typing: Any, left: Any, right: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            return operation(builder, arguments[0], builder.bitcast(arguments[1], left.llvm))

        return left(left, right), generate

    return function


minimum = _lane_by_lane(lambda builder, a, b: _call(builder, "umin", a, b))
maximum = _lane_by_lane(lambda builder, a, b: _call(builder, "umax", a, b))
plus = _lane_by_lane(lambda builder, a, b: _call(builder, "uadd.sat", a, b))  # stops at the largest number
minus = _lane_by_lane(lambda builder, a, b: _call(builder, "usub.sat", a, b))  # stops at 0
add = _lane_by_lane(lambda builder, a, b: builder.add(a, b))  # wraps round
differ = _lane_by_lane(lambda builder, a, b: builder.xor(a, b))  # a ^ b
both = _lane_by_lane(lambda builder, a, b: builder.and_(a, b))  # a & b
either = _lane_by_lane(lambda builder, a, b: builder.or_(a, b))  # a | b
without = _lane_by_lane(lambda builder, a, b: builder.and_(a, builder.not_(b)))  # a & ~b
rotate_left = _lane_by_lane(lambda builder, a, b: _call(builder, "fshl", a, a, b))  # by one, 100…01 becomes 00…011


def _interleaved(builder: Any, a: Any, b: Any, half: int) -> Any:
    count = a.type.count
    lanes = [half * count // 2 + i // 2 + i % 2 * count for i in range(count)]
    return builder.shuffle_vector(a, b, ir.VectorType(ir.IntType(32), count)(lanes))


zip_first = _lane_by_lane(lambda builder, a, b: _interleaved(builder, a, b, 0))  # a₀ b₀ a₁ b₁ …, of the first halves
zip_second = _lane_by_lane(lambda builder, a, b: _interleaved(builder, a, b, 1))  # the same, of the second halves


@intrinsic
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start fetching `array[index]` into the cache. An index past the end does no harm."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = _pointer(context, builder, array, arguments[0], arguments[1], context.get_data_type(array.dtype))
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, number, number, number])
        to_read, to_keep, as_data = number(0), number(3), number(1)
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(pointer, cgutils.voidptr_t), to_read, to_keep, as_data])

    return types.none(array, types.int64), generate


@intrinsic
def any_bit(typing: Any, vector: Any) -> Any:
    """Whether any of the 512 bits is set."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        whole = ir.IntType(8 * VECTOR_BYTES)
        return builder.icmp_unsigned("!=", builder.bitcast(arguments[0], whole), whole(0))

    return types.boolean(vector), generate


@intrinsic
def bits_per_lane(typing: Any, vector: Any) -> Any:
    """How many bits are set in each lane."""
    return vector(vector), lambda context, builder, signature, arguments: _call(builder, "ctpop", *arguments)


@intrinsic
def sum_of_lanes(typing: Any, vector: Any) -> Any:
    """The sum of the eight lanes of a vector of words."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(64), [vector.llvm])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.vector.reduce.add.v8i64")
        return builder.call(function, arguments)

    return types.int64(vector), generate


@intrinsic
def load_bits(typing: Any, array: Any, index: Any) -> Any:
    """The `index`-th 64 bits of a contiguous array, as 64 bytes of all zeros or all ones."""
    vector = Vector(8).llvm

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        word = builder.load(_pointer(context, builder, array, arguments[0], arguments[1], ir.IntType(64)), align=1)
        if HAS_MOVEMASK:
            flags = builder.bitcast(word, ir.VectorType(ir.IntType(1), 64))
        else:  # each lane takes a copy of the byte that holds its bit
            as_bytes = builder.bitcast(word, ir.VectorType(ir.IntType(8), 8))
            copies = _pick(builder, as_bytes, [lane // 8 for lane in range(64)])
            own_bits = builder.and_(copies, vector([1 << lane % 8 for lane in range(64)]))
            flags = builder.icmp_unsigned("!=", own_bits, vector(None))
        return builder.sext(flags, vector)

    return Vector(8)(array, types.int64), generate


@intrinsic
def store_top_bits(typing: Any, array: Any, index: Any, vector: Any) -> Any:
    """Store the highest bit of each lane, as the `index`-th run of so many bits in a contiguous array."""
    count = vector.llvm.count

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        flags = builder.icmp_signed("<", arguments[2], vector.llvm(None))
        if not HAS_MOVEMASK:  # give each flag its bit's value in a byte, and add neighbours three times over
            as_bytes = ir.VectorType(ir.IntType(8), count)
            flags = builder.select(flags, as_bytes([1 << lane % 8 for lane in range(count)]), as_bytes(None))
            for length in (count, count // 2, count // 4):
                even, odd = (_pick(builder, flags, list(range(first, length, 2))) for first in (0, 1))
                flags = builder.add(even, odd)
        run = ir.IntType(count)
        builder.store(
            builder.bitcast(flags, run), _pointer(context, builder, array, arguments[0], arguments[1], run), align=1
        )

    return types.none(array, types.int64, vector), generate


def _of_a_word(operation: Callable[[Any, Any], Any]) -> Any:
    """A function from 64 bits to a number for the kernels, from `operation(builder, word)`."""

    @intrinsic
    def function(typing: Any, word: Any) -> Any:
        return types.int64(types.uint64), lambda context, builder, signature, arguments: operation(builder, *arguments)

    return function


# For 0b1010, `count_bits` gives 2, the position of the `lowest_bit` that is set is 1, and the `bit_length` is 4.
count_bits = _of_a_word(lambda builder, word: builder.ctpop(word))
lowest_bit = _of_a_word(lambda builder, word: builder.cttz(word, cgutils.false_bit))
bit_length = _of_a_word(lambda builder, word: builder.sub(word.type(64), builder.ctlz(word, cgutils.false_bit)))
