"""Replay a pruner's decisions on held-out rows, with the whole tree's score at each."""

from collections.abc import Mapping

from plaintree.learn.fit_log import HeldOutLog
from plaintree.teaching.worked import Trial
from plaintree.tree.model import Model


class HeldOutScores:
    """`log` is None if no rows were held out, and there are then no trials."""

    def __init__(self, grown: Model, log: HeldOutLog | None) -> None:
        self._grown, self._log = grown, log or HeldOutLog(1, 0, 0, {}, frozenset())
        self.are_accuracies = bool(grown.schema.classes) and grown.costs is None
        self.unpruned = self._score(self._log.unpruned_loss)

    def trials(self, places: Mapping[int, tuple[int, str]], from_top: bool) -> dict[int, Trial]:
        """By node. `places` has the nodes that were reached, in reading order."""
        grown, log = self._grown, self._log
        nodes = [node for node in places if node in log.saved]
        if not from_top:
            nodes.sort(key=lambda node: -grown.depths[node])
        loss, trials = log.root_loss if from_top else log.unpruned_loss, {}
        for node in nodes:
            saved, kept = log.saved[node], node in log.kept
            leaf, split = (loss, loss - saved) if from_top else (loss + saved, loss)
            column = grown.schema.names[grown.column_at(node)]
            trials[node] = Trial(*places[node], column, self._score(leaf), self._score(split), kept)
            loss = split if kept else leaf
        return trials

    def _score(self, loss: float) -> float:
        mean = max(loss, 0) / self._log.weight
        return 1 - mean if self.are_accuracies else mean
