"""An untidy table gets the same answers by every road, or a refusal that names the cause.

Each column is drawn as a hidden step from 0 to 3 and then written untidily, so the right answer is
known without asking the reader.
"""

import random
from datetime import date, time, timedelta

import pytest

import plaintree as pt
from tests.export.engines import EMBEDDED, SERVERS, quietly
from tests.roads.roads import Refusal, by_row, by_script, by_sql, by_table, write_table

MARKERS = ["-999", "n.k."]
BLANK = 4  # A step of its own, which the tree must set apart.


def untidily(draw, word):
    cased = draw.choice([word, word, word, word.lower(), word.upper()])
    return draw.choice(["{}", "{}", " {} ", "{}\xa0"]).format(cased)


def european(amount):
    return f"{amount:,.2f}".translate(str.maketrans(".,", ",."))


def clock(draw, step):
    return time(6 * step + draw.randrange(5), draw.randrange(60))


def span(draw, step):
    return timedelta(hours=20 * step + draw.randrange(9), minutes=draw.randrange(60))


def day(draw, step):
    return date(2024, 1 + 3 * step, draw.randint(1, 28))


# For each: how a step is written, and how a blank is.
STYLES = {
    "tier": (lambda d, s: untidily(d, ["Gold", "Silver", "Tin", "Zinc"][s]), ["?", "\xa0", "n.k."]),
    "accents": (lambda d, s: untidily(d, ["Café", "Über", "Мост", "Zinc"][s]), ["", "-999"]),
    "merged": (lambda d, s: f"Top{d.choice([' ', '  '])}{'abcd'[s]}{d.choice(['', '.'])}", [""]),
    "zeros": (lambda d, s: ["007", "7", "010", "02134"][s], ["", "?"]),
    "marked": (lambda d, s: 10 * s + d.randrange(5), [-999, None]),
    "marked text": (lambda d, s: f"{10 * s + d.random():.2f}", ["-999.0", "?", "NA", "n.k."]),
    "percent": (lambda d, s: f"{5 + 20 * s + d.randrange(9)}%", ["", "-999"]),
    "weight": (lambda d, s: f"{10 * s + d.random():.1f} kg", ["?", "n.k."]),
    "money": (lambda d, s: f"${9000 * s + d.randrange(2000):,}", [""]),
    "european": (lambda d, s: european(9000 * s + 2000 * d.random()), [""]),
    "truth": (lambda d, s: s >= 2, [None]),
    "truth text": (lambda d, s: untidily(d, str(s >= 2)), ["", "NA"]),
    "time": (clock, [None]),
    "time text": (lambda d, s: f"{clock(d, s):%H:%M}".removeprefix("0"), ["", "n.k."]),
    "time with pm": (lambda d, s: f"{clock(d, s):%I:%M %p}", [""]),
    "duration": (span, [None]),
    "duration text": (lambda d, s: f"{20 * s + d.randrange(9)}:{d.randrange(60):02}:00", ["?"]),
    "date": (day, [None]),
    "date text": (lambda d, s: str(day(d, s)), ["", "n.k."]),
    "day first": (lambda d, s: f"{day(d, s):%d/%m/%Y}", [""]),
}
# Parquet has types, so its text is not cleaned in training, and it takes no markers.
FOR_PARQUET = {"truth", "truth text", "time", "time with pm", "duration", "duration text", "date"}
FOR_PARQUET |= {"tier", "accents", "merged", "zeros"}
# Text that SQL has no means to read. It must stop, and may answer in no other way.
BEYOND_SQL = {"money", "european", "time with pm", "day first"}
BEYOND_CASTS = {"marked text", "duration text"}  # Blanks such as NA, in an engine that has types.


def untidy_table(style, seed):
    draw = random.Random(f"{style} {seed}")
    write, blanks = STYLES[style]
    steps = [0, 1, 2, 3, BLANK] * 40
    draw.shuffle(steps)
    cells = [draw.choice(blanks) if step == BLANK else write(draw, step) for step in steps]
    classes = "aabbc" if "truth" in style else "abcde"
    return {"x": cells, "other": [1] * len(cells), "y": [classes[step] for step in steps]}


def trained(style, suffix, folder, seed):
    table = untidy_table(style, seed)
    options = {} if suffix == ".parquet" else {"missing": MARKERS}
    with quietly():
        path = write_table(table, folder / f"training{suffix}")
        pt.fit(path, prune=False, min_leaf=1, min_split=2, **options).save(folder / "tree.json")
    return pt.load(folder / "tree.json"), {"x": table["x"], "other": table["other"]}, table["y"]


def cases(suffixes):
    return [(s, x) for s in STYLES for x in suffixes if x != ".parquet" or s in FOR_PARQUET]


@pytest.mark.parametrize(("style", "suffix"), cases([".csv", ".xlsx", ".parquet"]))
def test_every_road_gives_the_known_answers(style, suffix, tmp_path):
    tree, rows, expected = trained(style, suffix, tmp_path, seed=suffix)
    for road, answers in (by_table(tree, rows, tmp_path) | by_row(tree, rows)).items():
        assert answers == expected, road
    for dialect in EMBEDDED:
        check_sql(tree, rows, expected, dialect, style)


@pytest.mark.parametrize("dialect", SERVERS)
@pytest.mark.parametrize("style", STYLES)
def test_servers_give_the_known_answers(style, dialect, tmp_path):
    check_sql(*trained(style, ".csv", tmp_path, seed=dialect), dialect, style)


def check_sql(tree, rows, expected, dialect, style):
    answers = by_sql(tree, rows, dialect)
    may_stop = BEYOND_SQL if dialect == "sqlite" else BEYOND_SQL | BEYOND_CASTS
    if isinstance(answers, Refusal) and style in may_stop:
        quoted = (f"{mark}{cell.strip('$')}{mark}" for cell in rows["x"] for mark in "'\"")
        assert any(cause in answers.message for cause in ("Column x needs", *quoted))
    else:
        assert answers == expected, dialect


@pytest.mark.parametrize("style", STYLES)
def test_the_report_s_form_gives_the_known_answers(style, open_report, tmp_path):
    tree, rows, expected = trained(style, ".csv", tmp_path, seed="form")
    assert by_script(open_report(tree), tree, {"x": rows["x"][:60]}) == expected[:60]
