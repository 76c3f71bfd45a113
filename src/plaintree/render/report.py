"""One HTML page that holds a tree and all that is needed to explore it."""

import base64
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from typing import Any

import jinja2

from plaintree.data.schema import UNSEEN
from plaintree.explain.importances import importances
from plaintree.explain.rules import figure_formats, rules
from plaintree.explain.tabular import TextTable, visible
from plaintree.render import palette
from plaintree.render.cards import Cards
from plaintree.render.compose import View, compose
from plaintree.render.fonts import Typesetter
from plaintree.render.legend import reading_guide
from plaintree.render.page_data import page_data
from plaintree.render.svg import font_list
from plaintree.text import counted, format_share
from plaintree.tree.conditions import format_level
from plaintree.tree.model import Model

_SCRIPTS = ("elements", "route", "layout", "viewport", "tree", "panels", "main")
_MOST_RULES = 2_000
_ALGORITHM_NAMES = {"id3": "ID3", "c45": "C4.5", "cart": "CART"}
_THEME = ("ink", "muted", "rule", "wash", "paper", "accent")


@dataclass(frozen=True)
class Scorecard:
    """The tables of an evaluation. `summary` has a score, its baseline and its interval a row."""

    n_rows: int
    notes: Sequence[str]
    summary: TextTable
    by_class: TextTable | None = None
    confusion: TextTable | None = None


def report_html(model: Model, view: View, scores: Scorecard | None = None) -> str:
    typesetter = Typesetter()
    sideways = view.sideways
    if sideways is None:
        sideways = compose(model, view, typesetter).sideways
    cards = Cards(model, typesetter, sideways)
    data = page_data(cards, view.max_depth)
    script = '"use strict";\n' + "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    return _template().render(
        title=view.title or f"Decision tree for {model.schema.target}",
        target=model.schema.target,
        facts=_facts(model),
        classes=zip(cards.classes, cards.colours, strict=True),
        ramp=None if cards.classes else _ramp(cards),
        guide=reading_guide(cards),
        fonts=font_list(typesetter.families),
        fields=_fields(model),
        unseen=UNSEEN,
        rules=_rules(cards),
        importances=_importances(model),
        scores=scores and _scores(scores),
        notes=[*model.data_notes, *model.notes],
        theme={name: getattr(palette, name.upper()) for name in _THEME},
        data=data,
        style=_asset("report.css"),
        script=script,
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )


def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        # Markup is a kind of str, and is ours: only plain text can hold a user's control codes.
        finalize=lambda value: visible(value) if type(value) is str else value,
    )
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":"), "allow_nan": False}
    return environment.from_string(_asset("report.html"))


def _asset(name: str) -> str:
    return (files("plaintree.render") / "page" / name).read_text("utf-8")


def _facts(model: Model) -> list[str]:
    return [
        f"{model.schema.task.title()} by {_ALGORITHM_NAMES.get(model.algorithm, model.algorithm)}",
        counted(model.n_leaves, "leaf", "leaves"),
        f"depth {model.depth:,}",
        counted(float(model.rows[0].sum()), "training row"),
    ]


def _ramp(cards: Cards) -> dict[str, Any]:
    return {
        "low": cards.number(cards.lowest),
        "high": cards.number(cards.highest),
        "colours": palette.RAMP_STEPS,
    }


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
                "hint": "YYYY-MM-DD hh:mm:ss" if column.kind == "datetime" else "(missing)",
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
            "colour": cards.colour(rule.node),
            "figures": [(getattr(rule, key), shows[key](getattr(rule, key))) for key in shows],
        }
        for rule in every.sort("rows")[:_MOST_RULES].sort("tree")
    ]
    return {
        "summary": f"{summary} Press a number to see its leaf, or a heading to sort.",
        "headers": [name.title() for name in shows],
        "lines": lines,
        "notes": every.notes,
    }


def _scores(card: Scorecard) -> dict[str, Any]:
    return {
        "rows": counted(card.n_rows, "given row"),
        "figures": [row for row in card.summary.rows if row[0] not in ("Leaves", "Depth")],
        "notes": [*card.summary.notes, *card.notes],
        "by_class": card.by_class,
        "confusion": card.confusion,
        "shades": card.confusion and [_shades(row[1:]) for row in card.confusion.rows],
    }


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
