"""A tree's scores, as the report shows them."""

from plaintree.data.table import Table
from plaintree.evaluation.scoring import score
from plaintree.evaluation.training_rows import includes_training_data
from plaintree.render.report import Scorecard
from plaintree.tree.model import Model


def scorecard(model: Model, table: Table) -> Scorecard:
    tables = score(model, table)._text_tables()
    return Scorecard(table.n_rows, includes_training_data(model, table), table.notes, *tables)
