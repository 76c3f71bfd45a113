"""When kernels are compiled. Each case needs a process, and a cache, of its own."""

import os
import subprocess
import sys
from pathlib import Path

from tests import corpus

SOURCE = str(Path(__file__).parents[2] / "src")
LARGE_CALL = (
    "import numpy as np; from plaintree.kernels import jit, shape; sums = np.ones((3, 1));"
    "jit.runner(shape.add_upward, 1e9)(np.array([-1, 0, 0]), sums); print(sums[0, 0])"
)


def run(script, cache):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache), "PYTHONPATH": SOURCE}
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=environment, capture_output=True, text=True, check=True)


def test_a_tiny_table_never_imports_numba(tmp_path):
    script = (
        f"import sys, plaintree as pt; path = {str(corpus.EXAMPLES / 'play-tennis.csv')!r}\n"
        "for each in ('id3', 'c45', 'cart', 'auto'): pt.fit(path, algorithm=each).predict(path)\n"
        "print('numba' in sys.modules)"
    )
    assert run(script, tmp_path).stdout.strip() == "False"


def test_compiling_is_announced_once(tmp_path):
    first, second = run(LARGE_CALL, tmp_path), run(LARGE_CALL, tmp_path)
    assert first.stdout == second.stdout == "3.0\n"
    assert first.stderr.count("compiling") == 1
    assert second.stderr == ""


def test_a_cache_that_cannot_be_written_is_done_without(tmp_path):
    (tmp_path / "file").touch()
    assert run(LARGE_CALL, tmp_path / "file" / "cache").stdout == "3.0\n"
