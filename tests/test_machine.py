"""Cores and memory are found by libraries, which a small table never loads."""

import subprocess
import sys

import joblib
import psutil

from plaintree import machine
from plaintree.threads import ThreadPool


def test_a_pool_keeps_within_the_cores_that_joblib_allows(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 3)
    assert (ThreadPool(None).size, ThreadPool(5).size) == (3, 5)


def test_a_containers_limit_lowers_the_size_of_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "_CONTAINER_LIMITS", [tmp_path / "limit", tmp_path / "absent"])
    for limit, expected in (("max\n", psutil.virtual_memory().total), ("1000\n", 1000)):
        (tmp_path / "limit").write_text(limit)
        assert machine.memory_size() == expected


def test_a_small_table_asks_for_neither():
    program = (
        "import sys, plaintree as pt; path = 'examples/loans.csv'\n"
        "for name in ('auto', 'c45', 'cart'): pt.fit(path, algorithm=name).predict(path)\n"
        "assert not {'joblib', 'psutil'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-W", "ignore", "-c", program], check=True)
