import csv
import io
from types import SimpleNamespace

import pytest

from plaintree.cli import main


@pytest.fixture
def run(capsys):
    """Run the command, check its exit status, and give what it printed."""

    def run_it(*arguments, status=0):
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        printed = capsys.readouterr()
        assert (ended.value.code or 0) == status, printed.err
        rows = list(csv.reader(io.StringIO(printed.out, newline="")))
        return SimpleNamespace(out=printed.out, err=printed.err, rows=rows)

    return run_it
