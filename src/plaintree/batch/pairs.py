"""auto's search for two columns that help only together, run on a sample of a node's rows."""

from dataclasses import dataclass

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.kernels.batch_counts import Chunk
from plaintree.kernels.layout import FREE, CodedTable, GrowParams, RowBuffers
from plaintree.learn import workspace
from plaintree.learn.pairs import force_best_pair

# A column that must win, then `OpenNode.found` and `OpenNode.listed`.
Forced = tuple[int, Array, Array]


@dataclass(frozen=True)
class PairSearch:
    """It is sent to the rows, so that only its answer comes back."""

    params: GrowParams
    data: CodedTable
    found: Array
    listed: Array
    total: Floats
    bit: float

    def __call__(self, sample: Chunk) -> Forced | None:
        """The sample's weights are filled in, class weights included."""
        size = len(sample.codes)
        if size < 2:
            return None
        data = self.data._replace(codes=sample.codes + 1)
        opened = workspace.new_open_node(data, len(self.total) - 2, size)
        state = opened.state[0]
        state["size"], state["bit"] = size, self.bit
        state["unweighted"] = (sample.weights == 1).all()
        opened.found[:], opened.listed[:], opened.total[:] = self.found, self.listed, self.total
        opened.weight[:] = sample.weights
        opened.label[:] = sample.labels if len(sample.labels) else 0
        if len(sample.targets):
            mean = np.average(sample.targets, weights=sample.weights)
            opened.amount[:] = sample.weights * (sample.targets - mean)
        buffers = RowBuffers(
            np.arange(size, dtype=np.uint32), np.empty(0), np.empty((0, 0), np.int64)
        )
        force_best_pair(self.params, data, buffers, opened)
        return (
            (int(state["forced"]), opened.found, opened.listed) if state["forced"] > FREE else None
        )
