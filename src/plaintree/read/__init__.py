"""The one reader of files: delimited text, Excel, Parquet, JSON Lines and ARFF.

`reader` is the way in. Text and worksheets then take three steps, whatever their size:

1. `delimited` or `excel` settles the dialect and the header, and gives untyped `cells`.
2. All of a column's values settle its type (`inferred_table`), or a model does (`by_schema`).
3. The column's converter (`converters`) turns any batch of its cells into numbers or labels.

`parquet`, `json_lines` and `arff` need none of that, since their values have types.
"""

from plaintree.read.options import ReadOptions
from plaintree.read.reader import TableReader, open_table, read_file

__all__ = ["ReadOptions", "TableReader", "open_table", "read_file"]
