"""Fit a tree, and turn the learner's record of the fit into the numbers of the worked steps."""

from dataclasses import replace

import numpy as np

from plaintree.data.table import Table
from plaintree.explain.conditions import walk_conditions
from plaintree.explain.steps import Candidate, NodeSteps, Pruned, Working
from plaintree.explain.wording import joined
from plaintree.kernels.layout import MULTIWAY, SHARE, Rules
from plaintree.learn.checks import checked
from plaintree.learn.fitting import learn
from plaintree.learn.options import Options
from plaintree.learn.recipes import Recipe
from plaintree.learn.record import NodeRecord, Record
from plaintree.learn.reshape import subtree_sums
from plaintree.learn.sizing import FEW_ROWS, simplicity_for
from plaintree.learn.tallies import Tallies
from plaintree.tree.model import Model


def trace(table: Table, options: Options, depth: int | None) -> tuple[Model, Working]:
    """The fitted tree, and the working of its top `depth` levels; None works them all."""
    record = Record(None if depth is None else depth - 1)
    model = learn(table, options, record=record)
    grown, recipe, options = record.grown, record.recipe, checked(table, options)
    assert grown is not None
    assert recipe is not None
    weights = np.ones(table.n_rows) if record.weights is None else record.weights
    # The grower's weights average 1; the model's are the user's own.
    root = record.nodes[0]
    weights = weights * (grown.weights[0].sum() / weights[root.rows].sum())
    changed = {verdict.node for verdict in record.verdicts}
    sizes = subtree_sums(grown, np.ones(grown.n_nodes))
    nodes, places = [], {}
    for number, (node, _, conditions) in enumerate(walk_conditions(grown), 1):
        if node in changed or node in record.nodes:
            places[node] = number, joined(conditions.values())
        if node in record.nodes:
            tallies = Tallies(table, recipe, record.nodes[node], weights)
            steps = _node_steps(grown, node, record.nodes[node], tallies, *places[node])
            hidden = int(sizes[node]) - 1 if steps.depth + 1 == depth else 0
            nodes.append(replace(steps, pruned=node in changed, hidden=hidden))
    pruning = [
        Pruned(
            *places[verdict.node],
            grown.split_at(verdict.node).column.name,
            float(grown.rows[verdict.node].sum()),
            verdict.step,
            verdict.raised,
            verdict.figures,
        )
        for verdict in record.verdicts
    ]
    rules, pruner = recipe.rules, options.prune if isinstance(options.prune, str) else None
    few_rows = options.sizes_itself and table.n_rows < FEW_ROWS
    if few_rows:
        pruner = "pessimistic" if table.schema.classes else None
    return model, Working(
        table.schema,
        model.algorithm,
        grown.criterion,
        table.n_rows,
        not np.allclose(weights, 1, rtol=1e-9, atol=0),
        {"max_depth": rules.max_depth, "min_split": rules.min_split, "min_gain": rules.min_gain},
        nodes,
        pruner,
        options.cp == "cv" or (options.cp is None and options.algorithm != "cart"),
        pruning,
        grown.n_leaves,
        model.n_leaves,
        table.notes,
        multiway=recipe.categories == MULTIWAY,
        few_rows=few_rows,
        simplicity=simplicity_for(table.schema.task, options.simplicity, options.max_leaves)
        if options.sizes_itself and not few_rows
        else None,
        has_costs=model.costs is not None,
    )


def _node_steps(
    grown: Model, node: int, seen: NodeRecord, tallies: Tallies, number: int, path: str
) -> NodeSteps:
    schema = grown.schema
    group = tallies.group(path or "all rows", tallies.total)
    steps = NodeSteps(
        number,
        int(grown.depths[node]),
        path,
        group,
        dict(zip(schema.classes, grown.rows[node].tolist(), strict=False)),
        schema.classes[grown.labels[node]] if schema.classes else float(grown.values[node, 0]),
        reason=seen.reason,
    )
    if seen.reason not in (None, "no split", "little gain"):
        return steps
    rules = tallies.recipe.rules
    tolerance = rules.tolerance * (1.0 if schema.classes else group.impurity)
    candidates = [tallies.candidate(found) for found in seen.candidates]
    average = None
    if rules.ratio:
        average, candidates = _held_to_average(rules, seen, candidates, tolerance)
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
    rules: Rules, seen: NodeRecord, candidates: list[Candidate], tolerance: float
) -> tuple[float | None, list[Candidate]]:
    """The average gain that `kernels.search.choose_column` asks for, and who reaches it."""
    counted = [
        found.gain
        for found in seen.candidates
        if found.averaged and (found.gain > tolerance or not (found.n_cuts or found.charge))
    ]
    average = sum(counted) / len(counted) if counted else None
    floor = np.inf if average is None else average - rules.average_slack - tolerance
    floor = max(floor, rules.min_gain - tolerance if rules.min_gain else tolerance)
    return average, [replace(each, eligible=each.net_gain >= floor) for each in candidates]


def _with_winner(
    steps: NodeSteps, grown: Model, node: int, seen: NodeRecord, recipe: Recipe, tolerance: float
) -> NodeSteps:
    winner, *surrogates = (test.column.name for test in grown.tests_at(node))
    scores = {
        name: each.gain_ratio if recipe.rules.ratio else each.net_gain
        for name, each in steps.candidates.items()
        if each.eligible or name == winner
    }
    best = scores.pop(winner)
    ties = (name for name, score in scores.items() if abs(score - best) <= tolerance)
    shared = recipe.rules.blanks == SHARE
    return replace(
        steps,
        winner=winner,
        ties=() if seen.by_pair else tuple(ties),
        looked_ahead=seen.by_pair,
        blanks_go="shared" if shared else "surrogates" if surrogates else "default",
        surrogates=tuple(surrogates),
    )
