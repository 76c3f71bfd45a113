"""Make a tree of one split, with a place for every row, as the learner would."""

from dataclasses import replace

import numpy as np

from plaintree.arrays import Array, Floats, Ints
from plaintree.data.frames import listed
from plaintree.data.values import quoted
from plaintree.errors import PlaintreeError
from plaintree.kernels.layout import LEARN, N_COMPETITORS, SHARE
from plaintree.learn.recipes import Recipe
from plaintree.shaping.node_search import NodeSearch, Split
from plaintree.shaping.recount import scores_of
from plaintree.shaping.sample import Sample
from plaintree.tree.edit import rebuild
from plaintree.tree.model import BLEND, PASS, TEST, Model
from plaintree.tree.monotone import directions
from plaintree.tree.router import Router

_TIED = 1e-10  # As a share of the node's weight.


def outline(model: Model, split: Split) -> Model:
    """The split alone, under the model's schema. Its counts are yet to be filled in."""
    size = split.n_branches + 1
    stump = rebuild(model, np.zeros(size, np.int64), np.zeros(size, np.int64))
    stump.nodes["n_children"][0], stump.nodes["n_tests"][0] = split.n_branches, 1
    test = np.zeros(1, TEST)
    test["column"], test["cut"], test["strict"] = split.column, split.cut, split.strict
    test["blank"] = split.blank if split.blank >= 0 else PASS
    test["unseen"], test["rest"], test["n_levels"] = PASS, PASS, len(split.levels)
    return replace(stump, tests=test, levels=split.levels)


def stump_of(
    model: Model, split: Split, sample: Sample, search: NodeSearch, recipe: Recipe, node: int
) -> Model:
    """`outline`, with the places of blanks and new values. `node` is for messages."""
    if recipe.params.blanks != LEARN:
        split = replace(split, blank=-1)
    stump, values = outline(model, split), sample.columns([split.column])
    branches = Router(stump).route(values, sample.size).ends - 1
    votes = None if model.is_poisson else sample.weights
    unplaced, *placed = np.bincount(branches + 1, votes, stump.n_nodes).tolist()
    weight = np.array(placed, np.float64)
    column = model.schema.columns[split.column]
    if len(split.levels) and column.name in directions(model):
        raise PlaintreeError(
            f"The tree is monotone in {quoted(column.name)}, so that takes a cut, not groups."
        )
    if len(split.levels):
        codes = values[split.column][branches < 0]
        if strays := [column.levels[code] for code in np.unique(codes[codes >= 0]).tolist()]:
            raise PlaintreeError(
                f"at puts {listed(strays)} in no group, but node {node} has such rows."
            )
    if np.count_nonzero(weight) < 2:
        raise PlaintreeError(
            f"That split on {quoted(column.name)} does not part the rows of node {node}: "
            f"{'all that have a value go one way' if weight.any() else 'none has a value'}."
        )
    if recipe.params.blanks == LEARN and split.blank < 0 and unplaced:
        sums = _sums(model, sample, branches, split.n_branches)
        added = scores_of(sums[1:] + sums[0], model.criterion) - scores_of(
            sums[1:], model.criterion
        )
        split = replace(split, blank=int(added.argmax()))
        weight[split.blank] += unplaced
    heaviest = int(np.argmax(weight >= weight.max() - _TIED * weight.sum()))
    tests, levels = search.tests(split, branches, heaviest)
    stump.nodes["n_tests"][0] = len(tests)
    stump.nodes["fallback"][0] = BLEND if recipe.params.blanks == SHARE else heaviest
    return replace(stump, tests=tests, levels=levels)


def name_competitors(nodes: Array, column: int, search: NodeSearch) -> None:
    """Write the best splits on other columns into the first of `nodes`."""
    others = [each for each in search.best_splits if each.split.column != column and each.gain > 0]
    for place, other in enumerate(others[:N_COMPETITORS]):
        nodes["competitor_column"][0, place] = other.split.column
        nodes["competitor_gain"][0, place] = other.gain
        nodes["competitor_cut"][0, place] = other.split.cut


def _sums(model: Model, sample: Sample, branches: Ints, n_branches: int) -> Floats:
    """(branches + 1, classes + 2), as the kernels have them; first, the rows with no branch."""
    weights, width = sample.weights, model.rows.shape[1]
    weight = np.bincount(branches + 1, weights, n_branches + 1)
    if model.schema.classes:
        cells = (branches + 1) * width + sample.target
        amounts = np.bincount(cells, weights, (n_branches + 1) * width).reshape(-1, width)
    else:
        errors = sample.target - (
            0 if model.is_poisson else np.average(sample.target, weights=weights)
        )
        errors = errors if weights is None else errors * weights
        amounts = np.bincount(branches + 1, errors, n_branches + 1)
    return np.column_stack([amounts, weight, weight]).astype(np.float64)
