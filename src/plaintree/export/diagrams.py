"""A tree as source text for Graphviz and for Mermaid."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from plaintree.errors import warn
from plaintree.explain.tabular import visible
from plaintree.explain.wording import node_mean
from plaintree.options.values import whole
from plaintree.render import palette
from plaintree.render.folding import leaves_below
from plaintree.text import counted, fill_lines, format_count, format_share
from plaintree.tree.conditions import format_level, walk_conditions
from plaintree.tree.model import Model

_LINE_CHARACTERS = 43  # With the comma and space that follow each level.
_TINT = 0.35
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


def to_dot(model: Model, max_depth: int | None = None) -> str:
    font = f'fontname="Helvetica", fontcolor="{palette.INK}"'
    lines = [
        "digraph tree {",
        "  graph [ordering=out];",
        f'  node [shape=box, style="rounded,filled", fillcolor="{palette.WASH}", '
        f'color="{palette.MUTED}", fontsize=12, {font}];',
        f'  edge [color="{palette.MUTED}", fontsize=11, {font}];',
    ]
    for box in _boxes(model, max_depth):
        fill = f', fillcolor="{box.colour}"' if box.colour else ""
        lines.append(f"  n{box.node} [label={_dot_label(box.lines)}{fill}];")
        if box.node:
            lines.append(f"  n{box.parent} -> n{box.node} [label={_dot_label(box.edge)}];")
    return "\n".join([*lines, "}\n"])


def to_mermaid(model: Model, max_depth: int | None = None) -> str:
    lines = ["flowchart TD"]
    styles: dict[str, int] = {}
    for box in _boxes(model, max_depth):
        shape = f"[{_mermaid_label(box.lines)}]"
        if box.colour:
            shape = f"({_mermaid_label(box.lines)}):::c{styles.setdefault(box.colour, len(styles))}"
        arrow = f"n{box.parent} -->|{_mermaid_label(box.edge)}| " if box.node else ""
        lines.append(f"  {arrow}n{box.node}{shape}")
    n_edges = len(lines) - 2
    lines += [f"  classDef c{n} fill:{fill},color:{palette.INK}" for fill, n in styles.items()]
    text = "\n".join(lines) + "\n"
    if n_edges > _MERMAID_EDGES or len(text) > _MERMAID_CHARACTERS:
        warn(
            f"The diagram has {n_edges:,} edges and {len(text):,} characters. Mermaid draws at "
            f"most {_MERMAID_EDGES} and {_MERMAID_CHARACTERS:,} unless its maxEdges and "
            "maxTextSize are raised. Set max_depth (--max-depth) to draw the top of the tree."
        )
    return text


def _boxes(model: Model, max_depth: int | None) -> Iterator[_Box]:
    """The nodes in reading order. One at `max_depth` stands for all the leaves below it."""
    whole(0).check_if_given("max_depth", max_depth)
    parents, depths = model.parent.tolist(), model.depths.tolist()
    leaves, n_children = leaves_below(model), model.nodes["n_children"].tolist()
    sizes = [counted(rows, "row") for rows in model.rows.sum(axis=1).tolist()]
    if model.weighted:
        weights = map(format_count, model.weights.sum(axis=1).tolist())
        sizes = [f"{size}, weight {weight}" for size, weight in zip(sizes, weights, strict=True)]
    answers = _answers(model)
    for node, condition, _ in walk_conditions(model):
        if max_depth is not None and depths[node] > max_depth:
            continue
        edge = _wrapped(condition.predicate) if condition else []
        if n_children[node] and depths[node] != max_depth:
            name = model.schema.columns[model.column_at(node)].name
            yield _Box(node, parents[node], edge, [visible(name), sizes[node]], None)
            continue
        answer, detail, colour = answers[node]
        lines = [answer, detail + sizes[node]]
        if n_children[node]:
            lines.append(f"{leaves[node]:,} leaves not shown")
        yield _Box(node, parents[node], edge, lines, colour)


def _answers(model: Model) -> list[tuple[str, str, str]]:
    """Each node's prediction, what goes before its size, and its colour."""
    target = visible(model.schema.target)
    if classes := model.schema.classes:
        names = [f"{target} = {visible(format_level(label))}" for label in classes]
        colours = [palette.tint(colour, _TINT) for colour in palette.class_colours(len(classes))]
        confidence = model.values[np.arange(model.n_nodes), model.labels]
        return [
            (names[label], f"{format_share(share)}, ", colours[label])
            for label, share in zip(model.labels.tolist(), confidence.tolist(), strict=True)
        ]
    means = model.values[:, 0]
    colours = [palette.tint(colour, _TINT) for colour in palette.RAMP_STEPS]
    steps = np.rint((len(colours) - 1) * (means - means.min()) / (np.ptp(means) or 1)).astype(int)
    return [
        (f"{target} = {node_mean(model, node)}", "", colours[step])
        for node, step in enumerate(steps.tolist())
    ]


def _wrapped(text: str) -> list[str]:
    """A long list of levels, broken after its commas."""
    lines = fill_lines(visible(text).split(", "), lambda name: len(name) + 2, _LINE_CHARACTERS)
    return ",\n".join(map(", ".join, lines)).split("\n")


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
