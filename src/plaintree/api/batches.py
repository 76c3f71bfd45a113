"""Decide whether a fit reads its table whole or in batches, and where the batches are kept."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from plaintree.api.inputs import is_path, read_options
from plaintree.batch.lazy import is_dask_frame
from plaintree.data.roles import settle_roles
from plaintree.errors import PlaintreeError, warn
from plaintree.options import Options
from plaintree.read import open_table
from plaintree.read.parquet import ParquetTable
from plaintree.read.paths import fits_in_memory
from plaintree.tree.model import Model

if TYPE_CHECKING:
    from plaintree.batch.encoder import BatchEncoder
    from plaintree.batch.store import Store


def needs_batches(data: Any, given: Mapping[str, Any]) -> bool:
    wanted, scheduler = given.get("out_of_core"), given.get("scheduler")
    if scheduler is not None and wanted is False:
        raise PlaintreeError("scheduler cannot apply with out_of_core=False.")
    if (wanted or scheduler is not None) and not (is_path(data) or is_dask_frame(data)):
        option = "out_of_core" if wanted else "scheduler"
        raise PlaintreeError(f"{option} applies only to files and Dask frames.")
    if wanted is None:
        wanted = scheduler is not None or is_dask_frame(data)
        if not wanted and is_path(data) and not fits_in_memory(data, read_options(data, given)):
            warn("The table would not fit in memory, so it is read in batches (out_of_core).")
            wanted = True
    if not wanted and "bins" in given:
        raise PlaintreeError("bins applies only with out_of_core. In memory, every cut is tried.")
    return bool(wanted)


def fit_in_batches(
    data: Any,
    target: Any,
    options: Options,
    given: Mapping[str, Any],
    surveyed: Callable[["BatchEncoder", Options], Options],
) -> Model:
    from plaintree.batch.backend import learn_in_batches

    if "columns" in given:
        raise PlaintreeError("columns: this data names its own columns.")
    reading, reader = read_options(data, given), None
    with ExitStack() as stack:
        if is_path(data):
            data = reader = stack.enter_context(open_table(data, reading, options.threads))
        store = _open_store(stack, data, given.get("scheduler"), options.threads)
        roles = settle_roles(store.header, target, given)
        model = learn_in_batches(store, roles, options, given.get("bins"), surveyed)
    if reader is None:
        return model
    return replace(model, schema=replace(model.schema, notation=reader.notation))


def _open_store(
    stack: ExitStack, table: Any, scheduler: str | None, threads: int | None
) -> "Store":
    """`table` is a Dask frame or a `TableReader`."""
    if scheduler is None and not is_dask_frame(table):
        from plaintree.batch.local import local_store

        return stack.enter_context(local_store(table, threads))
    if not (is_dask_frame(table) or isinstance(table, ParquetTable)):
        raise PlaintreeError(
            "scheduler: a cluster reads only Parquet files, since a CSV file's types are "
            "settled from top to bottom. Convert it, or pass dask.dataframe.read_csv(...)."
        )
    from plaintree.batch.cluster import ClusterStore, connected

    if threads is not None:
        raise PlaintreeError("threads does not apply to Dask, whose workers have their own.")
    client = stack.enter_context(connected(scheduler))
    return stack.enter_context(closing(ClusterStore(table, client)))
