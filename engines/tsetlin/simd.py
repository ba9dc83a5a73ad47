"""SIMD (vector) instructions for the kernels, as portable LLVM IR.

One call handles 64 automata, or 512 bits. LLVM lowers it to AVX-512, AVX2 or NEON, whichever the
processor has, so nothing depends on a loop being auto-vectorised.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from engines.tsetlin.bank import BLOCK_WORDS, WORD_BITS


def _vector_at(context: Any, builder: Any, kind: Any, array: Any, index: Any, length: int) -> tuple[Any, Any]:
    """A pointer to `length` consecutive elements of a flat array, and their vector type."""
    vector = ir.VectorType(context.get_data_type(kind.dtype), length)
    data = context.make_array(kind)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [index]), vector.as_pointer()), vector


def _call(builder: Any, operation: str, left: Any, right: Any) -> Any:
    """One of LLVM's own operations, on two vectors."""
    vector = left.type
    name = f"llvm.{operation}.v{vector.count}i{vector.element.width}"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(vector, [vector, vector]), name)
    return builder.call(function, [left, right])


@intrinsic
def step_automata(typing: Any, states: Any, at: Any, up: Any, down: Any, n: Any) -> Any:
    """Move `states[at:at+64]` by +1 where `up` has a bit and -1 where `down` has, within 0..2n-1.

    Returns one bit per automaton: whether it is now at `n` or above.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, index, up, down, n = arguments
        pointer, vector = _vector_at(context, builder, states, array, index, WORD_BITS)
        flags = ir.VectorType(ir.IntType(1), WORD_BITS)
        zero, one = vector([0] * WORD_BITS), vector([1] * WORD_BITS)
        # n in every element, and then 2n-1 in every element.
        first = builder.insert_element(zero, builder.trunc(n, vector.element), ir.IntType(32)(0))
        middle = builder.shuffle_vector(first, zero, ir.VectorType(ir.IntType(32), WORD_BITS)([0] * WORD_BITS))
        top = builder.sub(builder.add(middle, middle), one)

        value = builder.load(pointer, align=1)
        higher = _call(builder, "umin", _call(builder, "uadd.sat", value, one), top)
        value = builder.select(builder.bitcast(up, flags), higher, value)
        lower = _call(builder, "usub.sat", value, one)
        value = builder.select(builder.bitcast(down, flags), lower, value)
        builder.store(value, pointer, align=1)
        included = builder.icmp_unsigned(">=", value, middle)
        return builder.bitcast(included, ir.IntType(64))

    return types.uint64(states, types.int64, types.uint64, types.uint64, types.int64), generate


@intrinsic
def share_a_bit(typing: Any, left: Any, i: Any, right: Any, j: Any) -> Any:
    """Whether `left[i:i+8]` and `right[j:j+8]`, as 512 bits each, have a bit in common."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        a, vector = _vector_at(context, builder, left, arguments[0], arguments[1], BLOCK_WORDS)
        b, _ = _vector_at(context, builder, right, arguments[2], arguments[3], BLOCK_WORDS)
        common = builder.and_(builder.load(a, align=8), builder.load(b, align=8))
        nonzero = builder.icmp_unsigned("!=", common, vector([0] * BLOCK_WORDS))
        byte = ir.IntType(BLOCK_WORDS)
        return builder.icmp_unsigned("!=", builder.bitcast(nonzero, byte), byte(0))

    return types.boolean(left, types.int64, right, types.int64), generate


@intrinsic
def count_bits(typing: Any, word: Any) -> Any:
    """How many bits are set: 2 for 0b1010."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


@intrinsic
def lowest_bit(typing: Any, word: Any) -> Any:
    """The position of the lowest bit that is set: 1 for 0b1010."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.uint64), generate
