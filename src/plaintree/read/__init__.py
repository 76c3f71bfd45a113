"""The one reader of files: delimited text, Excel, Parquet, JSON Lines and ARFF.

Text and worksheets are read in three steps, which can each be taken alone:

1. `open_grid` settles the dialect and the header (`dialect`, `heading`); it gives the cells.
2. A `TypeInference` of a column's distinct values, or a model's schema, decides its reading.
3. The reading converts any batch (`readings`).
"""

from plaintree.read.options import ReadOptions
from plaintree.read.reader import Piece, open_grid, read_file, read_pieces

__all__ = ["Piece", "ReadOptions", "open_grid", "read_file", "read_pieces"]
