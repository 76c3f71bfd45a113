"""Why a node is a leaf, and why it gives its answer."""

from plaintree.teaching.arithmetic import Arithmetic
from plaintree.teaching.terms import rows_text
from plaintree.teaching.worked import NodeSteps
from plaintree.text import format_count, format_mean, phrase, sentences
from plaintree.tree.conditions import format_level


def leaf_text(maths: Arithmetic, node: NodeSteps) -> str:
    """Also for a node that pre-pruning would not split, which has no `reason`."""
    answer = (
        format_level(node.prediction)
        if maths.working.schema.classes
        else format_mean(float(node.prediction), node.impurity**0.5)
    )
    target = maths.working.schema.target
    opening = phrase("Leaf: {target} = {answer}.", target=target, answer=answer)
    why = "" if node.reason in ("empty", "pure") else _why_this_answer(node)
    return sentences(opening, why_not_split(maths, node), why)


def why_not_split(maths: Arithmetic, node: NodeSteps) -> str:
    limits, impurity = maths.working.limits, maths.terms.impurity
    match node.reason:
        case None:
            return phrase("The held-out rows do no better with the split, so it is not made.")
        case "empty":
            return phrase("No training row has this value, so the leaf takes its parent's answer.")
        case "pure" if maths.working.schema.classes:
            return phrase(
                "Every row is of one class, so the {impurity} is 0 and nothing is left to gain.",
                impurity=impurity,
            )
        case "pure":
            return phrase(
                "Every row has the same value, so the {impurity} is 0 and nothing is left to gain.",
                impurity=impurity,
            )
        case "too deep":
            depth = f"{limits['max_depth']:g}"
            return phrase("The path is as long as max_depth = {depth} allows.", depth=depth)
        case "too few rows" if format_count(limits["min_split"]) == "1":
            return phrase("A node needs more than 1 row to be split (min_split).")
        case "too few rows":
            rows = rows_text(limits["min_split"])
            return phrase("A node needs at least {rows} to be split (min_split).", rows=rows)
        case "little risk":
            return phrase("It errs so little that pruning would remove any split of it.")
    if not node.candidates:
        if node.too_small:
            return phrase("Every split would leave too few rows in a branch.")
        return phrase("No column can tell these rows apart.")
    if maths.by_ratio and node.average_gain is None and _any_gains(node):
        return phrase(
            "Only columns with many values gain anything. C4.5 leaves those out of the average "
            "gain, and with no average to reach, it makes no split."
        )
    if limits.get("min_gain", 0) > 0:
        return phrase(
            "No split gains as much as min_gain = {gain}.", gain=f"{limits['min_gain']:g}"
        )
    if any(each.charge for each in node.candidates.values()):
        return phrase("No split gains more than its penalty.")
    return phrase("No split gains anything.")


def _any_gains(node: NodeSteps) -> bool:
    return any(each.net_gain > 1e-9 for each in node.candidates.values())


def _why_this_answer(node: NodeSteps) -> str:
    counts = node.group.counts
    if not counts:
        return phrase("The answer is the mean.")
    most = max(counts.values())
    leaders = [label for label, count in counts.items() if count >= most * (1 - 1e-9)]
    if node.prediction not in leaders:
        return phrase(
            "The answer is not the most common class, but the one whose errors cost least."
        )
    if len(leaders) > 1:
        return phrase("The most common classes tie, and a tie goes to the first.")
    return phrase("The answer is the most common class.")
