"""Tables that the tests of explanations and worked steps share."""

import numpy as np

from tests.corpus import EXAMPLES

TENNIS = EXAMPLES / "play-tennis.csv"
LOANS = EXAMPLES / "loans.csv"
ALGORITHMS = ("id3", "c45", "cart", "auto")
HOSTILE = ["O'Neil", "a,b", "<5 & up", "$5-$10", "[red]", "</script>", "a\\b", "a\nb", "```", "x|y"]


def messy(seed, n_rows=120, regression=False, blanks=0.12):
    """Numbers and categories with blanks, two of them near copies, and a noisy target."""
    chance = np.random.default_rng(seed)
    x = chance.normal(size=n_rows).round(1)
    count, colour = chance.integers(0, 6, n_rows), chance.choice(list("rgbyk"), n_rows)
    signal = x + 1.5 * np.isin(colour, ["r", "k"]) + 0.4 * count + chance.normal(0, 0.5, n_rows)
    columns = {
        "x": x,
        "echo": (x + chance.normal(0, 0.4, n_rows)).round(2),
        "count": count,
        "colour": colour,
        "shape": chance.choice(["round", "flat"], n_rows),
    }
    table = {
        name: [None if chance.random() < blanks else value for value in values.tolist()]
        for name, values in columns.items()
    }
    classes = np.array(["low", "mid", "top"])[np.digitize(signal, [1, 2.5][: 1 + seed % 2])]
    return table | {"y": (signal if regression else classes).tolist()}


def rows_of(table):
    return [dict(zip(table, cells, strict=True)) for cells in zip(*table.values(), strict=True)]
