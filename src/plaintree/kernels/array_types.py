"""The exact types of the arrays that Python hands to a kernel.

Compiled code is built for these types, and each call is checked against them. Every such array
must be contiguous, row beside row.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import DTypeLike

from plaintree.arrays import Array


class ArrayType:
    """Code is built for each of the `dtypes`. With `ndim=0` it is one record, to be read only."""

    def __init__(self, *dtypes: DTypeLike, ndim: int = 1) -> None:
        self.dtypes: tuple[np.dtype[Any], ...] = tuple(np.dtype(each) for each in dtypes)
        self.ndim = ndim

    def __str__(self) -> str:
        return f"a contiguous {self.ndim}-D array of {' or '.join(map(str, self.dtypes))}"


Bools: TypeAlias = Annotated[Array, ArrayType("?")]
Float64s: TypeAlias = Annotated[Array, ArrayType("f8")]
Int16s: TypeAlias = Annotated[Array, ArrayType("i2")]
Int32s: TypeAlias = Annotated[Array, ArrayType("i4")]
Int64s: TypeAlias = Annotated[Array, ArrayType("i8")]
UInt8s: TypeAlias = Annotated[Array, ArrayType("u1")]
UInt16s: TypeAlias = Annotated[Array, ArrayType("u2")]
UInt32s: TypeAlias = Annotated[Array, ArrayType("u4")]

Float64s2D: TypeAlias = Annotated[Array, ArrayType("f8", ndim=2)]
Int32s2D: TypeAlias = Annotated[Array, ArrayType("i4", ndim=2)]
Int64s2D: TypeAlias = Annotated[Array, ArrayType("i8", ndim=2)]
UInt8s2D: TypeAlias = Annotated[Array, ArrayType("u1", ndim=2)]
Float64s3D: TypeAlias = Annotated[Array, ArrayType("f8", ndim=3)]
