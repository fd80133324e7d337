import pytest

from digitflow.tasks.spreadsheet import safe_cell, write_table


@pytest.mark.parametrize(
    "text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1", "-1+cmd|x"]
)
def test_a_formula_is_made_text(text):
    assert safe_cell(text) == f"'{text}"


@pytest.mark.parametrize("text", ["7", "-1", "+2.5", "-1e-3", "-", "+", "=", "crème", "a=b", ""])
def test_numbers_lone_signs_and_words_are_kept(text):
    assert safe_cell(text) == text


def test_a_table_is_marked_as_utf_8_and_every_cell_is_safe(tmp_path):
    write_table(tmp_path / "table.csv", [("crème", "a,b"), ("=1", -2)])
    assert (tmp_path / "table.csv").read_bytes().decode() == '\ufeffcrème,"a,b"\r\n\'=1,-2\r\n'
