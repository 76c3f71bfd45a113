"""Build the engine: python -m plaintree.kernels.compiler FOLDER [PROCESSOR ...] [--triple TRIPLE]

It runs as a process of its own, because Numba's settings are global.
"""

import argparse
import os
from pathlib import Path

from plaintree.kernels import machine_code
from plaintree.output import write_atomically

# Numba only translates. `object_code` optimises, once for each processor.
_NUMBA_SETTINGS = {
    "NUMBA_OPT": "0",
    "NUMBA_CPU_NAME": "generic",
    "NUMBA_CPU_FEATURES": "",
    "NUMBA_LOOP_VECTORIZE": "0",
    "NUMBA_DISABLE_INTEL_SVML": "1",
    "NUMBA_DISABLE_JIT": "0",
    "NUMBA_BOUNDSCHECK": "0",
    "NUMBA_DEBUGINFO": "0",
}


def main() -> None:
    parser = argparse.ArgumentParser(description="Build plaintree's engine.")
    parser.add_argument("folder", type=Path)
    parser.add_argument("processors", nargs="*", help="default: all for this kind of machine")
    parser.add_argument(
        "--triple", action="append", default=[], help="instead, emit and check this platform's code"
    )
    arguments = parser.parse_args()
    os.environ.update(_NUMBA_SETTINGS)
    from plaintree.kernels.compiler.object_code import emit
    from plaintree.kernels.compiler.translating import translate_entries

    chosen = arguments.processors or ([] if arguments.triple else machine_code.processors())
    names = {processor: machine_code.file_name(processor) for processor in chosen}
    names = {
        processor: name
        for processor, name in names.items()
        if machine_code.read_code(arguments.folder / name) is None
    }
    if not names and not arguments.triple:
        return
    module = translate_entries()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    for processor, name in names.items():
        code = machine_code.with_checksum(emit(module, processor))
        write_atomically(arguments.folder / name, code)
    for triple in arguments.triple:
        processor = list(machine_code.processors(triple.partition("-")[0]))[-1]
        write_atomically(arguments.folder / f"{triple}.o", emit(module, processor, triple))


if __name__ == "__main__":
    main()
