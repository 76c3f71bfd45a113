"""Find the engine's object file for this processor, and load it. Numba is not imported."""

import os
import platform
import sys
import threading
import zlib
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from plaintree.errors import PlaintreeError

FOLDER = Path(__file__).parent / "prebuilt"

# For each kind of machine, LLVM's names for the processors that get their own code, and what each
# needs. The fastest is first, and the last runs on all.
_X86_64_V3 = "avx avx2 bmi bmi2 cx16 f16c fma lzcnt movbe popcnt sahf sse4.2 ssse3 xsave"
_X86_64_V4 = f"{_X86_64_V3} avx512bw avx512cd avx512dq avx512f avx512vl"
_X86_64 = {"x86-64-v4": _X86_64_V4.split(), "x86-64-v3": _X86_64_V3.split(), "x86-64": []}
_PROCESSORS = {"x86_64": _X86_64, "amd64": _X86_64}

_loading = threading.Lock()
_loaded: Any = None


def processors(machine: str = platform.machine()) -> dict[str, list[str]]:
    return _PROCESSORS.get(machine.lower(), {"generic": []})


def file_name(processor: str) -> str:
    """It holds a checksum of the kernels' source, so code from older kernels is never loaded."""
    checksum = 0
    for source in sorted(FOLDER.parent.rglob("*.py"), key=Path.as_posix):
        checksum = zlib.crc32(source.read_bytes(), checksum)
    return f"{checksum:08x}-{sys.platform}-{platform.machine().lower()}-{processor}.engine"


def with_checksum(code: bytes) -> bytes:
    """The content of an engine file. LLVM would crash on a damaged one, so it is checked first."""
    return code + zlib.crc32(code).to_bytes(4)


def address_of(symbol: str) -> int:
    global _loaded
    with _loading:
        _loaded = _loaded or load(_code_for(_best_processor()))
        address: int = _loaded.get_function_address(symbol)
    if not address:
        raise LookupError(f"The engine has no {symbol}: list it in kernels/entry.py.")
    return address


def load(code: bytes) -> Any:
    """Link an object file into this process. Its code lives as long as what is returned."""
    import llvmlite.binding as llvm

    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_triple(llvm.get_process_triple()).create_target_machine(jit=True)
    linker = llvm.create_mcjit_compiler(llvm.parse_assembly(""), machine)
    linker.add_object_file(llvm.ObjectFileRef.from_data(code))
    linker.finalize_object()
    # Never freed: at exit, another thread may still be inside a kernel.
    linker.close = lambda: None
    return linker


def _best_processor() -> str:
    import llvmlite.binding as llvm

    choices = processors()
    features = llvm.get_host_cpu_features() if len(choices) > 1 else {}
    return next(name for name, needed in choices.items() if all(map(features.get, needed)))


def _code_for(processor: str) -> bytes:
    path = FOLDER / file_name(processor)
    if (code := read_code(path)) is None and _build(processor):
        code = read_code(path)
    if code is None:
        raise PlaintreeError(
            f"plaintree's engine is missing or damaged ({path}). Install plaintree again."
        )
    return code


def read_code(path: Path) -> bytes | None:
    """None if the file is missing or damaged."""
    content = path.read_bytes() if path.is_file() else b""
    return content[:-4] if content[:-4] and with_checksum(content[:-4]) == content else None


def _build(processor: str) -> bool:
    """In a developer's checkout, build changed kernels as the package's build does."""
    import subprocess

    if not find_spec("numba") or not os.access(FOLDER.parent, os.W_OK):
        return False
    print("plaintree: building its engine from the kernels...", file=sys.stderr)
    command = [sys.executable, "-m", "plaintree.kernels.compiler", str(FOLDER), processor]
    search_path = os.pathsep.join([str(FOLDER.parents[2]), *sys.path])
    environment = os.environ | {"PYTHONPATH": search_path}
    built = subprocess.run(command, env=environment, capture_output=True, text=True)
    if built.returncode:
        raise RuntimeError(f"The kernels did not compile:\n{built.stderr}")
    return True


def _reset_lock() -> None:
    global _loading
    _loading = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_reset_lock)
