"""auto's search for two columns that help only together, run on a sample of a node's rows."""

from dataclasses import dataclass

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.kernels.layout import FREE, Arena, Data, Rules
from plaintree.kernels.levels import Chunk
from plaintree.learn import workspace
from plaintree.learn.pairs import force_best_pair

Forced = tuple[int, Array, Array]  # A column that must win, then `Visit.found` and `Visit.listed`.


@dataclass(frozen=True)
class PairSearch:
    """It is sent to the rows, so that only its answer comes back."""

    rules: Rules
    data: Data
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
        visit = workspace.new_visit(data, len(self.total) - 2, size)
        state = visit.state[0]
        state["size"], state["bit"], state["plain"] = size, self.bit, (sample.weights == 1).all()
        visit.found[:], visit.listed[:], visit.total[:] = self.found, self.listed, self.total
        visit.weight[:], visit.label[:] = sample.weights, sample.labels if len(sample.labels) else 0
        if len(sample.targets):
            mean = np.average(sample.targets, weights=sample.weights)
            visit.amount[:] = sample.weights * (sample.targets - mean)
        arena = Arena(np.arange(size, dtype=np.uint32), np.empty(0), np.empty((0, 0), np.int64))
        force_best_pair(self.rules, data, arena, visit)
        return (int(state["forced"]), visit.found, visit.listed) if state["forced"] > FREE else None
