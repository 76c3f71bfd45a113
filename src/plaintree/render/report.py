"""One HTML page that holds a tree and all that is needed to explore it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from plaintree.data.schema import UNSEEN
from plaintree.explain.counts import rate_text
from plaintree.explain.importances import importances
from plaintree.explain.rules import figure_formats, figure_headings, rules
from plaintree.explain.tabular import TextTable
from plaintree.render import palette
from plaintree.render.cards import Cards
from plaintree.render.compose import View, compose
from plaintree.render.fonts import Typesetter
from plaintree.render.form_fields import HINTS
from plaintree.render.page_data import page_data
from plaintree.render.pages import TREE_SCRIPTS, asset, render_page
from plaintree.render.svg import font_list
from plaintree.text import counted, format_share
from plaintree.tree.conditions import format_level
from plaintree.tree.model import Model

_SCRIPTS = ("values", "route", "panels", "main")
_MOST_RULES = 2_000
_CLASSES_ACROSS_PAPER = 8
_ALGORITHM_NAMES = {"id3": "ID3", "c45": "C4.5", "cart": "CART"}


@dataclass(frozen=True)
class Scorecard:
    """The tables of an evaluation. `summary` has a score, its baseline and its interval a row."""

    n_rows: int
    is_training: bool  # Whether these include the rows that the tree was fitted on.
    notes: Sequence[str]
    summary: TextTable
    by_class: TextTable | None = None
    confusion: TextTable | None = None


def report_html(model: Model, view: View, scores: Scorecard | None = None) -> str:
    typesetter = Typesetter()
    sideways = view.sideways
    if sideways is None:
        sideways = compose(model, view, typesetter).sideways
    cards = Cards(model, typesetter, sideways, node_numbers=view.node_numbers)
    data = page_data(cards, view.max_depth)
    return render_page(
        asset("report.html"),
        scripts=[asset(f"{name}.js") for name in (*TREE_SCRIPTS, *_SCRIPTS)],
        styles=[asset("tree.css"), asset("report.css")],
        title=view.title or f"Decision tree for {model.schema.target}",
        target=model.schema.target,
        facts=_facts(model),
        fonts=font_list(typesetter.families),
        fields=_fields(model),
        unseen=UNSEEN,
        rules=_rules(cards),
        importances=_importances(model),
        scores=scores and _scores(scores),
        notes=[*model.data_notes, *model.notes],
        data=data,
    )


def _facts(model: Model) -> list[str]:
    positive = model.positive_class if model.leads_with_risk else None
    return [
        f"{model.schema.task.title()} by {_ALGORITHM_NAMES.get(model.algorithm, model.algorithm)}",
        counted(model.n_leaves, "leaf", "leaves"),
        f"depth {model.depth:,}",
        counted(float(model.rows[0].sum()), "training row"),
        *([] if positive is None else [rate_text(model, 0, positive)]),
    ]


def _fields(model: Model) -> list[dict[str, Any]]:
    """The form's fields, in the order that the tree first asks for them."""
    asked = dict.fromkeys(model.splits["column"].tolist())
    slots = {index: slot for slot, index in enumerate(model.used_columns)}
    fields = []
    for index in asked | slots:
        column = model.schema.columns[index]
        fields.append(
            {
                "slot": slots[index],
                "name": column.name,
                "kind": column.kind,
                "hint": HINTS.get(column.kind, "(missing)"),
                "options": list(map(format_level, column.levels)) if column.has_levels else None,
                "in_split": index in asked,
            }
        )
    return fields


def _rules(cards: Cards) -> dict[str, Any]:
    model = cards.model
    every = rules(model)
    shows = figure_formats(model)
    summary = "One for each leaf."
    if len(every) > _MOST_RULES:
        summary = (
            f"The {_MOST_RULES:,} of {len(every):,} that cover most rows; "
            "the rules command lists them all."
        )
    lines = [
        {
            "number": rule.number,
            "node": rule.node,
            "conditions": list(map(str, rule.conditions)),
            "also": rule.also,
            "outcome": rule.outcome,
            "outcome_key": model.labels[rule.node] if cards.classes else rule.prediction,
            "colour": cards.colour(rule.node),
            "figures": [(getattr(rule, key), shows[key](getattr(rule, key))) for key in shows],
        }
        for rule in every.sort("rows")[:_MOST_RULES].sort("tree")
    ]
    return {
        "summary": f"{summary} Press a number to see its leaf, or a heading to sort.",
        "headers": [name[0].upper() + name[1:] for name in figure_headings(model).values()],
        "lines": lines,
        "notes": [*_lift_note(cards), *every.notes],
    }


def _lift_note(cards: Cards) -> list[str]:
    if not cards.classes or cards.words.risk is not None:  # The rules' own notes then say.
        return []
    return [
        "Lift is how many times as common its outcome is among a rule's rows as among all the "
        "training rows. At 1 the rule tells you nothing; at 2 it is twice as common."
    ]


def _scores(card: Scorecard) -> dict[str, Any]:
    return {
        "rows": counted(card.n_rows, "given row"),
        "is_training": card.is_training,
        "figures": [row for row in card.summary.rows if row[0] not in ("Leaves", "Depth")],
        "notes": [*card.summary.notes, *card.notes],
        "by_class": card.by_class,
        "confusion": card.confusion,
        "blocks": card.confusion and _blocks(card.confusion),
        "shades": card.confusion and [_shades(row[1:]) for row in card.confusion.rows],
    }


def _blocks(matrix: TextTable) -> list[range]:
    """The matrix's columns in runs that fit across a sheet of paper."""
    columns = range(1, len(matrix.headers))
    starts = range(0, len(columns), _CLASSES_ACROSS_PAPER)
    return [columns[start : start + _CLASSES_ACROSS_PAPER] for start in starts]


def _shades(cells: Sequence[str]) -> list[str]:
    """A background for each count, deeper the larger its share of the row."""
    counts = [float(cell.replace(",", "")) for cell in cells]
    return [palette.tint(palette.ACCENT, 0.4 * count / (sum(counts) or 1)) for count in counts]


def _importances(model: Model) -> dict[str, Any] | None:
    shares = importances(model)
    used = [name for name in shares if shares.n_splits[name]]
    if not used:
        return None
    longest = max(shares.values()) or 1.0
    return {
        "title": shares.title,
        "lines": [(name, format_share(shares[name]), shares[name] / longest) for name in used],
        "notes": shares._text_table().notes,
    }
