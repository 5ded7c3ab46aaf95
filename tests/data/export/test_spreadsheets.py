import csv
import io

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from data.export import spreadsheets

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@cmd", "  =1+1", "\t=1", "{=1+1}", '=HYPERLINK("x","y")']
FRAGILE = ["007", "1234567890123456789", "123456789012", "1E5", "1.50", "1-2", "3/4", "SEPT2", "1 Mar", "TRUE", "12:30"]
PLAIN = [
    "17850",
    "85123A",
    "84029E",
    "NA",
    "Amélie (2001)",
    'Say "cheese", please',
    "two\nlines",
    "<b>x</b>",
    "<r>&</r>",
    "東京",
]

texts = st.one_of(
    st.sampled_from(FORMULAS + FRAGILE + PLAIN),
    st.from_regex(r"[0-9]{1,20}", fullmatch=True),
    st.text(st.characters(exclude_categories=("Cs", "Cc", "Cn")), min_size=1),
)
rows = st.lists(st.tuples(texts, texts, st.integers(-(10**9), 10**9)), min_size=1, max_size=8)
seeded = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def csv_cells(table):
    return list(csv.reader(io.StringIO(spreadsheets.csv(table).decode("utf-8-sig"), newline="")))


def sheets(table):
    book = CalamineWorkbook.from_filelike(io.BytesIO(spreadsheets.xlsx(table)))
    return [book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names]


@seeded
@given(rows)
def test_a_workbook_gives_back_what_went_in(rows):
    table = pd.DataFrame(rows, columns=["id", "=name", "score"])
    assert sheets(table) == [[["id", "=name", "score"], *map(list, rows)]]


@seeded
@given(rows)
def test_a_csv_gives_back_what_went_in_and_no_text_starts_a_formula(rows):
    heading, *cells = csv_cells(pd.DataFrame(rows, columns=["id", "=name", "score"]))
    assert heading == ["id", "'=name", "score"]
    for (*written, score), (*original, number) in zip(cells, rows, strict=True):
        assert int(score) == number
        for cell, text in zip(written, original, strict=True):
            assert cell in (text, f"'{text}", f"{text}\t")
            assert not cell.lstrip().startswith(("=", "+", "-", "@"))


@pytest.mark.parametrize(("texts", "form"), [(FRAGILE, "{}\t"), (PLAIN, "{}"), (FORMULAS[:6], "'{}")])
def test_a_csv_guards_only_what_a_spreadsheet_would_change(texts, form):
    for dtype in ("str", "category", object):
        cells = csv_cells(pd.DataFrame({"id": pd.Series(texts, dtype=dtype)}))[1:]
        assert cells == [[form.format(text)] for text in texts]


def test_a_csv_is_marked_as_utf_8():
    assert spreadsheets.csv(pd.DataFrame({"name": ["é"]})) == b"\xef\xbb\xbfname\r\n\xc3\xa9\r\n"


def test_dates_stay_dates_and_missing_values_stay_empty():
    table = pd.DataFrame({"id": ["a", None], "last": pd.to_datetime([None, "2024-03-09"]), "spend": [-1.5, None]})
    assert csv_cells(table)[1:] == [["a", "", "-1.5"], ["", "2024-03-09", ""]]
    assert sheets(table)[0][1:] == [["a", "", -1.5], ["", pd.Timestamp("2024-03-09").date(), ""]]


def test_an_empty_table_keeps_its_headings():
    table = pd.DataFrame({"id": pd.Series(dtype="str"), "score": pd.Series(dtype=float)})
    assert csv_cells(table) == sheets(table)[0] == [["id", "score"]]


def test_rows_beyond_a_sheet_go_on_to_the_next(monkeypatch):
    monkeypatch.setattr(spreadsheets, "SHEET_ROWS", 2)
    assert sheets(pd.DataFrame({"id": list("abc")})) == [[["id"], ["a"], ["b"]], [["id"], ["c"]]]


@pytest.mark.parametrize(
    ("title", "name"), [("../x <b>y</b>", "x-b-y-b.csv"), ("Fans Amélie", "fans-amélie.csv"), ("=+", "tastemap.csv")]
)
def test_a_file_name_holds_only_words(title, name):
    assert spreadsheets.file_name(title, "csv") == name
