"""Translate every entry point, and the kernels that it calls, into one LLVM module."""

from collections.abc import Iterator, Sequence
from importlib import import_module
from itertools import count
from typing import Any

import llvmlite.binding as llvm
import numpy as np
from numba import carray, cfunc, types
from numba.extending import register_jitable

from plaintree.kernels.array_types import ArrayType
from plaintree.kernels.engine import ENTRIES, Entry
from plaintree.kernels.marks import KERNELS
from plaintree.kernels.signatures import is_named_tuple

# Kernels allocate nothing, so they need no reference counts, and no run-time library of Numba's.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_WORDS = types.void(*map(types.CPointer, (types.voidptr, types.int64, types.float64)))
# `carray` counts references to its arrays. They own no memory, so there is never any to free.
_FREE_NOTHING = "define void @NRT_MemInfo_call_dtor(ptr %memory) { ret void }"


def translate_entries() -> Any:
    import_module("plaintree.kernels.entry")
    import_module("plaintree.kernels.compiler.prefetching")
    for kernel in KERNELS:
        register_jitable(**_OPTIONS)(kernel)
    module, symbols = llvm.parse_assembly(_FREE_NOTHING), set()
    for entry in ENTRIES:
        for variant in entry.signature.variants():
            translated = cfunc(_WORDS, error_model="numpy")(_unpacker(entry, variant))
            part = llvm.parse_assembly(translated.inspect_llvm())
            part.get_function(translated.native_name).name = entry.signature.symbol(variant)
            symbols.add(entry.signature.symbol(variant))
            module.link_in(part)
    # What is internal may be dropped if unused, as Numba's wrappers and error paths are.
    for value in [*module.functions, *module.global_variables]:
        if not value.is_declaration and value.name not in symbols:
            value.linkage = "internal"
    return module


def _unpacker(entry: Entry, variant: Sequence[np.dtype[Any]]) -> Any:
    """A function that calls the kernel with the words that `Signature.pack` lays out.

    Numba needs each argument spelled out, so this writes the function's source.
    """
    signature = entry.signature
    names: dict[str, Any] = {"kernel": entry.function, "carray": carray, "__name__": __name__}
    word, dtypes = count(), iter(variant)

    def read(kind: ArrayType | type) -> str:
        at = next(word)
        if not isinstance(kind, ArrayType):
            return f"floats[{at}]" if kind is float else f"{kind.__name__}(integers[{at}])"
        names[f"dtype_{at}"] = next(dtypes) if len(kind.dtypes) > 1 else kind.dtypes[0]
        shape = "".join(f"integers[{next(word)}], " for _ in range(kind.ndim))
        array = f"carray(addresses[{at}], ({shape or '1,'}), dtype_{at})"
        return array if kind.ndim else f"{array}[0]"

    def arguments() -> Iterator[str]:
        fields = (read(field.kind) for field in signature.fields)
        for kind in signature.parameters.values():
            if is_named_tuple(kind):
                names[kind.__name__] = kind
                yield f"{kind.__name__}({', '.join(next(fields) for _ in kind._fields)})"
            else:
                yield next(fields)

    results = ", ".join(
        f"{'floats' if kind is float else 'integers'}[{at}]"
        for at, kind in enumerate(signature.results)
    )
    name = f"unpack_{signature.symbol(variant)}"
    call = f"{results or '_'} = kernel({', '.join(arguments())})"
    exec(f"def {name}(addresses, integers, floats):\n    {call}", names)
    return names[name]
