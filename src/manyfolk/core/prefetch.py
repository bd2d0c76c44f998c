"""Lets a compiled loop say what it will soon read, so that the processor fetches it meanwhile."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function, int32_t, voidptr_t
from numba.extending import intrinsic

_CACHE_LINE_BYTES = 64


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    """Prefetches an entry of a flat array. This changes no data, and an index past either end does no harm."""

    def generate(context: Any, builder: Any, _: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        entry = builder.bitcast(builder.gep(data, [arguments[1]]), voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [voidptr_t, int32_t, int32_t, int32_t])
        function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        size = context.get_abi_sizeof(data.type.pointee)
        for offset in {*range(0, size, _CACHE_LINE_BYTES), max(size - 8, 0)}:
            # To be read, kept in every cache, and data rather than code.
            builder.call(function, [builder.gep(entry, [int32_t(offset)]), int32_t(0), int32_t(3), int32_t(1)])

    return types.void(array, types.intp), generate


prefetch: Any = intrinsic(_prefetch)
