"""How much each column matters, by shuffling it among given rows."""

from collections.abc import Mapping, Sequence

import numpy as np

from plaintree.arrays import Array, Floats
from plaintree.errors import PlaintreeError
from plaintree.evaluation.metrics import AnswerGroups
from plaintree.explain.counts import class_name
from plaintree.explain.importances import Importances, split_counts
from plaintree.tree.model import Model
from plaintree.tree.router import Routed, Router


def permutation_importances(
    model: Model,
    columns: Mapping[int, Array] | Sequence[Array],
    target: Array,
    weights: Floats | None = None,
    repeats: int = 5,
    seed: int = 0,
) -> Importances:
    """How much worse the tree scores on encoded rows when one column is shuffled among them."""
    if len(target) < 2:
        raise PlaintreeError("Shuffling a column needs at least two rows with a known target.")
    router, score = Router(model), _score_name(model, target)

    def measure(given: Mapping[int, Array]) -> float:
        return _score(score, router, router.route(given, len(target)), target, weights)

    intact = {index: columns[index] for index in model.used_columns}
    baseline, worse = measure(intact), 1.0 if score == "mean cost" else -1.0
    changes = np.zeros((len(model.schema.columns), repeats))
    chance = np.random.default_rng(seed)
    for repeat in range(repeats):
        order = chance.permutation(len(target))
        for index, column in intact.items():
            changes[index, repeat] = worse * (measure(intact | {index: column[order]}) - baseline)
    names, measured = model.schema.names, score if weights is None else f"weighted {score}"
    if score == "AUC" and model.positive_class is not None:
        measured += f" for the risk of {class_name(model, model.positive_class)}"
    return Importances(
        dict(zip(names, (changes.mean(axis=1) + 0.0).tolist(), strict=True)),
        f"The {'rise' if worse > 0 else 'fall'} in {measured}, from {baseline:.3f} on "
        f"{len(target):,} rows, when a column is shuffled",
        n_splits=split_counts(model),
        score=score,
        baseline=baseline,
        deviations=dict(zip(names, changes.std(axis=1).tolist(), strict=True)),
    )


def _score_name(model: Model, target: Array) -> str:
    """Accuracy barely moves with a rare class, and not at all if every leaf says the same."""
    if not model.schema.classes:
        return "R squared"
    if model.positive_class is not None and 0 < np.mean(target == model.positive_class) < 1:
        is_constant = np.ptp(model.labels[model.nodes["n_children"] == 0]) == 0
        if (is_constant and model.n_nodes > 1) or (model.leads_with_risk and model.costs is None):
            return "AUC"
    return "accuracy" if model.costs is None else "mean cost"


def _score(
    name: str, router: Router, routed: Routed, target: Array, weights: Floats | None
) -> float:
    model = router.model

    def mean(values: Array) -> float:
        return float(np.average(values, weights=weights))

    if name == "R squared":
        errors = mean((router.values(routed)[:, 0] - target) ** 2)
        if not (variance := mean((target - mean(target)) ** 2)):
            raise PlaintreeError(f"{model.schema.target!r} has one value, so nothing explains it.")
        return 1 - errors / variance
    if name == "AUC":
        return _risk_auc(model, routed, target == model.positive_class, weights)
    labels = router.labels(routed)
    if model.costs is None:
        return mean(labels == target)
    # A class that training never saw has no costs of its own: it is an error, and costs 1.
    return mean(np.where(target >= 0, model.costs[np.maximum(target, 0), labels], 1.0))


def _risk_auc(model: Model, routed: Routed, is_event: Array, weights: Floats | None) -> float:
    """The class of interest against all others, with the rows grouped by their answer."""
    groups = routed.ends.astype(np.int64)
    groups[routed.blended] = model.n_nodes + np.arange(len(routed.blended))
    risks = np.concatenate([model.values, routed.blends])[:, model.positive_class]
    actual = np.bincount(2 * groups + is_event, weights, 2 * len(risks)).astype(np.float64)
    probabilities = np.column_stack([1 - risks, risks])
    return AnswerGroups(probabilities, probabilities.argmax(axis=1), actual.reshape(-1, 2)).auc()
