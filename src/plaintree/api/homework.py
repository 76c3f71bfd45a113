"""Make a tree from nested dicts, and mark one against an algorithm."""

from dataclasses import dataclass, field, replace
from typing import Any, Unpack

from plaintree.api.fit import options_for, settled
from plaintree.api.tree import Tree
from plaintree.api.typed_model import table_for, typed_model
from plaintree.language import Language, checked_language, in_language
from plaintree.options.keywords import only, takes_options
from plaintree.options.table import StepsOptions, TableOptions
from plaintree.teaching.blocks import Paragraph
from plaintree.teaching.marking import Marker
from plaintree.teaching.page import to_fragment
from plaintree.teaching.text import to_text
from plaintree.teaching.verdict import approval, correction, path_to, reason
from plaintree.typed.build import uncounted_model
from plaintree.typed.columns import with_typed_values
from plaintree.typed.outline import read_outline


@takes_options
def from_dict(
    nested: Any, data: Any = None, target: Any = None, **options: Unpack[TableOptions]
) -> Tree:
    """A tree from what `Tree.to_dict` gives, or from the same typed by hand.

    nested: `{column: {value: answer or subtree, ...}}`. A key may also be a condition, such
        as `"<= 2.5"`, `"in {red, blue}"`, `"!= red"` or `"> 2.5 or missing"`.
    data: Rows to count through the tree. Each leaf keeps the answer that was typed. Without
        data the tree has no counts, and shows none.
    target: As in `fit`. Without data, it is a name for what the tree predicts.
    options: As in `fit`. Without data, only `task`, `ordered` and `columns` apply; `columns`
        names the cells of a row that is given as a list.

    >>> tree = pt.from_dict({"wind": {"weak": "yes", "strong": "no"}})
    >>> tree.predict({"wind": "weak"})
    'yes'
    """
    return Tree(typed_model(nested, data, target, options))


@dataclass(frozen=True, repr=False)
class Check:
    """The mark for a tree. It is true if the tree is `correct`, and prints its reasons.

    `node` is the first wrong node, in reading order and numbered as `apply` numbers it, and `path`
    the conditions that lead there. `gains` has each column's gain there, best first.
    """

    correct: bool
    reason: str
    node: int | None = None
    path: str | None = None
    gains: dict[str, float] = field(default_factory=dict)
    _text: str = ""
    _html: str = ""

    def __bool__(self) -> bool:
        return self.correct

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return self._html


@takes_options
def check(
    tree: Any,
    data: Any,
    target: Any = None,
    algorithm: str = "id3",
    *,
    language: Language = "en",
    **options: Unpack[StepsOptions],
) -> Check:
    """Mark a tree: is it the one that the algorithm grows from this data?

    Any tie is accepted, between columns, cuts or classes. So is any cut that parts the rows in the
    same way, and a branch that no row takes may be left out.

    tree: A `Tree`, or nested dicts as `from_dict` takes them.
    data, target, algorithm, options: As in `fit`.
    language: "en", or "zh" for Chinese.

    >>> mark = pt.check({"wind": {"weak": "yes", "strong": "no"}}, pt.example("play-tennis"))
    >>> mark.correct, mark.node, round(mark.gains["outlook"], 3)
    (False, 0, 0.247)
    """
    language = checked_language(language)
    if isinstance(tree, Tree):
        target = tree.target if target is None and tree._model.has_counts else target
        tree = tree.to_dict()
    outline, given = read_outline(tree), settled({"algorithm": algorithm, **options})
    table = table_for(outline, data, target, only(TableOptions, given))
    learning = options_for(replace(table, notes=()), given)
    schema = with_typed_values(table.schema, outline)
    student = uncounted_model(outline, schema)
    marker = Marker(student, replace(table, schema=schema), learning)
    with in_language(language):
        if (mistake := marker.first_mistake()) is None:
            mark = Check(True, approval(student, learning.algorithm, marker.ties))
            blocks: list[Any] = [Paragraph(mark.reason, is_result=True)]
        else:
            gains = mistake.working.nodes[0].gains if mistake.working else {}
            path = path_to(student, mistake.node)
            mark = Check(False, reason(student, mistake), mistake.node, path, gains)
            blocks = list(correction(student, mistake))
        return replace(mark, _text=to_text(blocks), _html=to_fragment(blocks))
