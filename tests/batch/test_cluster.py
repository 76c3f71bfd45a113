"""Dask: its threaded scheduler, and a real cluster of two worker processes on loopback."""

import os
import subprocess
import sys
from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import plaintree as pt
from tests.batch.tables import assert_same, few_valued, write_parts
from tests.batch.test_growing import CLASSIFIERS, REGRESSORS

dd = pytest.importorskip("dask.dataframe")
distributed = pytest.importorskip("distributed")
cluster_module = pytest.importorskip("plaintree.batch.cluster")

DEEP = {"algorithm": "cart", "prune": False, "max_depth": 4}


@pytest.fixture(scope="module")
def cluster():
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    ) as running:
        yield running


@settings(max_examples=8)
@given(
    seed=st.integers(0, 10_000),
    n_classes=st.sampled_from([0, 2, 3]),
    n_parts=st.integers(1, 9),
    draw=st.data(),
)
def test_any_partitioning_gives_the_in_memory_tree(seed, n_classes, n_parts, draw):
    frame = few_valued(seed, 300, n_classes=n_classes, blanks=0.1).drop(["flag"])
    frame = frame.to_pandas(date_as_object=False)
    options = draw.draw(st.sampled_from(CLASSIFIERS if n_classes else REGRESSORS))
    options = options | {"weights": "w", "max_depth": 4}
    lazy = dd.from_pandas(frame, n_parts)
    assert_same(pt.fit(lazy[lazy.w > 0.5], **options), pt.fit(frame[frame.w > 0.5], **options))


def test_a_worker_that_dies_in_mid_fit_changes_nothing(cluster, tmp_path, monkeypatch):
    frame = few_valued(1, 1500, blanks=0.05).to_pandas(date_as_object=False)
    frame["flag"] = frame["flag"].astype("boolean")
    count, passes, grave = cluster_module.ClusterStore.count, [], tmp_path / "died"

    def count_or_die(*arguments):
        with suppress(FileExistsError):
            grave.touch(exist_ok=False)
            os._exit(1)
        from plaintree.batch.cluster import _count

        return _count(*arguments)

    def fatal_third_pass(store, *arguments):
        passes.append(arguments)
        with monkeypatch.context() as patch:
            if len(passes) == 3:
                patch.setattr(cluster_module, "_count", count_or_die)
            return count(store, *arguments)

    monkeypatch.setattr(cluster_module.ClusterStore, "count", fatal_third_pass)
    with distributed.Client(cluster) as client:
        before = set(client.run(os.getpid).values())
        tree = pt.fit(dd.from_pandas(frame, 6), **DEEP)
        client.wait_for_workers(2)
        assert len(before - set(client.run(os.getpid).values())) == 1 and len(passes) > 3
    assert_same(tree, pt.fit(frame, **DEEP))


def test_a_scheduler_reads_parquet_and_sends_back_no_rows(cluster, tmp_path, monkeypatch):
    pattern = write_parts(few_valued(2, 1200, blanks=0.05), tmp_path, [300, 800])
    compute, received = cluster_module.ClusterStore._compute, set()

    def watched(store, task):
        received.add(type(result := compute(store, task)).__name__)
        return result

    monkeypatch.setattr(cluster_module.ClusterStore, "_compute", watched)
    tree = pt.fit(pattern, scheduler=cluster.scheduler_address)
    assert_same(tree, pt.fit(pattern, out_of_core=True))
    assert received - {"NoneType"} == {"BatchEncoder", "NodeCounts", "Model"}
    with pytest.raises(pt.PlaintreeError, match="not negative, but row"):
        pt.fit(pattern, scheduler=cluster.scheduler_address, weights="tied")


def test_the_command_takes_a_scheduler(cluster, tmp_path):
    table = few_valued(3, 200)
    command = [sys.executable, "-m", "plaintree", "fit", write_parts(table, tmp_path, [90])]
    command += ["-a", "cart", "--scheduler", cluster.scheduler_address]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout.strip() == str(pt.fit(table, algorithm="cart")), done.stderr


@pytest.mark.parametrize("n_classes", [0, 3])
def test_predictions_are_lazy(n_classes):
    frame = few_valued(4, 400, n_classes=n_classes).to_pandas(date_as_object=False)
    frame.index += 1000
    tree, reads = pt.fit(frame, **DEEP), []

    def read(start):
        reads.append(start)
        return frame[start : start + 100]

    lazy = dd.from_map(read, range(0, 500, 100), meta=frame[:0])
    predictions = tree.predict(lazy)
    assert not reads
    predictions = predictions.compute()
    assert predictions.index.equals(frame.index)
    assert predictions.tolist() == tree.predict(frame).tolist()
    assert tree.apply(lazy).compute().tolist() == tree.apply(frame).tolist()
    if n_classes:
        probabilities = tree.predict_proba(lazy).compute()
        assert probabilities.columns.tolist() == tree.classes
        np.testing.assert_array_equal(probabilities, tree.predict_proba(frame))
    with pytest.raises(pt.PlaintreeError, match="lacks column 'tied'"):
        tree.predict(lazy.drop(columns="tied"))


def test_refusals(tmp_path):
    lazy = dd.from_pandas(few_valued(5, 50).to_pandas(date_as_object=False), 2)
    with pytest.raises(pt.PlaintreeError, match="compute"):
        pt.evaluate(lazy)
    with pytest.raises(pt.PlaintreeError, match="threads does not apply"):
        pt.fit(lazy, threads=2)
    with pytest.raises(pt.PlaintreeError, match="no rows"):
        pt.fit(lazy[lazy.few > 99])
