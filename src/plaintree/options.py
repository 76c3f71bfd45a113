"""The options of a fit."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from plaintree.data.schema import Level

Pruner = Literal["pessimistic", "cost_complexity", "reduced_error"]


@dataclass(frozen=True)
class Options:
    """What the user asked of the learner. None leaves a choice to the algorithm."""

    algorithm: str = "auto"
    criterion: str | None = None
    max_depth: int | None = None
    max_leaves: int | None = None
    min_leaf: int | None = None
    min_split: int | None = None
    min_gain: float | None = None
    prune: Pruner | bool | None = None
    confidence: float | None = None  # Pessimistic pruning.
    cp: float | Literal["cv"] | None = None  # Cost-complexity pruning: a level, or find one.
    holdout: Any = None  # Reduced-error pruning: a share of the rows, or a `Table`.
    simplicity: float | None = None  # The share of a single leaf's error that doubling must remove.
    surrogates: int | None = None
    class_weight: Mapping[Level, float] | Literal["balanced"] | None = None
    costs: Mapping[tuple[Level, Level], float] | None = None
    threads: int | None = None
    seed: int = 0
    progress: bool | None = None

    @property
    def sizes_itself(self) -> bool:
        """Whether auto chooses its own size. `prune` must be settled, as `checked` does."""
        chooses = self.prune == "cost_complexity" and self.cp in (None, "cv")
        return self.algorithm == "auto" and chooses

    @property
    def balanced(self) -> bool:
        return isinstance(self.class_weight, str) and self.class_weight == "balanced"
