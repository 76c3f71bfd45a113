"""The files that the page offers. They go to the browser, and are written nowhere."""

from dataclasses import replace

from plaintree.editor.session import Session
from plaintree.errors import PlaintreeError
from plaintree.evaluation.scorecard import scorecard
from plaintree.export.sql import to_sql
from plaintree.render.compose import View
from plaintree.render.folding import readable_depth
from plaintree.render.picture import Picture
from plaintree.render.report import report_html
from plaintree.tree.file import model_bytes

TAKEAWAYS = {
    "model.json": "The model",
    "tree.svg": "The picture, as SVG",
    "tree.png": "The picture, as PNG",
    "report.html": "The report",
    "rebuild.py": "A Python script that rebuilds it",
    "tree.sql": "The SQL",
}


def takeaway(session: Session, name: str, dialect: str | None) -> str | bytes:
    model = session.model
    view = View(readable_depth(model))
    on_a_slide = replace(view, fits_slide=True)
    match name:
        case "model.json":
            return model_bytes(model)
        case "tree.svg":
            return Picture(model, on_a_slide).to_svg()
        case "tree.png":
            return Picture(model, on_a_slide)._as_bytes("png")
        case "report.html":
            return report_html(model, view, scorecard(model, session.held_out or session.training))
        case "rebuild.py":
            return session.script
        case "tree.sql":
            return to_sql(model, dialect or "sqlite") + "\n"
    raise PlaintreeError(f"There is no {name!r} to take away.")
