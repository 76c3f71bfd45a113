"""Teach Numba `marks.prefetch`, which it has no word for."""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core.cgutils import get_or_insert_function
from numba.extending import lower_builtin, type_callable

from plaintree.kernels.marks import prefetch

_FOR_READING, _KEEP_CLOSE, _AS_DATA = 0, 3, 1


@type_callable(prefetch)  # type: ignore[untyped-decorator]
def _type_prefetch(context: Any) -> Any:
    return lambda array, index: types.none


@lower_builtin(prefetch, types.Array, types.Integer)  # type: ignore[untyped-decorator]
def _lower_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    if signature.args[0].ndim > 1:
        index = builder.mul(index, builder.extract_value(array.shape, 1))
    address = builder.bitcast(builder.gep(array.data, [index]), ir.IntType(8).as_pointer())
    word = ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [address.type, word, word, word])
    function = get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    builder.call(function, [address, word(_FOR_READING), word(_KEEP_CLOSE), word(_AS_DATA)])
    return context.get_dummy_value()
