import os
import stat

import pytest

from plaintree import PlaintreeError
from plaintree.output import refuse_overwriting, write_atomically, writing_atomically


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old.txt"
    path.write_text("old")
    return path


@pytest.mark.parametrize("failure", [KeyboardInterrupt(), OSError(28, "No space left")])
def test_a_failed_write_leaves_the_old_file_whole(old, failure):
    with pytest.raises((KeyboardInterrupt, PlaintreeError)), writing_atomically(old) as stream:
        stream.write(b"half")
        raise failure
    assert old.read_text() == "old" and list(old.parent.iterdir()) == [old]


def test_a_write_keeps_links_and_permissions(old):
    old.chmod(0o640)
    link = old.with_name("link.txt")
    link.symlink_to(old)
    write_atomically(link, "新\r\n")
    assert link.is_symlink() and old.read_bytes() == "新\r\n".encode()
    assert stat.S_IMODE(old.stat().st_mode) == 0o640


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    end = os.open(pipe, os.O_RDONLY | os.O_NONBLOCK)
    write_atomically(pipe, "text")
    assert os.read(end, 10) == b"text" and pipe.is_fifo()
    os.close(end)


def test_a_path_that_cannot_be_written_is_named(tmp_path):
    for path in (tmp_path, tmp_path / "absent" / "out.txt"):
        with pytest.raises(PlaintreeError, match=f"Cannot write .*{path.name}"):
            write_atomically(path, "text")


def test_an_input_is_known_under_another_name(old):
    (other := old.with_name("other.txt")).hardlink_to(old)
    refuse_overwriting(other, [None, 0.3, "absent.csv"])
    with pytest.raises(PlaintreeError, match="also an input"):
        refuse_overwriting(other, [old])
