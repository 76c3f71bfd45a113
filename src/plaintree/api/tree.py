"""The fitted tree that users hold."""

import os
from collections.abc import Mapping
from functools import cached_property
from io import TextIOBase
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from plaintree.api.inputs import load_rows
from plaintree.api.tree_decide import DecideMethods
from plaintree.api.tree_edit import EditMethods
from plaintree.api.tree_explain import ExplainMethods
from plaintree.api.tree_export import ExportMethods
from plaintree.api.tree_plot import PlotMethods
from plaintree.arrays import Array, Floats
from plaintree.batch.lazy import is_dask_frame, lazily
from plaintree.data.row import RowEncoder, as_one_row
from plaintree.data.schema import Level, Task
from plaintree.data.table import label_array
from plaintree.errors import PlaintreeError
from plaintree.options.keywords import takes_options
from plaintree.options.table import DataOptions
from plaintree.tree.document import Document
from plaintree.tree.file import from_document, load_model, save_model, to_document, upgraded
from plaintree.tree.model import Model, require_counts
from plaintree.tree.one_row import PathEncoder
from plaintree.tree.router import Routed, Router

if TYPE_CHECKING:
    from plaintree.learn.pruning import PruningPath


class Tree(PlotMethods, ExportMethods, ExplainMethods, DecideMethods, EditMethods):
    """One decision tree, from `plaintree.fit`, `plaintree.load` or `plaintree.from_dict`.

    The methods that take `data` take anything that `fit` does, and match columns by name.
    Given one row as a dict or a list, they answer for that row alone. Given a Dask frame,
    `predict`, `predict_proba` and `apply` are lazy. Each edit returns a new tree.

    >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
    >>> print(tree)
    Classification tree for play (id3): 5 leaves, depth 2
    ...
    """

    def __init__(self, model: Model | Mapping[Any, Any]) -> None:
        if isinstance(model, Mapping):
            from plaintree.api.typed_model import typed_model

            model = typed_model(model, None, None, {})
        elif not isinstance(model, Model):
            raise PlaintreeError(
                f"A Tree comes from fit, load or from_dict, not from a {type(model).__name__}."
            )
        self._model = upgraded(model)  # A pickle from release 0.1.0 calls this with its own model.

    def __getstate__(self) -> Document:
        return to_document(self._model)

    def __setstate__(self, document: Document) -> None:
        self._model = from_document(document, "The pickled tree")

    def __str__(self) -> str:
        from plaintree.render.text import tree_text

        return tree_text(self._model)

    def __repr__(self) -> str:
        from plaintree.render.text import headline

        return f"<Tree: {headline(self._model)}>"

    @property
    def algorithm(self) -> str:
        """The learner that grew the tree.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> tree.algorithm
        'id3'
        """
        return self._model.algorithm

    @property
    def task(self) -> Task:
        """Whether the tree predicts a class or a number: "classification" or "regression".

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> tree.task
        'classification'
        """
        return self._model.schema.task

    @property
    def target(self) -> str:
        """The name of the column that the tree predicts.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> tree.target
        'play'
        """
        return self._model.schema.target

    @property
    def columns(self) -> list[str]:
        """The input columns that the tree was fitted on, whether it tests them or not.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> tree.columns
        ['outlook', 'temperature', 'humidity', 'wind']
        """
        return list(self._model.schema.names)

    @property
    def classes(self) -> list[Level]:
        """The target's classes, in their declared order or else sorted. Empty for regression.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> tree.classes
        ['no', 'yes']
        """
        return list(self._model.schema.classes)

    @property
    def positive(self) -> Level | None:
        """The class of interest: the one that was named, or else the rarer of two.

        >>> pt.fit(pt.example("play-tennis")).positive
        'no'
        """
        index = self._model.positive_class
        return None if index is None else self._model.schema.classes[index]

    @property
    def n_leaves(self) -> int:
        """The number of leaves.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> tree.n_leaves
        5
        """
        return self._model.n_leaves

    @property
    def n_nodes(self) -> int:
        """The number of nodes, leaves included.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> tree.n_nodes
        8
        """
        return self._model.n_nodes

    @property
    def depth(self) -> int:
        """The most splits on any path; 0 for a single leaf.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> tree.depth
        2
        """
        return self._model.depth

    @property
    def notes(self) -> list[str]:
        """What reading the data changed or left out, then what the learner has to say.

        >>> pt.fit(pt.example("play-tennis"), algorithm="cart").notes
        ['The tree is a single leaf...']
        """
        return [*self._model.data_notes, *self._model.notes]

    @takes_options
    def predict(self, data: Any, **options: Unpack[DataOptions]) -> Any:
        """The predicted class or number: an array for a table, and one value for one row.

        Classes have the type that they had in training; dates are ISO text. One row, given as a
        dict, needs only the columns on its own path.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> tree.predict({"outlook": "sunny", "humidity": "normal"})
        'yes'
        >>> tree.predict(pt.example("play-tennis"))[:3].tolist()
        ['no', 'no', 'yes']
        """
        if is_dask_frame(data):
            return lazily(self.predict, self._model, data, "prediction", **options)
        if not options and (row := as_one_row(data, self._model.schema)) is not None:
            node, blend = self._route_one(row)
            if blend is None:
                return self._model.predictions[node]
            classes = self._model.schema.classes
            return classes[self._model.choose_labels(blend[None])[0]] if classes else blend.item()
        routed = self._route(data, options)
        if self.task == "regression":
            answers = self._router.values(routed)[:, 0]
        else:
            answers = self._router.labels(routed, self._class_array)
        return answers if self._is_table(data, options) else answers.tolist()[0]

    @takes_options
    def predict_proba(self, data: Any, **options: Unpack[DataOptions]) -> Any:
        """The probability of each class, in the order of `classes`, for each row.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3", max_depth=1)
        >>> tree.predict_proba({"outlook": "sunny"}).tolist()
        [0.6, 0.4]
        """
        if self.task == "regression":
            raise PlaintreeError("A regression tree has no probabilities; use predict.")
        if is_dask_frame(data):
            return lazily(self.predict_proba, self._model, data, None, **options)
        if not options and (row := as_one_row(data, self._model.schema)) is not None:
            node, blend = self._route_one(row)
            return np.array(self._model.values[node]) if blend is None else blend
        values = self._router.values(self._route(data, options))
        return values if self._is_table(data, options) else values.ravel()

    @takes_options
    def apply(self, data: Any, **options: Unpack[DataOptions]) -> Any:
        """The node where each row ends. Nodes are numbered level by level from the root, 0.

        A row that stops early, or that is shared among branches, ends at that inner node.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> tree.apply({"outlook": "overcast"})
        1
        """
        if is_dask_frame(data):
            return lazily(self.apply, self._model, data, "node", **options)
        if not options and (row := as_one_row(data, self._model.schema)) is not None:
            return self._route_one(row)[0]
        ends = self._route(data, options).ends
        return ends if self._is_table(data, options) else int(ends[0])

    def to_dict(self) -> Any:
        """The tree as nested dicts: `{column: {value: subtree or label}}`.

        A branch that takes more than one value is keyed by its condition, such as `"<= 2.5"`.
        A tree of one leaf is just its label.

        >>> pt.fit(pt.example("play-tennis"), algorithm="id3", max_depth=1).to_dict()
        {'outlook': {'overcast': 'yes', 'rain': 'yes', 'sunny': 'no'}}
        """
        from plaintree.render.nested import nested_dict

        return nested_dict(self._model)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the tree as one JSON file, which `plaintree.load` reads.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> tree.save("tennis.json")
        """
        save_model(self._model, path)

    def pruning_path(self) -> "PruningPath":
        """The trees that cost-complexity pruning can leave, from one leaf up to this tree.

        Each is `(cp, n_leaves, relative_error)`. The error is on the training rows, as a share of
        the error of a single leaf.

        >>> tree = pt.fit(pt.example("play-tennis"), algorithm="id3")
        >>> [step.n_leaves for step in tree.pruning_path()]
        [1, 5]
        """
        from plaintree.learn.pruning import pruning_path

        require_counts(self._model, "pruning_path")
        return pruning_path(self._model)

    @cached_property
    def _router(self) -> Router:
        return Router(self._model)

    @cached_property
    def _row_encoder(self) -> RowEncoder:
        return PathEncoder(self._router)

    @cached_property
    def _class_array(self) -> Array:
        return label_array(self._model.schema.classes)

    def _is_table(self, data: Any, options: Mapping[str, Any]) -> bool:
        return as_one_row(data, self._model.schema, options.get("columns")) is None

    def _route(self, data: Any, options: Mapping[str, Any]) -> Routed:
        rows = load_rows(self._model, data, options)
        return self._router.route(rows.columns, rows.n_rows, options.get("threads"))

    def _route_one(self, given: Mapping[Any, Any]) -> tuple[int, Floats | None]:
        """Where one row ends, and its blended values if it is shared among branches there."""
        row = self._row_encoder(given)
        node, is_blended = self._router.descend(row)
        blend = self._model.blended(self._router.blend(row)) if is_blended else None
        row.warn_of_unseen()
        return node, blend


def load(path: str | os.PathLike[str] | TextIOBase) -> Tree:
    """Read a tree that `Tree.save` wrote, from its path or from an open text file.

    The file is checked, and no code in it is ever run.

    >>> pt.fit(pt.example("play-tennis"), algorithm="id3").save("tennis.json")
    >>> pt.load("tennis.json").n_leaves
    5
    """
    return Tree(load_model(path))
