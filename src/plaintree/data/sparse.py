"""SciPy's sparse matrices. An entry that is not stored is a zero, not a blank."""

from collections.abc import Callable
from typing import Any

import numpy as np

from plaintree.arrays import Array
from plaintree.errors import PlaintreeError
from plaintree.machine import has_memory_for


def is_sparse(data: object) -> bool:
    """SciPy is not imported to find out."""
    return hasattr(type(data), "tocsc")


def dense_columns(matrix: Any, training: bool) -> Callable[[int], Array]:
    """Gives the column at a position. Training holds all of them; scoring, the tested ones."""
    if matrix.ndim != 2:
        raise PlaintreeError(f"A sparse matrix must be rows by columns, not {matrix.shape}.")
    n_rows, n_columns = matrix.shape
    if training and not has_memory_for(n_rows, n_rows * n_columns):
        raise PlaintreeError(
            f"The sparse matrix of {n_rows:,} rows and {n_columns:,} columns is too large to hold "
            "dense, as growing a tree needs. If it is one-hot encoded, pass the categories instead."
        )
    by_column = matrix.tocsc()

    def column(position: int) -> Array:
        stored = slice(*by_column.indptr[position : position + 2])
        values = np.zeros(n_rows, by_column.dtype)
        np.add.at(values, by_column.indices[stored], by_column.data[stored])  # Repeats add up.
        return values

    return column
