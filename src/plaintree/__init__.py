"""Turn a real table into one decision tree that a person can read, check and deploy."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from plaintree.errors import PlaintreeError, PlaintreeWarning

if TYPE_CHECKING:
    from plaintree.api.edit import edit
    from plaintree.api.evaluate import evaluate, size_curve
    from plaintree.api.fit import fit
    from plaintree.api.hold_out import hold_out
    from plaintree.api.homework import check, from_dict
    from plaintree.api.measures import entropy, gains, gini
    from plaintree.api.stability import stability
    from plaintree.api.steps import steps
    from plaintree.api.tree import Tree, load
    from plaintree.estimators import TreeClassifier as TreeClassifier
    from plaintree.estimators import TreeRegressor as TreeRegressor
    from plaintree.read.examples import example

__version__ = "0.2.0"

# The estimators are not listed, so that `import *` works without scikit-learn.
__all__ = [
    "PlaintreeError",
    "PlaintreeWarning",
    "Tree",
    "check",
    "edit",
    "entropy",
    "evaluate",
    "example",
    "fit",
    "from_dict",
    "gains",
    "gini",
    "hold_out",
    "load",
    "size_curve",
    "stability",
    "steps",
]

# Each name is imported on first use, so that the command starts quickly.
_HOMES = {
    "Tree": "api.tree",
    "TreeClassifier": "estimators",
    "TreeRegressor": "estimators",
    "edit": "api.edit",
    "check": "api.homework",
    "entropy": "api.measures",
    "evaluate": "api.evaluate",
    "example": "read.examples",
    "fit": "api.fit",
    "from_dict": "api.homework",
    "gains": "api.measures",
    "gini": "api.measures",
    "hold_out": "api.hold_out",
    "load": "api.tree",
    "size_curve": "api.evaluate",
    "stability": "api.stability",
    "steps": "api.steps",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'plaintree' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"plaintree.{_HOMES[name]}"), name)
        return globals()[name]


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
