"""Route many rows without a branch that the processor could guess wrong.

A node's lane tables what the routing rule says of each kind of value. Where it says anything but
a branch, the exit leads back to the node, and the rule itself takes the row on from there.
"""

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.kernels.jit import kernel
from plaintree.kernels.route import Routes, apply_test

# With a cut, the exits are for low, high and blank values; with NaN, for codes from -2 up.
LANE = np.dtype([("cut", "f8"), ("slot", "u4"), ("first", "u4")], align=True)
RACERS = 512


@kernel
def open_exits(routes: Routes, nodes: Ints, widths: Ints, lanes: Array, exits: Array) -> None:
    """widths, lanes: (tree's nodes,). Each of `exits` starts as the node that owns it."""
    for node in nodes:
        for index in range(widths[node]):
            value = -np.inf if index == 0 else np.inf if index == 1 else np.nan
            if lanes[node]["cut"] != lanes[node]["cut"]:
                value = index - 2.0
            branch = apply_test(routes, routes.first_test[node], value)
            if branch >= 0:
                exits[lanes[node]["first"] + index] = routes.first_child[node] + branch


@kernel
def race(lanes: Array, exits: Array, values: Floats, ends: Ints, moving: Array) -> None:
    """Move a group of rows one step at a time, so that their reads overlap, until all stand.

    values: (slots, at least rows). ends: (rows,), moved on. moving: (RACERS,) uint32.
    """
    for start in range(0, len(ends), RACERS):
        count = min(RACERS, len(ends) - start)
        for index in range(count):
            moving[index] = start + index
        while count:
            racing, count = moving[:count], 0
            for index in range(len(racing)):
                row = racing[index]
                node = np.uint32(ends[row])
                lane = lanes[node]
                value, cut = values[lane["slot"], row], lane["cut"]
                side = np.int64(value > cut) + 2 * np.int64(value != value)
                way = side if cut == cut else np.int64(value) + 2
                following = exits[np.uint64(lane["first"] + way)]
                ends[row], moving[np.uint32(count)] = following, row
                count += int(following != node)
