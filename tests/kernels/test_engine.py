"""The prebuilt engine: its wheel, its checks, and its code for other processors."""

import ctypes
import os
import pickle
import platform
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np
import pytest

import plaintree as pt
from plaintree.kernels import entry, machine_code
from plaintree.kernels.compiler import object_code

ROOT = Path(__file__).parents[2]
PLATFORMS = [
    "aarch64-unknown-linux-gnu",
    "arm64-apple-macosx11.0",
    "x86_64-apple-macosx10.15",
    "x86_64-pc-windows-msvc-elf",
]
FIT_ALL = """
import pickle, sys
import numpy as np, plaintree as pt
from plaintree.kernels import machine_code
if sys.argv[1:]:
    machine_code.processors = lambda: {sys.argv[1]: []}
random = np.random.default_rng(0)
x = random.normal(size=(20_000, 6)).round(3)
y = x[:, 0] + x[:, 1] * x[:, 2] + random.normal(size=len(x))
x[random.random(x.shape) < 0.05] = np.nan
fits = [(y > 0, each) for each in ("id3", "c45", "cart", "auto")] + [(y, "cart"), (y, "auto")]
trees = [pt.fit(x, target, algorithm=each, max_depth=8) for target, each in fits]
answers = [(tree.to_dict(), tree.predict(x).tolist()) for tree in trees]
sys.stdout.buffer.write(pickle.dumps((pt.__file__, "numba" in sys.modules, answers)))
"""
slow = pytest.mark.skipif(not os.environ.get("CI"), reason="compiles for a minute; set CI=true")


def fit_all(source, *arguments, **environment):
    environment = os.environ | {"PYTHONPATH": str(source)} | environment
    command = [sys.executable, "-c", FIT_ALL, *arguments]
    return pickle.loads(subprocess.check_output(command, env=environment))


@slow
def test_a_wheel_grows_the_same_trees_on_every_processor(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, env=os.environ | {"PATH": ""}, check=True)  # No C compiler.
    (wheel,) = tmp_path.glob("*.whl")
    assert platform.machine().lower() in wheel.name
    zipfile.ZipFile(wheel).extractall(site := tmp_path / "site")
    engines = sorted(site.rglob("*.engine"))
    assert len(engines) == len(machine_code.processors())
    (home := tmp_path / "home").mkdir()
    expected = fit_all(ROOT / "src")[2]
    names = list(machine_code.processors())
    slower = names[names.index(machine_code._best_processor()) + 1 :]
    for chosen in [(), *([name] for name in slower)]:
        imported, used_numba, answers = fit_all(site, *chosen, HOME=str(home))
        assert Path(imported).is_relative_to(site) and not used_numba
        assert answers == expected
    assert not any(home.iterdir()) and sorted(site.rglob("*.engine")) == engines


@slow
def test_code_for_other_platforms_needs_only_the_c_library(tmp_path):
    triples = [f"--triple={each}" for each in PLATFORMS]
    command = [sys.executable, "-m", "plaintree.kernels.compiler", tmp_path, *triples]
    subprocess.run(command, env=os.environ | {"PYTHONPATH": str(ROOT / "src")}, check=True)
    for triple in PLATFORMS:
        code = (tmp_path / f"{triple}.o").read_bytes()
        assert {"log2"} <= object_code.undefined_symbols(code) <= object_code.C_FUNCTIONS
        assert b"plaintree_advance" in code


@pytest.mark.parametrize("triple", [None, *PLATFORMS])
def test_the_build_fails_on_any_other_symbol(triple):
    module = llvm.parse_assembly(
        "declare void @PyErr_Clear()\ndefine void @f() { call void @PyErr_Clear()\nret void }"
    )
    with pytest.raises(RuntimeError, match="need PyErr_Clear, which"):
        object_code.emit(module, "", triple)


def test_loaded_code_can_call_the_c_library():
    module = llvm.parse_assembly(
        "declare double @log2(double)\n"
        "define double @f(double %x) { %y = call double @log2(double %x)\nret double %y }"
    )
    linker = machine_code.load(object_code.emit(module, ""))
    assert (
        ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(linker.get_function_address("f"))(8) == 3
    )


@pytest.mark.parametrize(
    "values",
    [
        np.ones((3, 1), np.float32),
        np.ones(3),
        np.ones((3, 2))[:, :1],
        np.ones((3, 1), ">f8"),
        np.zeros(25, np.uint8)[1:].view(np.float64).reshape(3, 1),
        [[1.0], [1.0], [1.0]],
    ],
)
def test_an_array_of_another_type_or_layout_is_refused(values):
    with pytest.raises(TypeError, match="add_upward: values must be a contiguous 2-D array of f"):
        entry.add_upward(np.array([-1, 0, 0]), values)


def test_a_cut_engine_file_is_a_short_error(tmp_path, monkeypatch):
    pt.fit({"x": [1, 2], "y": ["a", "b"]})
    kernels = shutil.copytree(machine_code.FOLDER.parent, tmp_path / "kernels")
    for engine in (kernels / "prebuilt").iterdir():
        engine.write_bytes(engine.read_bytes()[:5000])
    monkeypatch.setattr(machine_code, "FOLDER", kernels / "prebuilt")
    monkeypatch.setattr(machine_code, "_loaded", None)
    monkeypatch.setattr(machine_code, "find_spec", lambda name: None)
    with pytest.raises(pt.PlaintreeError, match="engine is missing or damaged"):
        machine_code.address_of("plaintree_advance")


def test_a_changed_kernel_needs_another_engine(tmp_path, monkeypatch):
    before = machine_code.file_name("generic")
    kernels = shutil.copytree(machine_code.FOLDER.parent, tmp_path / "kernels")
    monkeypatch.setattr(machine_code, "FOLDER", kernels / "prebuilt")
    assert machine_code.file_name("generic") == before
    with (kernels / "criteria.py").open("a") as file:
        file.write("ENTROPY = 7\n")
    assert machine_code.file_name("generic") != before
