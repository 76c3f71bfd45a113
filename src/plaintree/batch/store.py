"""What the learner needs from wherever the rows are."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from plaintree.batch.counting import CountRequest, NodeCounts
from plaintree.batch.encoder import BatchEncoder
from plaintree.batch.summary import Plan, TableSummary
from plaintree.data.roles import Roles
from plaintree.kernels.batch_counts import Chunk

Answer = TypeVar("Answer")
Report = Callable[[float], None]  # Hears of each count of rows that a pass has got through.


class Store(Protocol):
    """Each method is one pass over the rows. They are first called in this order."""

    @property
    def header(self) -> Sequence[str]:
        """Known without a pass."""

    @property
    def notes(self) -> Sequence[str]:
        """What reading changed or left out."""

    def measure(self, roles: Roles, report: Report) -> int:
        """The count of rows."""

    def survey(
        self, plan: Plan, conclude: Callable[[TableSummary], BatchEncoder], report: Report
    ) -> BatchEncoder:
        """`conclude` runs where the rows are, since a survey holds a sample of their values."""

    def encode(self, encoder: BatchEncoder, report: Report) -> None: ...

    def count(self, request: CountRequest, report: Report) -> NodeCounts: ...

    def consult(self, request: CountRequest, judge: Callable[[Chunk], Answer]) -> Answer:
        """Show `judge` the few rows that reach the request's one place, where the rows are."""
