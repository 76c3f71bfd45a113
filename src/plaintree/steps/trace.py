"""Fit a tree, and turn the learner's log of the fit into the numbers of the worked steps."""

from dataclasses import replace

import numpy as np

from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.explain.wording import conjunction
from plaintree.kernels.criteria import GAIN_RATIO
from plaintree.kernels.layout import MULTIWAY, SHARE, GrowParams
from plaintree.learn.checks import checked
from plaintree.learn.fit_log import FitLog, NodeLog
from plaintree.learn.folds import FEW_ROWS
from plaintree.learn.pipeline import finds_cp
from plaintree.learn.recipes import Recipe
from plaintree.learners.dispatch import learn
from plaintree.options import Options
from plaintree.steps.tallies import Tallies
from plaintree.steps.worked import NodeSteps, Pruned, WorkedCandidate, WorkedFit
from plaintree.tree.conditions import walk_conditions
from plaintree.tree.edit import subtree_sums
from plaintree.tree.model import Model


def trace(table: Table, options: Options, depth: int | None) -> tuple[Model, WorkedFit]:
    """The fitted tree, and the working of its top `depth` levels; None works them all."""
    log = FitLog(None if depth is None else depth - 1)
    if options.criterion == "poisson":
        raise PlaintreeError("The steps are not worked for the Poisson criterion: use fit.")
    model = learn(table, options, log=log)
    grown, recipe, options = log.grown, log.recipe, checked(table, options)
    assert grown is not None
    assert recipe is not None
    weights = np.ones(table.n_rows) if log.weights is None else log.weights
    # The grower's weights average 1; the model's are the user's own.
    root = log.nodes[0]
    weights = weights * (grown.weights[0].sum() / weights[root.rows].sum())
    changed = {event.node for event in log.events}
    sizes = subtree_sums(grown, np.ones(grown.n_nodes))
    nodes, places = [], {}
    for number, (node, _, conditions) in enumerate(walk_conditions(grown), 1):
        if node in changed or node in log.nodes:
            places[node] = number, conjunction(conditions.values())
        if node in log.nodes:
            tallies = Tallies(table, recipe, log.nodes[node], weights)
            steps = _node_steps(grown, node, log.nodes[node], tallies, *places[node])
            hidden = int(sizes[node]) - 1 if steps.depth + 1 == depth else 0
            nodes.append(replace(steps, pruned=node in changed, hidden=hidden))
    pruning = [
        Pruned(
            *places[event.node],
            grown.split_at(event.node).column.name,
            float(grown.rows[event.node].sum()),
            event.step,
            event.raised,
            event.figures,
        )
        for event in log.events
    ]
    params, pruner = recipe.params, options.prune if isinstance(options.prune, str) else None
    few_rows = options.sizes_itself and table.n_rows < FEW_ROWS
    return model, WorkedFit(
        table.schema,
        model.algorithm,
        grown.criterion,
        table.n_rows,
        not np.allclose(weights, 1, rtol=1e-9, atol=0),
        {"max_depth": params.max_depth, "min_split": params.min_split, "min_gain": params.min_gain},
        nodes,
        log.pruner if few_rows else pruner,
        finds_cp(options) and not few_rows,
        pruning,
        grown.n_leaves,
        model.n_leaves,
        table.notes,
        multiway=recipe.categories == MULTIWAY,
        few_rows=few_rows,
        simplicity=log.simplicity,
        measure=log.measure,
        searched=log.searched,
        sampled=log.sampled,
        monotone=tuple(name for name, _ in recipe.monotone),
    )


def _node_steps(
    grown: Model, node: int, seen: NodeLog, tallies: Tallies, number: int, path: str
) -> NodeSteps:
    schema = grown.schema
    group = tallies.group(path or "all rows", tallies.total)
    steps = NodeSteps(
        number,
        int(grown.depths[node]),
        path,
        group,
        dict(zip(schema.classes, grown.rows[node].tolist(), strict=False)),
        grown.predictions[node],
        reason=seen.reason,
    )
    if seen.reason not in (None, "no split", "little gain"):
        return steps
    params = tallies.recipe.params
    tolerance = params.tolerance * (1.0 if schema.classes else group.impurity)
    candidates = [tallies.candidate(found) for found in seen.candidates]
    average = None
    if params.criterion == GAIN_RATIO:
        average, candidates = _held_to_average(params, seen, candidates, tolerance)
    tried = {found.column for found in seen.candidates}
    untried = {i: tallies.is_constant(i) for i in range(len(schema.columns)) if i not in tried}
    steps = replace(
        steps,
        candidates={each.column: each for each in candidates},
        constant=tuple(schema.columns[i].name for i, constant in untried.items() if constant),
        too_small=tuple(schema.columns[i].name for i, constant in untried.items() if not constant),
        average_gain=average,
    )
    return (
        steps if seen.reason else _with_winner(steps, grown, node, seen, tallies.recipe, tolerance)
    )


def _held_to_average(
    params: GrowParams, seen: NodeLog, candidates: list[WorkedCandidate], tolerance: float
) -> tuple[float | None, list[WorkedCandidate]]:
    """The average gain that `kernels.search.choose_column` asks for, and who reaches it."""
    counted = [
        found.gain
        for found in seen.candidates
        if found.averaged and (found.gain > tolerance or not (found.n_cuts or found.penalty))
    ]
    average = sum(counted) / len(counted) if counted else None
    floor = np.inf if average is None else average - params.average_slack - tolerance
    floor = max(floor, params.min_gain - tolerance if params.min_gain else tolerance)
    return average, [replace(each, eligible=each.net_gain >= floor) for each in candidates]


def _with_winner(
    steps: NodeSteps, grown: Model, node: int, seen: NodeLog, recipe: Recipe, tolerance: float
) -> NodeSteps:
    winner, *surrogates = (test.column.name for test in grown.tests_at(node))
    scores = {
        name: each.gain_ratio if recipe.params.criterion == GAIN_RATIO else each.net_gain
        for name, each in steps.candidates.items()
        if each.eligible or name == winner
    }
    best = scores.pop(winner)
    ties = (name for name, score in scores.items() if abs(score - best) <= tolerance)
    shared = recipe.params.blanks == SHARE
    asked_for = node == 0 and recipe.first_split is not None
    return replace(
        steps,
        winner=winner,
        ties=() if seen.looked_ahead or asked_for else tuple(ties),
        asked_for=asked_for,
        looked_ahead=seen.looked_ahead,
        blanks_go="shared" if shared else "surrogates" if surrogates else "default",
        surrogates=tuple(surrogates),
    )
