"""Bring together the values of the rows that end at one node."""

from plaintree.kernels.array_types import Float64s, Int64s
from plaintree.kernels.marks import kernel


@kernel
def group_by_node(ends: Int64s, values: Float64s, places: Int64s, grouped: Float64s) -> None:
    """ends, values, grouped: (rows,). places: (nodes,), where each node's next value goes."""
    for row in range(len(ends)):
        node = ends[row]
        grouped[places[node]] = values[row]
        places[node] += 1
