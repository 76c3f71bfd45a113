"""Route many rows without a branch that the processor could guess wrong.

A node's shortcut lists what the routing rule says of each kind of value. Where that is not
a branch, the exit leads back to the node, and the rule itself takes the row on from there.
"""

from typing import Annotated, Any, TypeAlias

import numpy as np

from plaintree.arrays import Array
from plaintree.kernels.array_types import (
    ArrayType,
    Int64s,
    UInt32s,
)
from plaintree.kernels.marks import kernel, prefetch
from plaintree.kernels.route import Routes, apply_test

# With a cut, the exits are for low, high and blank values; with NaN, for codes from -2 up.
SHORTCUT = np.dtype([("cut", "f8"), ("slot", "u4"), ("first", "u4")], align=True)
Shortcuts: TypeAlias = Annotated[Array, ArrayType(SHORTCUT)]
Numbers: TypeAlias = Annotated[Array, ArrayType("f4", "f8")]
GROUP_SIZE = 32  # Few enough that the next group's values arrive while this one is routed.
_STEPS_BETWEEN_CHECKS = 3  # Setting finished rows aside costs more than an idle step.


@kernel
def open_exits(
    routes: Routes, nodes: Int64s, widths: Int64s, shortcuts: Shortcuts, exits: UInt32s
) -> None:
    """widths, shortcuts: (tree's nodes,). Each of `exits` starts as the node that owns it."""
    for node in nodes:
        for index in range(widths[node]):
            value = -np.inf if index == 0 else np.inf if index == 1 else np.nan
            if shortcuts[node]["cut"] != shortcuts[node]["cut"]:
                value = index - 2.0
            branch = apply_test(routes, routes.first_test[node], value)
            if branch >= 0:
                exits[shortcuts[node]["first"] + index] = routes.first_child[node] + branch


@kernel
def next_node(
    shortcut: Any, exits: Array, memory: Array, first: Array, step: Array, row: Any
) -> Any:
    slot, cut = shortcut["slot"], shortcut["cut"]
    value = np.float64(memory[np.uint64(first[slot] + np.int64(row) * step[slot])])
    side = np.int64(value > cut) + 2 * np.int64(value != value)
    way = side if cut == cut else np.int64(value) + 2
    return exits[np.uint64(shortcut["first"] + way)]


@kernel
def route_block(
    shortcuts: Shortcuts,
    exits: UInt32s,
    memory: Numbers,
    first: Int64s,
    step: Int64s,
    ends: Int64s,
    moving: UInt32s,
) -> None:
    """Move a group of rows one step at a time, so that their reads overlap, until all stop.

    A row's value in a slot is `memory[first[slot] + row * step[slot]]`.
    ends: (rows,), filled in. moving: (2 * GROUP_SIZE,).
    """
    rows, nodes = moving[:GROUP_SIZE], moving[GROUP_SIZE:]
    for start in range(0, len(ends), GROUP_SIZE):
        count = min(GROUP_SIZE, len(ends) - start)
        for index in range(count):
            rows[index], nodes[index] = start + index, 0
        # Every eighth value, staggered by slot, reaches each cache line by columns or by rows.
        for slot in range(len(first)):
            for index in range(GROUP_SIZE // 8):
                coming = start + GROUP_SIZE + 8 * index + (slot & 7)
                prefetch(memory, first[slot] + coming * step[slot])
        while count:
            for _ in range(_STEPS_BETWEEN_CHECKS):
                for index in range(count):
                    node, row = nodes[index], rows[index]
                    nodes[index] = next_node(shortcuts[node], exits, memory, first, step, row)
            n_moving, count = count, 0
            for index in range(n_moving):
                node, row = nodes[index], rows[index]
                following = next_node(shortcuts[node], exits, memory, first, step, row)
                ends[row], rows[np.uint32(count)], nodes[np.uint32(count)] = (
                    following,
                    row,
                    following,
                )
                count += int(following != node)
