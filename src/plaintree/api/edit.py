"""Open the editor."""

import webbrowser
from contextlib import suppress
from importlib.util import find_spec
from typing import Any, Literal, Unpack

from plaintree.api.tree import Tree
from plaintree.errors import PlaintreeError
from plaintree.options.keywords import takes_options
from plaintree.options.table import TrainingOptions
from plaintree.options.values import choice, whole
from plaintree.output import PathLike


@takes_options
def edit(
    data: Any,
    target: Any = None,
    *,
    model: Tree | PathLike | None = None,
    test: Any = None,
    output: PathLike | None = None,
    start: Literal["default", "leaf"] = "default",
    port: int = 0,
    browser: bool = True,
    **options: Unpack[TrainingOptions],
) -> Tree:
    """Grow or change a tree by hand, in the browser. Returns it after Finish, or Ctrl-C.

    model: A tree to start from, or its file. Without one, `start` says whether to begin with the
        tree that `fit` learns, or with a single leaf.
    test: The share of the rows to hold out, or other rows with their target. Default: 0.25.
    output: A model file, in which each edit is saved. If it exists, editing goes on from it.
    port: By default, any that is free. The address is printed, and opened unless `browser` is off.

    >>> tree = pt.edit(pt.example("loans"), output="loans.json")  # doctest: +SKIP
    """
    if not (find_spec("starlette") and find_spec("uvicorn")):
        raise PlaintreeError(
            "The editor needs Starlette and uvicorn. Install them with: "
            'pip install "plaintree[edit]"'
        )
    from plaintree.api.edit_session import open_session
    from plaintree.editor.server import Server, listen

    beginning = choice(("default", "leaf")).checked("start", start)
    with listen(whole(0, 65_535).checked("port", port)) as listener:
        session = open_session(data, target, model, test, output, beginning, options)
        with suppress(KeyboardInterrupt), Server(session, listener) as server:
            print(server.address, flush=True)
            if browser:
                webbrowser.open(server.address)
            server.wait()
    return Tree(session.model)
