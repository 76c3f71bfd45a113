"""Recount a tree with pandas, from its decoded tests alone."""

import numpy as np
import pandas as pd

from plaintree.tree.model import BLEND, PASS


def outcomes(test, frame):
    """What one test says of each row: a branch, PASS or STOP."""
    column = test.column
    cells = frame[column.name].astype(object)
    codes = {level: code for code, level in enumerate(column.levels)}

    def outcome(cell):
        if pd.isna(cell):
            return test.blank
        if test.branches is not None:
            return test.branches[codes[cell]] if cell in codes else test.unseen
        if isinstance(cell, pd.Timestamp):
            cell = cell.value // (86_400 * 10**9 if column.kind == "date" else 1000)
        is_low = cell < test.cut if test.strict else cell <= test.cut
        return test.low if is_low else 1 - test.low

    return pd.Series([outcome(cell) for cell in cells], frame.index, dtype=int)


def parts_by_node(model, frame, weights):
    """For each node, the part of every row that reaches it, and the split's own branches."""
    parts, placed = {0: pd.Series(1.0, frame.index)}, {}
    for node in np.flatnonzero(model.nodes["n_children"]):
        split, *surrogates = model.tests_at(node)
        branch = placed[node] = outcomes(split, frame)
        for surrogate in surrogates:
            branch = branch.where(branch != PASS, outcomes(surrogate, frame))
        branch = branch.where(branch != PASS, model.nodes["fallback"][node])
        weight = parts[node] * weights
        known = weight[branch >= 0].sum()
        for number, child in enumerate(model.children(node)):
            share = weight[branch == number].sum() / known if known else model.nodes["share"][child]
            parts[child] = parts[node] * ((branch == number) + (branch == BLEND) * share)
    return parts, placed


def impurity_sum(model, target, weight):
    """Weight times impurity."""
    if not weight.sum():
        return 0.0
    if model.is_poisson:
        mean = np.average(target, weights=weight)
        return float(
            2 * (weight * target * np.log(target.where(target > 0, 1) / (mean or 1))).sum()
        )
    if not model.schema.classes:
        return float((weight * (target - np.average(target, weights=weight)) ** 2).sum())
    shares = weight.groupby(target).sum() / weight.sum()
    shares = shares[shares > 0]
    impurity = 1 - (shares**2).sum() if model.criterion == "gini" else -shares @ np.log2(shares)
    return float(weight.sum() * impurity)


def gain_of(model, target, weight, branch):
    known = weight * (branch >= 0)
    after = sum(impurity_sum(model, target, weight * (branch == b)) for b in set(branch) if b >= 0)
    return (impurity_sum(model, target, known) - after) / (weight.sum() or 1)


def assert_counts_are_true(tree, frame, weights=1.0, gains_from=None):
    """Gains and agreements are checked too for the subtree at `gains_from`."""
    model, target = tree._model, frame[tree.target]
    if exposure := (model.fit_options or {}).get("exposure"):
        target, weights = target / frame[exposure], weights * frame[exposure]
    parts, placed = parts_by_node(model, frame, weights)
    close = {"rtol": 1e-6, "atol": 1e-7}
    for node, part in parts.items():
        weight = part * weights
        if model.schema.classes:
            for stored, amounts in ((model.rows, part), (model.weights, weight)):
                by_class = amounts.groupby(target).sum().reindex(tree.classes, fill_value=0)
                np.testing.assert_allclose(stored[node], by_class, **close)
            if weight.sum() and model.algorithm != "auto" and not is_monotone(model):
                np.testing.assert_allclose(model.values[node], by_class / weight.sum(), **close)
            continue
        np.testing.assert_allclose(model.rows[node], part.sum(), **close)
        np.testing.assert_allclose(model.weights[node], weight.sum(), **close)
        if weight.sum():
            mean = np.average(target, weights=weight)
            spread = np.average((target - mean) ** 2, weights=weight) ** 0.5
            deviance = impurity_sum(model, target, weight) / weight.sum() * model.is_poisson
            np.testing.assert_allclose(model.nodes["deviance"][node], deviance, **close)
            np.testing.assert_allclose(model.means[node], mean, **close)
            np.testing.assert_allclose(model.nodes["spread"][node], spread, **close)
    for node in [] if gains_from is None else model.walk(gains_from):
        if node in placed:
            weight, branch = parts[node] * weights, placed[node]
            gain = gain_of(model, target, weight, branch)
            np.testing.assert_allclose(model.nodes["gain"][node], gain, **close)
            for surrogate in model.tests_at(node)[1:]:
                known = (parts[node] if model.is_poisson else weight) * (branch >= 0)
                agreed = known[outcomes(surrogate, frame) == branch].sum() / (known.sum() or 1)
                np.testing.assert_allclose(surrogate.agreement, agreed, **close)


def is_monotone(model):
    return "monotone" in (model.fit_options or {})


def assert_monotone(tree, frame, signs, rng):
    """On random pairs of rows that differ in one column. Their other cells are mixed, or blank."""
    for name, sign in signs.items():
        picks = {each: frame[each].iloc[rng.integers(len(frame), size=2000)] for each in frame}
        rows = pd.DataFrame({each: cells.reset_index(drop=True) for each, cells in picks.items()})
        rows = rows.mask(rng.random(rows.shape) < 0.15)
        values = frame[name].dropna().sort_values()
        answers = []
        for places in np.sort(rng.integers(len(values), size=(2, len(rows))), axis=0):
            rows[name] = values.iloc[places].reset_index(drop=True)
            answers.append(
                tree.predict_proba(rows)[:, tree.classes.index(tree.positive)]
                if tree.classes
                else tree.predict(rows)
            )
        assert (sign * (answers[1] - answers[0]) >= 0).all()


def as_columns(frame):
    """Lists of plain values, as the checks of exports take them."""

    def plain(cell):
        if isinstance(cell, pd.Timestamp):
            return cell.date()
        return None if pd.isna(cell) else cell.item() if isinstance(cell, np.generic) else cell

    return {name: [plain(cell) for cell in frame[name].astype(object)] for name in frame}
