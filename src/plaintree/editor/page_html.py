"""The editor's page, before any tree is in it."""

from plaintree.editor.requests import GOALS
from plaintree.editor.session import Session
from plaintree.editor.takeaways import TAKEAWAYS
from plaintree.export.dialects import DIALECTS
from plaintree.render.pages import TREE_SCRIPTS, asset, render_page
from plaintree.render.svg import font_list
from plaintree.tree.conditions import format_level

_PACKAGE = "plaintree.editor"
_SCRIPTS = ("server", "chart", "controls", "bench", "node_panel", "figures", "editor_view", "main")


def page_html(session: Session) -> str:
    schema = session.model.schema
    return render_page(
        asset("editor.html", _PACKAGE),
        scripts=[asset(f"{name}.js") for name in TREE_SCRIPTS]
        + [asset(f"{name}.js", _PACKAGE) for name in _SCRIPTS],
        styles=[asset("tree.css"), asset("editor.css", _PACKAGE)],
        title=f"Editing the tree for {schema.target}",
        fonts=font_list(session.typesetter.families),
        classes=list(map(format_level, schema.classes)) if len(schema.classes) > 1 else [],
        starts={name: start.label for name, start in session.material.starts.items()},
        takeaways=TAKEAWAYS,
        dialects=list(DIALECTS),
        goals=GOALS,
    )
