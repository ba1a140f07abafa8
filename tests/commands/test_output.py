import errno
import os

import pytest

import unknot
from unknot.formats.output import write_file


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch, fault):
    def fail(_):
        raise fault

    (path := tmp_path / "out.csv").write_text("old")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((unknot.InputError, KeyboardInterrupt)):
        write_file(path, b"new")
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
