import pytest

import montecarlo as mc
from montecarlo.disk import read_text
from tests.cli.shell import started


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_each_promised_encoding_and_line_end(tmp_path, encoding, end):
    (file := tmp_path / "a.txt").write_bytes(f"José’s{end}½{end}\x1a".encode(encoding))
    assert read_text(file) == "José’s\n½\n"


def test_a_roster_saved_twice_with_a_mark_keeps_its_first_column(tmp_path):
    (file := tmp_path / "a.csv").write_bytes('\ufeff"st",name\n14,Bo\n'.encode("utf-8-sig"))
    assert mc.load_roster(file, mc.gurps.Character)[0].st == 14


def test_an_empty_file_gets_one_message(tmp_path):
    (file := tmp_path / "a.toml").touch()
    _, said = started("check", str(file), encoding="utf-8").communicate()
    assert said.startswith("error: ")
    assert said.count("\n") == 1
