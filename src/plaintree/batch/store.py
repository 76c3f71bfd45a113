"""What the learner needs from wherever the rows are."""

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from plaintree.batch.codebook import Codebook
from plaintree.batch.counting import Question, Tally
from plaintree.batch.roles import Roles
from plaintree.batch.survey import Plan, Survey
from plaintree.data.files.source import Source
from plaintree.data.frames import listed
from plaintree.kernels.levels import Chunk

Verdict = TypeVar("Verdict")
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
        self, plan: Plan, conclude: Callable[[Survey], Codebook], report: Report
    ) -> Codebook:
        """`conclude` runs where the rows are, since a survey holds a sample of their values."""

    def encode(self, codebook: Codebook, report: Report) -> None: ...

    def count(self, question: Question, report: Report) -> Tally: ...

    def consult(self, question: Question, judge: Callable[[Chunk], Verdict]) -> Verdict:
        """Show `judge` the few rows that reach the question's one place, where the rows are."""


def check_same_columns(
    source: Source, names: Sequence[str], first: Source, header: Sequence[str]
) -> None:
    """Files that make up one table may have their columns in any order."""
    if odd := sorted(set(names) ^ set(header)):
        raise source.refusal(
            f"Its columns are not those of {first.name}: only one of them has {listed(odd)}."
        )
