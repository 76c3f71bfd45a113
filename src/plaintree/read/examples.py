"""The tables that come with the package."""

from pathlib import Path

from plaintree.errors import PlaintreeError, suggestion
from plaintree.text import enumerated

PREFIX = "example:"  # Before a table's name, where a path would stand.

_PACKAGE = Path(__file__).parents[1]


def example(name: str) -> Path:
    """The path of a table that comes with plaintree. The command takes it as `example:NAME`.

    name: `play-tennis`, `watermelon` (Zhou's data set 2.0), `watermelon-training` and
        `watermelon-validation` (the book's split of it), `apples`, `loans`, `applications`
        or `applications-new`.

    >>> pt.fit(pt.example("play-tennis"), algorithm="id3").n_leaves
    5
    """
    tables = {path.stem: path for path in sorted(_folder().glob("*.csv"))}
    if (path := tables.get(str(name).removesuffix(".csv"))) is None:
        raise PlaintreeError(
            f"There is no example {name!r}.{suggestion(name, tables)} "
            f"The examples are {enumerated(sorted(tables))}."
        )
    return path


def _folder() -> Path:
    """A wheel holds a copy of the project's folder of examples; a checkout has the folder."""
    installed = _PACKAGE / "examples"
    return installed if installed.is_dir() else _PACKAGE.parents[1] / "examples"
