"""Answers for a Dask frame, as another lazy Dask collection."""

from collections.abc import Callable
from typing import Any

from plaintree.data.new_rows import require_columns
from plaintree.tree.model import Model


def is_dask_frame(data: object) -> bool:
    """Dask is not imported to find out."""
    return hasattr(type(data), "__dask_graph__") and getattr(data, "ndim", None) == 2


def lazily(
    answer: Callable[..., Any], model: Model, frame: Any, name: str | None, **options: Any
) -> Any:
    """`answer` for each partition: a series called `name`, or with None a column for each class."""
    import dask

    names = model.schema.names
    require_columns([names[index] for index in model.split_columns], set(map(str, frame.columns)))
    used = {names[index] for index in model.used_columns}
    frame = frame[[column for column in frame.columns if str(column) in used]]
    labels = name or list(model.schema.classes)
    options = {"threads": 1} | options
    meta = _answers(frame._meta, answer, labels, options)
    with dask.config.set({"dataframe.convert-string": False}):
        return frame.map_partitions(_answers, answer, labels, options, meta=meta)


def _answers(part: Any, answer: Callable[..., Any], labels: Any, options: dict[str, Any]) -> Any:
    import pandas as pd

    values = answer(part, **options)
    if isinstance(labels, str):
        return pd.Series(values, part.index, values.dtype, labels)
    return pd.DataFrame(values, part.index, labels)
