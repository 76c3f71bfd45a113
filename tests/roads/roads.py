"""Every way of scoring a row, each giving one answer for a row or a `Refusal` with its message."""

import csv
from dataclasses import dataclass

import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from plaintree import PlaintreeError
from plaintree.cli.rows import whole_row
from plaintree.data.match import value_encoder
from plaintree.data.schema import BLANK
from tests.export.engines import Database, load_module, quietly


@dataclass
class Refusal:
    message: str


def rows_of(columns):
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def as_text(cell):
    return "" if cell is None else str(cell)


def write_table(columns, path):
    if path.suffix == ".parquet":
        pq.write_table(pa.table(columns), path)
    elif path.suffix == ".xlsx":
        import openpyxl

        book = openpyxl.Workbook()
        for cells in (columns, *zip(*columns.values(), strict=True)):
            book.active.append(list(cells))
        book.save(path)
    else:
        with path.open("w", newline="", encoding="utf-8") as stream:
            rows = ([as_text(cell) for cell in row.values()] for row in rows_of(columns))
            csv.writer(stream).writerows([list(columns), *rows])
    return path


def attempt(answer, error=PlaintreeError):
    try:
        with quietly():
            return answer()
    except error as raised:
        return Refusal(str(raised))


def by_table(tree, columns, folder):
    """By road: the answers for all the rows, or one refusal."""
    tables = {"pandas": pd.DataFrame(columns), "polars": pl.DataFrame(columns)}
    for suffix in (".csv", ".xlsx", ".parquet"):
        tables[suffix] = write_table(columns, folder / f"scored{suffix}")
    return {road: attempt(lambda t=t: tree.predict(t).tolist()) for road, t in tables.items()}


def by_row(tree, columns):
    """By road: an answer or a refusal for each row."""
    exported = load_module(tree.to_python())["predict"]

    def typed(row):
        cells = [f"{name}={as_text(cell)}" for name, cell in row.items()]
        return tree.predict(whole_row(cells, tree._model))

    roads = {"dict": tree.predict, "--row": typed, "python": exported}
    return {
        road: [attempt(lambda r=row, a=answer: a(r), ValueError) for row in rows_of(columns)]
        for road, answer in roads.items()
    }


def by_sql(tree, columns, dialect, output="prediction"):
    with Database(dialect, columns) as database:
        query = tree.to_sql(dialect, output=output)
        return attempt(lambda: database.values(query), Exception)


def by_script(page, tree, columns):
    """What the report's script makes of each row. Categories are chosen from a list there."""
    model = tree._model
    used = [model.schema.columns[index] for index in model.used_columns]

    def entry(column, cell):
        if not column.has_levels:
            return as_text(cell)
        code = value_encoder(column)(cell)
        return "" if code == BLANK else str(code)

    entries = [[entry(column, row[column.name]) for column in used] for row in rows_of(columns)]
    found = page.evaluate(
        """(rows) => rows.map((texts) => {
          texts.forEach((text, slot) => {
            const input = document.getElementById(`field-${slot}`);
            if (input.type === "date") input.type = "text";
            input.value = text;
          });
          document.getElementById("field-0").dispatchEvent(new Event("input", { bubbles: true }));
          const answer = document.getElementById("answer");
          return answer.dataset.values ? JSON.parse(answer.dataset.values) : answer.textContent;
        })""",
        entries,
    )
    return [
        Refusal(each) if isinstance(each, str) else tree.classes[each.index(max(each))]
        for each in found
    ]
