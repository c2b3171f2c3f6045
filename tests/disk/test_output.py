import csv
import errno
import io
import os

import pandas as pd
import pytest

from montecarlo import InputError
from montecarlo.disk.output import csv_text, write_whole


@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), InputError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_failed_write_leaves_what_was_there(tmp_path, monkeypatch, fault, raised):
    def fail(_):
        raise fault

    write_whole(tmp_path / "page.html", "earlier é")
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(raised):
        write_whole(tmp_path / "page.html", "later")
    assert {each.name: each.read_bytes() for each in tmp_path.iterdir()} == {
        "page.html": "earlier é".encode()
    }


def test_only_a_file_is_overwritten_and_only_if_asked(tmp_path):
    path = tmp_path / "new" / "a.txt"
    write_whole(path, "one", overwrite=False)
    write_whole(path, b"two")
    for target, cause in (
        (path, "exists already"),
        (path.parent, "folder"),
        (path / "b", "cannot be written"),
    ):
        with pytest.raises(InputError, match=cause):
            write_whole(target, "three", overwrite=False)
    assert path.read_text() == "two"


def test_csv_is_inert_and_keeps_numbers():
    names = ["=1+1", "+a", "-a", "@x", " =1", "\tx", "a\r=1", "<script>", "Åsa", "-2"]
    frame = pd.DataFrame({"=head": -0.1}, index=pd.Index(names, name="name"))
    head, *rows = csv.reader(io.StringIO(csv_text(frame)))
    assert head == ["name", "'=head"]
    assert [row[0] for row in rows] == [f"'{name}" for name in names[:6]] + ["a\n=1", *names[7:]]
    assert {row[1] for row in rows} == {"-0.1"}
