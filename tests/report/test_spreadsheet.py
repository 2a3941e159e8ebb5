import csv

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bagwise.report.spreadsheet import write_csv


def written(frame, folder):
    write_csv(frame, folder / "table.csv")
    with (folder / "table.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file))


@pytest.mark.parametrize("dtype", [object, "string", "category"])
@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\tx", "  =1+1"])
def test_formulas_become_text_in_cells_and_headers(tmp_path, text, dtype):
    assert written(pd.DataFrame({text: pd.Series([text], dtype=dtype)}), tmp_path) == [[f"'{text}"]] * 2


def test_numbers_and_ordinary_text_are_untouched(tmp_path):
    frame = pd.DataFrame(
        {"label": ["-1", "größe, a=b", None], "gain": [-1 / 3, 2e-12, None], "size": [1, 2, 3]}
    )
    rows = [["-1", "-0.3333333333", "1"], ["größe, a=b", "2e-12", "2"], ["", "", "3"]]
    assert written(frame, tmp_path)[1:] == rows


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.text('=@a,"\r\n\t '))
def test_no_text_starts_a_new_row_or_a_formula(tmp_path_factory, text):
    _, row = written(pd.DataFrame({"name": [text], "size": [1]}), tmp_path_factory.getbasetemp())
    assert row[1:] == ["1"]
    assert not row[0].lstrip().startswith(("=", "@"))
