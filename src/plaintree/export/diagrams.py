"""A tree as source text for Graphviz and for Mermaid."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from plaintree.errors import warn
from plaintree.explain.counts import class_noun
from plaintree.explain.node_words import NodeWords, node_number
from plaintree.explain.tabular import visible
from plaintree.explain.wording import wrapped
from plaintree.options.values import SWITCH, whole
from plaintree.render import palette
from plaintree.render.folding import leaves_below
from plaintree.render.shading import Shading
from plaintree.text import format_count, phrase
from plaintree.tree.conditions import walk_conditions
from plaintree.tree.model import Model

_LINE_CHARACTERS = 43  # With the comma and space that follow each level.
_TINT, _RISK_TINT = 0.35, 0.6  # Dark text must stay legible on the darkest.
_DOT_STRING_CHARACTERS = 2_000  # Graphviz reads at most 16,384 bytes between two quotes.
_MERMAID_EDGES = 500  # Mermaid's default maxEdges and maxTextSize.
_MERMAID_CHARACTERS = 50_000
# Mermaid reads Markdown, HTML, icons and mathematics in a label, and drops spare spaces.
_MERMAID_SIGNS = re.compile(r"[!\"#$&*:;<>@\[\\\]^_`|~]|%(?=%)|^[-+]|[.)](?= |$)|^ | $| (?= )")
# Mermaid 11 acts on these pairs even when they are escaped, so an invisible joiner parts them.
_MERMAID_PAIRS = re.compile(r"(?<=\$)(?=\$)|(?<=ﬂ)(?=°)|(?<=¶)(?=ß)|(?<=\\)(?=n)|(?<=:)(?=fa-)")


@dataclass(frozen=True)
class _Box:
    node: int
    parent: int
    edge: list[str]
    lines: list[str]
    colour: str | None  # None for a node that asks a question.


def to_dot(model: Model, max_depth: int | None = None, node_numbers: bool = False) -> str:
    font = f'fontname="Helvetica", fontcolor="{palette.INK}"'
    lines = [
        "digraph tree {",
        "  graph [ordering=out];",
        f'  node [shape=box, style="rounded,filled", fillcolor="{palette.WASH}", '
        f'color="{palette.MUTED}", fontsize=12, {font}];',
        f'  edge [color="{palette.MUTED}", fontsize=11, {font}];',
    ]
    for box in _boxes(model, max_depth, node_numbers):
        fill = f', fillcolor="{box.colour}"' if box.colour else ""
        lines.append(f"  n{box.node} [label={_dot_label(box.lines)}{fill}];")
        if box.node:
            lines.append(f"  n{box.parent} -> n{box.node} [label={_dot_label(box.edge)}];")
    if notes := _notes(model):
        lines.append(f"  graph [label={_dot_label(notes)}, fontsize=11, {font}];")
    return "\n".join([*lines, "}\n"])


def to_mermaid(model: Model, max_depth: int | None = None, node_numbers: bool = False) -> str:
    lines = ["flowchart TD"]
    styles: dict[str, int] = {}
    for box in _boxes(model, max_depth, node_numbers):
        shape = f"[{_mermaid_label(box.lines)}]"
        if box.colour:
            shape = f"({_mermaid_label(box.lines)}):::c{styles.setdefault(box.colour, len(styles))}"
        arrow = f"n{box.parent} -->|{_mermaid_label(box.edge)}| " if box.node else ""
        lines.append(f"  {arrow}n{box.node}{shape}")
    n_edges = len(lines) - 2
    if notes := _notes(model):
        lines += [f"  notes[{_mermaid_label(notes)}]", "  style notes fill:none,stroke:none"]
    lines += [f"  classDef c{n} fill:{fill},color:{palette.INK}" for fill, n in styles.items()]
    text = "\n".join(lines) + "\n"
    if n_edges > _MERMAID_EDGES or len(text) > _MERMAID_CHARACTERS:
        warn(
            f"The diagram has {n_edges:,} edges and {len(text):,} characters. Mermaid draws at "
            f"most {_MERMAID_EDGES} and {_MERMAID_CHARACTERS:,} unless its maxEdges and "
            "maxTextSize are raised. Set max_depth (--max-depth) to draw the top of the tree."
        )
    return text


def _boxes(model: Model, max_depth: int | None, node_numbers: bool) -> Iterator[_Box]:
    """The nodes in reading order. One at `max_depth` stands for all the leaves below it."""
    whole(0).check_if_given("max_depth", max_depth)
    SWITCH.checked("node_numbers", node_numbers)
    parents, depths = model.parent.tolist(), model.depths.tolist()
    leaves, n_children = leaves_below(model), model.nodes["n_children"].tolist()
    words, shading = NodeWords(model), Shading(model)
    for node, condition, _ in walk_conditions(model):
        if max_depth is not None and depths[node] > max_depth:
            continue
        edge = wrapped(condition.predicate, _LINE_CHARACTERS) if condition else []
        lines, colour = [node_number(node)] if node_numbers else [], None
        if n_children[node] and depths[node] != max_depth:
            lines += _question_lines(words, node)
        else:
            lines += _answer_lines(words, node)
            colour = palette.tint(shading.colour(node), _TINT if words.risk is None else _RISK_TINT)
            if n_children[node]:
                lines.append(phrase("{count} leaves not shown", count=f"{leaves[node]:,}"))
        yield _Box(node, parents[node], edge, lines, colour)


def _question_lines(words: NodeWords, node: int) -> list[str]:
    model = words.model
    name = visible(model.schema.columns[model.column_at(node)].name)
    if not model.has_counts:
        return [name]
    size = words.rows(node) if words.risk is None else ", ".join(words.risk_figures(node)[:2])
    return [name, _with_weight(model, node, size)]


def _answer_lines(words: NodeWords, node: int) -> list[str]:
    model = words.model
    answer = f"{visible(model.schema.target)} = {words.answer(node)}"
    if not model.has_counts:
        return [] if model.children(node) else [answer]
    if words.risk is not None:
        rate, *figures = words.risk_figures(node)
        counts = [_with_weight(model, node, ", ".join(figures))] if figures else []
        # A folded question has no one answer: the leaves below it may differ.
        answers = [] if model.children(node) else [answer]
        return [rate, *counts, *words.probability(node), *answers]
    evidence = (
        words.evidence(node) if model.schema.classes or model.is_poisson else words.rows(node)
    )
    return [answer, _with_weight(model, node, evidence), *words.probability(node)]


def _with_weight(model: Model, node: int, rows: str) -> str:
    if not model.weighted:
        return rows
    weight = format_count(model.weights[node].sum())
    return phrase("{rows}, weight {weight}", rows=rows, weight=weight)


def _notes(model: Model) -> list[str]:
    words, notes = NodeWords(model), []
    if words.risk is not None:
        name = class_noun(model, words.risk)
        notes.append(phrase("A darker leaf has a higher rate of {name}.", name=name))
    if model.is_poisson:
        notes.append(words.rate_note())
    if model.weighted and not model.schema.classes:
        notes.append(phrase("Means are weighted."))
    return [*notes, *words.decision_notes(), *words.edit_notes(most=3)]


def _dot_label(lines: list[str]) -> str:
    text = "\n".join(lines)
    pieces = (
        text[start : start + _DOT_STRING_CHARACTERS]
        .replace("\\", "\\\\")
        .replace('"', '\\"')
        .replace("&", "&amp;")
        .replace("\n", "\\n")
        for start in range(0, len(text), _DOT_STRING_CHARACTERS)
    )
    return '"' + '" + "'.join(pieces) + '"'


def _mermaid_label(lines: list[str]) -> str:
    parted = (_MERMAID_PAIRS.sub("\u2060", line) for line in lines)
    return '"' + "<br>".join(_MERMAID_SIGNS.sub(_mermaid_code, line) for line in parted) + '"'


def _mermaid_code(sign: re.Match[str]) -> str:
    named = {"<": "lt", ">": "gt", '"': "quot", "&": "amp", " ": "nbsp"}
    return f"#{named.get(sign[0], ord(sign[0]))};"
