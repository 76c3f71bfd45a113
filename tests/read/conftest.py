from contextlib import nullcontext

import pytest

from tests.read.support import read, small_blocks, write


@pytest.fixture(params=["small file", "large file"])
def read_text(request, tmp_path):
    """Read CSV text. Every rule must hold for both parsers."""

    def read_it(text, **options):
        with small_blocks() if request.param == "large file" else nullcontext():
            return read(write(tmp_path, text), **options)

    return read_it


@pytest.fixture
def read_column(read_text):
    """Read these cells as the column `x`, beside a column of text."""

    def read_it(cells, delimiter=",", **options):
        text = f"x{delimiter}y\n" + "".join(f'"{cell}"{delimiter}a\n' for cell in cells)
        return read_text(text, **options)[0]["x"]

    return read_it
