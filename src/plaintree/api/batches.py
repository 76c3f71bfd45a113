"""Decide whether a fit reads its table whole or in batches, and where the batches are kept."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import fields, replace
from typing import TYPE_CHECKING, Any

from plaintree.batch.lazy import is_dask_frame
from plaintree.data.load import is_path, refuse_unknown
from plaintree.errors import PlaintreeError, warn
from plaintree.options import Options
from plaintree.read import ReadOptions, TableReader, open_table
from plaintree.read.parquet import ParquetTable
from plaintree.read.paths import fits_in_memory
from plaintree.tree.model import Model

if TYPE_CHECKING:
    from plaintree.batch.encoder import BatchEncoder
    from plaintree.batch.store import Store

BATCHING = ("out_of_core", "scheduler", "bins")
_TYPING = ("task", "weights", "categorical", "ordered", "ignore")


def needs_batches(data: Any, batching: Mapping[str, Any], encoding: Mapping[str, Any]) -> bool:
    """`encoding` holds the options of `load_table`, and those for reading a file."""
    wanted, scheduler = batching.get("out_of_core"), batching.get("scheduler")
    if wanted not in (None, True, False):
        raise PlaintreeError(f"out_of_core must be True or False, not {wanted!r}.")
    if scheduler is not None and wanted is False:
        raise PlaintreeError("scheduler cannot apply with out_of_core=False.")
    if (wanted or scheduler is not None) and not (is_path(data) or is_dask_frame(data)):
        option = "out_of_core" if wanted else "scheduler"
        raise PlaintreeError(f"{option} applies only to files and Dask frames.")
    if wanted is None:
        wanted = scheduler is not None or is_dask_frame(data) or _is_too_large(data, encoding)
    if not wanted and batching.get("bins") is not None:
        raise PlaintreeError("bins applies only with out_of_core. In memory, every cut is tried.")
    return bool(wanted)


def fit_in_batches(
    data: Any,
    target: Any,
    options: Options,
    batching: Mapping[str, Any],
    encoding: Mapping[str, Any],
    surveyed: Callable[["BatchEncoder", Options], Options],
) -> Model:
    from plaintree.batch.backend import learn_in_batches
    from plaintree.data.roles import settle_roles
    from plaintree.learn.checks import check_ranges

    check_ranges(replace(options, holdout=None))  # Before any long pass.
    scheduler, reading = batching.get("scheduler"), _reading(encoding)
    with _store(data, scheduler, options.threads, reading) as (store, reader):
        roles = settle_roles(store.header, target, **_typing(encoding))
        model = learn_in_batches(store, roles, options, batching.get("bins"), surveyed)
    if reader is None:
        return model
    return replace(model, schema=replace(model.schema, notation=reader.notation))


def whole_table(
    data: Any, target: Any, encoding: Mapping[str, Any], threads: int | None
) -> tuple[Any, Mapping[str, Any]]:
    """Data and options for `load_table`, which takes one file or one table in memory."""
    if is_dask_frame(data):
        raise PlaintreeError(
            "Only fit takes a Dask frame, and only in batches. To load one, call its compute()."
        )
    return data, encoding


def _is_too_large(data: Any, encoding: Mapping[str, Any]) -> bool:
    if not is_path(data) or fits_in_memory(data, _read_options(_reading(encoding))):
        return False
    warn("The table would not fit in memory, so it is read in batches (out_of_core).")
    return True


@contextmanager
def _store(
    data: Any, scheduler: str | None, threads: int | None, reading: Mapping[str, Any]
) -> Iterator[tuple["Store", TableReader | None]]:
    from plaintree.batch.local import local_store

    if is_dask_frame(data):
        if reading:
            raise PlaintreeError(f"{next(iter(reading))} applies only to data in a file.")
        with _cluster_store(data, scheduler, threads) as store:
            yield store, None
        return
    with open_table(data, _read_options(reading), threads) as reader:
        if scheduler is not None and not isinstance(reader, ParquetTable):
            raise PlaintreeError(
                "scheduler: a cluster reads only Parquet files, since a CSV file's types are "
                "settled from top to bottom. Convert it, or pass dask.dataframe.read_csv(...)."
            )
        on_cluster = scheduler is not None
        with (
            _cluster_store(reader, scheduler, threads)
            if on_cluster
            else local_store(reader, threads)
        ) as store:
            yield store, reader


@contextmanager
def _cluster_store(data: Any, scheduler: str | None, threads: int | None) -> Iterator["Store"]:
    from plaintree.batch.cluster import ClusterStore, connected

    if threads is not None:
        raise PlaintreeError("threads does not apply to Dask, whose workers have their own.")
    with connected(scheduler) as client, closing(ClusterStore(data, client)) as store:
        yield store


def _read_options(reading: Mapping[str, Any]) -> ReadOptions:
    refuse_unknown(reading, [field.name for field in fields(ReadOptions)])
    return ReadOptions(**reading)


def _typing(encoding: Mapping[str, Any]) -> dict[str, Any]:
    if encoding.get("columns") is not None:
        raise PlaintreeError("columns: this data names its own columns.")
    return {name: encoding.get(name) for name in _TYPING}


def _reading(encoding: Mapping[str, Any]) -> dict[str, Any]:
    others = (*_TYPING, "columns")
    return {
        key: value for key, value in encoding.items() if key not in others and value is not None
    }
