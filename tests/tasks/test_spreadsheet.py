import pytest

from digitflow.tasks.spreadsheet import safe_cell


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1", "-1+cmd|x"])
def test_a_formula_is_made_text(text):
    assert safe_cell(text) == f"'{text}"


@pytest.mark.parametrize("text", ["7", "-1", "+2.5", "-1e-3", "-", "+", "=", "crème", "a=b", ""])
def test_numbers_lone_signs_and_words_are_kept(text):
    assert safe_cell(text) == text
