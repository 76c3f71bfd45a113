"""Optimise the engine for one processor, and check that its code can run without Numba."""

import struct
from typing import Any

import llvmlite.binding as llvm

# The C library's maths and memory functions, which every Python process has loaded.
C_FUNCTIONS = frozenset(
    {"__bzero", "bzero", "memcpy", "memmove", "memset", "memset_pattern16"}
    | {"ceil", "exp", "exp2", "floor", "log", "log2", "pow", "sqrt", "trunc"}
)


def emit(module: Any, processor: str, triple: str | None = None) -> bytes:
    """An object file for this platform, or for another's `triple`."""
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    target = llvm.Target.from_triple(triple or llvm.get_process_triple())
    # The settings that llvmlite's linker can load on each kind of processor.
    relocation = "static" if target.name.startswith("x86") else "default"
    machine = target.create_target_machine(processor, opt=3, reloc=relocation, jit=True)
    module = module.clone()
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = True
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    code: bytes = machine.emit_object(module)
    if foreign := undefined_symbols(code) - C_FUNCTIONS:
        raise RuntimeError(
            f"The kernels need {', '.join(sorted(foreign))}, which would be missing at run time. "
            "A kernel may not allocate, raise, or assign one array to a slice of another."
        )
    return code


def undefined_symbols(code: bytes) -> set[str]:
    """What an object file needs from outside. The file itself is read, because the last stage of
    compiling adds calls that the module does not show. llvmlite uses ELF on Windows too.
    """
    return _undefined_in_elf(code) if code.startswith(b"\x7fELF") else _undefined_in_mach_o(code)


def _undefined_in_elf(code: bytes) -> set[str]:
    sections = {each.name(): each.data() for each in llvm.ObjectFileRef.from_data(code).sections()}
    symbols = struct.iter_unpack("<I2xH16x", sections[b".symtab"])
    return {_name(sections[b".strtab"], name) for name, section in symbols if name and not section}


def _undefined_in_mach_o(code: bytes) -> set[str]:
    header_size, symbol_table_command, undefined_external = 32, 2, 1
    at = header_size
    while (command := struct.unpack_from("<II", code, at))[0] != symbol_table_command:
        at += command[1]
    first, n_symbols, names = struct.unpack_from("<III", code, at + 8)
    symbols = struct.iter_unpack("<IB11x", code[first : first + 16 * n_symbols])
    # Each C name begins with an added underscore.
    return {_name(code, names + name)[1:] for name, kind in symbols if kind == undefined_external}


def _name(table: bytes, start: int) -> str:
    return table[start : table.index(0, start)].decode()
