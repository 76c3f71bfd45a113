"""Fit a tree, and turn the learner's log of the fit into the numbers of the worked steps."""

from dataclasses import replace

import numpy as np

from plaintree.arrays import Mask
from plaintree.data.table import Table
from plaintree.errors import PlaintreeError
from plaintree.explain.wording import conjunction
from plaintree.kernels.criteria import GAIN_RATIO
from plaintree.kernels.layout import MULTIWAY, SHARE, GrowParams
from plaintree.learn.checks import checked
from plaintree.learn.few_rows import has_few_rows
from plaintree.learn.fit_log import FitLog, NodeLog
from plaintree.learn.pipeline import finds_cp
from plaintree.learn.recipes import Recipe
from plaintree.learners.dispatch import learn
from plaintree.options import Options
from plaintree.teaching.tallies import Tallies
from plaintree.teaching.trials import HeldOutScores
from plaintree.teaching.worked import NodeSteps, Pruned, WorkedCandidate, WorkedFit
from plaintree.tree.conditions import walk_conditions
from plaintree.tree.edit import subtree_sums
from plaintree.tree.model import Model

_ROWS_WORTH_LISTING = 40


def logged_fit(table: Table, options: Options, depth: int | None) -> tuple[Model, FitLog]:
    """The fitted tree, and the log of its top `depth` levels; None logs them all."""
    if options.criterion == "poisson":
        raise PlaintreeError("The steps are not worked for the Poisson criterion: use fit.")
    log = FitLog(None if depth is None else depth - 1)
    return learn(table, options, log=log), log


def worked_fit(table: Table, options: Options, model: Model, log: FitLog) -> WorkedFit:
    grown, recipe, options = log.grown, log.recipe, checked(table, options)
    assert grown is not None
    assert recipe is not None
    weights = np.ones(table.n_rows) if log.weights is None else log.weights
    # The grower's weights average 1; the model's are the user's own.
    root = log.nodes[0]
    weights = weights * (grown.weights[0].sum() / (weights[root.rows] @ root.fractions))
    changed = {event.node for event in log.events}
    is_early = options.prune == "early_stopping"
    reached = _reached(grown, changed if is_early else set())
    places = _places(
        grown, reached, {*changed, *log.nodes, *(log.held_out.saved if log.held_out else ())}
    )
    held_out = HeldOutScores(grown, log.held_out)
    trials = held_out.trials(places, is_early)
    sizes, nodes = subtree_sums(grown, reached), []
    for node in filter(log.nodes.__contains__, places):
        seen = log.nodes[node]
        steps = _node_steps(grown, node, seen, Tallies(table, recipe, seen, weights), *places[node])
        nodes.append(
            replace(
                steps,
                pruned=node in changed,
                hidden=int(sizes[node]) - 1 if steps.depth == log.max_depth else 0,
                row_numbers=_row_numbers(table, seen),
                trial=trials.get(node) if is_early else None,
            )
        )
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
        if event.node in places
    ]
    params, pruner = recipe.params, options.prune if isinstance(options.prune, str) else None
    few_rows = options.sizes_itself and has_few_rows(table)
    return WorkedFit(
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
        trials=list(trials.values()),
        scores_accuracy=held_out.are_accuracies,
        unpruned_score=held_out.unpruned,
    )


def _reached(grown: Model, stopped: set[int]) -> Mask:
    """The nodes that growth comes to, if it goes no further than those that are `stopped`."""
    reached, goes_on = np.ones((2, grown.n_nodes), np.bool_)
    goes_on[list(stopped)] = False
    for span in grown.nodes_by_depth[1:]:
        reached[span] = (reached & goes_on)[grown.parent[span]]
    return np.asarray(reached)


def _places(grown: Model, reached: Mask, wanted: set[int]) -> dict[int, tuple[int, str]]:
    """The number and the path of each wanted node, in reading order."""
    walked = (each for each in walk_conditions(grown) if reached[each[0]])
    return {
        node: (number, conjunction(conditions.values()))
        for number, (node, _, conditions) in enumerate(walked, 1)
        if node in wanted
    }


def _row_numbers(table: Table, seen: NodeLog) -> dict[int, float]:
    if table.n_rows > _ROWS_WORTH_LISTING:
        return {}
    numbers = table.data_rows[seen.rows] + 1
    return dict(sorted(zip(numbers.tolist(), seen.fractions.round(12).tolist(), strict=True)))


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
