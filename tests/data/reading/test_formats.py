"""However a file is spelled, it gives the clean file's data set."""

import csv
import gzip
import json
from datetime import datetime

import pandas as pd
import pytest

from data.errors import DataError
from data.reading import read_dataset, read_pairs
from data.sources import delimited as blocks
from data.sources import limits
from tests.tables import archive, delimited, pairs, skipped, workbook

HEADINGS = ["user", "item", "rating"]
ROWS = [
    ["007", "Café, crème", 4.5],
    ["007", "NA", 1],
    ["9007199254740993123", "None", 3],
    ["9007199254740993123", '12" pizza', 5],
    ["17850", "NA", 2.5],
    ["17850", "€5 voucher", 4],
]
EXPECTED = {(user, item): rating for user, item, rating in ROWS}
TABLE = [HEADINGS, *ROWS]
CLEAN = delimited(TABLE)
COMMAS = [HEADINGS, *([user, item, str(rating).replace(".", ",")] for user, item, rating in ROWS)]
SPELLINGS = {
    "clean": CLEAN,
    "no headings": delimited(ROWS),
    "tabs": delimited(TABLE, "\t"),
    "pipes": delimited(TABLE, "|"),
    "spaces": delimited(TABLE, " "),
    "double colons": "\n".join("::".join(map(str, row)) for row in ROWS),
    "decimal commas": delimited(COMMAS, ";"),
    "decimal commas and no headings": delimited(COMMAS[1:], ";"),
    "all quoted": delimited(TABLE, quoting=csv.QUOTE_ALL),
    "other column order": delimited(row[::-1] for row in TABLE),
    "other row order": delimited([HEADINGS, *ROWS[::-1]]),
    "title rows": "Ratings, March\nExported:,2024-03-31\n\n" + CLEAN,
    "padded title rows": "sep=;\nRatings;;\n;;\n" + delimited(COMMAS, ";"),
    "blank rows": CLEAN.replace("\n", "\n\n,,\n"),
    "totals row": CLEAN + "Total,6,20\n",
    "stray spaces": delimited([f" {cell}\u00a0" for cell in row] for row in TABLE),
    "space before quotes": "\n".join(", ".join(delimited([[cell]]).strip() for cell in row) for row in TABLE),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "mixed line ends": CLEAN.replace("\n", "\r", 2).replace("\n", "\r\n", 2),
    "float ids": CLEAN.replace("17850,", "17850.0,", 1),
    "decomposed accents": CLEAN.replace("é", "e\u0301"),
    "BOM": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "Windows": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": archive({"export/ratings.csv": CLEAN, "__MACOSX/._ratings.csv": "\0", "export/README.txt": "a,b\n1,2"}),
    "xlsx": workbook(Ratings=[["Our ratings"], [], *TABLE]),
    "xlsx in a zip": archive({"ratings.xlsx": workbook(Ratings=TABLE, Empty=[])}),
    "rows wrapped in quotes": delimited([line] for line in CLEAN.splitlines()),
    "JSON": pd.DataFrame(ROWS, columns=HEADINGS).to_json(orient="records", indent=2),
    "Parquet": pd.DataFrame(ROWS, columns=HEADINGS).to_parquet(),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_spelling_gives_the_clean_result(read, spelling):
    dataset = read(SPELLINGS[spelling])
    assert pairs(dataset) == EXPECTED
    assert dataset.key == read(CLEAN).key


def test_typed_cells_read_as_their_text_does(read):
    rows = [
        [17850.0 + user, 10**12 + item, 2, datetime(2024, 2, 1 + user, 9, 30)] for user in (0, 1) for item in (0, 1)
    ]
    headings = ["customer", "product", "quantity", "date"]
    text = read(delimited([headings, *rows]))
    assert list(text.items["id"]) == ["1000000000000", "1000000000001"]
    assert read(workbook(Orders=[headings, *rows])).key == text.key
    assert read(pd.DataFrame(rows, columns=headings).astype({"product": float}).to_parquet()).key == text.key


@pytest.mark.parametrize("remark", [1, "late"])
def test_json_lines_keep_the_day_as_written_and_may_change_type(read, remark):
    rows = [
        {"user": 1, "item": 2, "price": 5, "date": "2024-01-31T20:00:00-08:00", "remark": each} for each in (0, remark)
    ]
    assert read("\n".join(map(json.dumps, rows))).dates == ["2024-01-31", "2024-01-31"]


def test_an_accent_far_into_a_windows_file_is_read(read):
    plain = "".join(f"{row % 50},{row},3\n" for row in range(40_000))
    assert ("1", "Müsli") in pairs(read(f"{plain}1,Müsli,5\n".encode("cp1252")))


def test_another_encoding_can_be_named(read):
    assert list(read("1,чай,5\n2,кофе,3\n".encode("cp1251"), encoding="cp1251").items["id"]) == ["чай", "кофе"]


def test_line_numbers_hold_across_blocks_and_cells_of_several_lines(read, monkeypatch):
    monkeypatch.setattr(blocks, "HEAD", 200)
    monkeypatch.setattr(blocks, "BLOCK", 64)
    lines = ["user,item,rating,comment", *(f"u{row % 7},i{row},{row % 5 + 1},ok" for row in range(90))]
    lines[30:33] = ['u1,long,4,"good,', "cheap, and", 'quick"']
    lines[49], lines[69], lines[79] = ",i1,3,ok", "u1,i2,3,ok,extra", "u1,i3,great,ok"
    dataset = read("\n".join(lines))
    assert skipped(dataset) == {
        "more cells than the table has columns": [70],
        "no customer": [50],
        "no rating, or not a number": [80],
    }
    assert (dataset.summary["rows_read"], len(dataset.pairs)) == (88, 85)


def test_a_stray_quote_swallows_no_rows(read):
    dataset = read('user,item,rating\na,"Weird,5\nb,x,4\nc,"Al" Y,3\nd,x,2\n')
    assert pairs(dataset) == {("a", '"Weird'): 5, ("b", "x"): 4, ("c", '"Al" Y'): 3, ("d", "x"): 2}


def test_ids_that_a_spreadsheet_rounded_are_not_merged(read):
    dataset = read("user,item,rating\n1.2E+18,a,5\n1.2E+18,b,1\n7,a,4\n8,b,2\n")
    assert list(dataset.users["id"]) == ["7", "8"]
    assert [lines for reason, lines in skipped(dataset).items() if "rounded" in reason] == [[2, 3]]


@pytest.mark.parametrize(
    ("content", "advice"),
    [
        (b"", "is empty"),
        (b" \n\n", "is empty"),
        (b",,\n,,\n", "is empty"),
        (b"%PDF-1.7\n1 0 obj", "is a PDF"),
        (b'[{"user": 1, "item": 2}, 3]', "is JSON, but not a list of records"),
        (bytes(range(127)) * 9, "not a table"),
        (b"user,item,rating\n", "no rows"),
        (b"customer,name,age\n1,a,30\n2,b,40\n", "looks like a list of customers"),
        (b"name\nann\nbob\n", "only one column"),
        (b"user,item,rating\n1,a,5\n1,b,3\n", "only one customer"),
        (b"user,item,rating\n1,a,5\n2,a,3\n", "only one product"),
        (b"user,item\n1,a\n2,b\n3,b\n", "No two products .* share a customer"),
        (b"user,item\n1,a\n1,b\n2,c\n", "No two customers .* share a product"),
        (b"Hello,\nhere are the sales for May. Let me know, please.\nThanks\n", "holds sentences"),
        (b"Cost centre,Period,Plan\nIT,Q1,900\nIT,Q2,950\nHR,Q1,400\nHR,Q2,450\n", "may be a budget"),
        (b"1:\n7,4,2024-05-12\n8,3,2024-06-10\n2:\n7,1,2024-05-12\n", "comes in blocks"),
        (gzip.compress(CLEAN.encode())[:-12], "damaged"),
        (archive({"a.csv": CLEAN})[:-30], "damaged"),
        (archive({}), "holds no table"),
        (archive({"report.pdf": "%PDF-1.7"}), "is a PDF"),
        (archive({"[Content_Types].xml": "", "word/document.xml": ""}), "not a workbook"),
        (b"PAR1 and no more", "damaged"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_an_unusable_file_is_refused_with_its_cause(write, content, advice):
    with pytest.raises(DataError, match=advice):
        read_dataset(write(content))


def test_a_missing_path_is_refused(tmp_path):
    with pytest.raises(DataError, match="no file or folder"):
        read_dataset(tmp_path / "nothing.csv")


@pytest.mark.parametrize(
    ("limit", "spelling"),
    [
        *(("UNPACKED", spelling) for spelling in ("gzip", "zip", "Parquet")),
        *((limit, spelling) for limit in ("ROWS", "COLUMNS", "CELLS") for spelling in ("clean", "xlsx", "Parquet")),
        ("SIZE", "clean"),
        ("WORKBOOK", "xlsx"),
    ],
)
def test_limits_are_named_in_the_refusal(read, monkeypatch, limit, spelling):
    monkeypatch.setattr(limits, limit, limits.Limit(2, limit))
    with pytest.raises(DataError, match=f"over the limit of 2 {limit}"):
        read(SPELLINGS[spelling])


def test_an_archive_writes_nothing_wherever_its_names_point(read, tmp_path):
    assert pairs(read(archive({"../../escaped.csv": CLEAN}))) == EXPECTED
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["table.csv"]
    assert not list(tmp_path.parent.glob("escaped.csv"))


def test_pairs_to_predict_keep_their_order_and_repeats(write):
    found = read_pairs(write("item,user\nNA,007\nb,17850.0\nNA,007\n"))
    assert found.to_numpy().tolist() == [["007", "NA"], ["17850", "b"], ["007", "NA"]]
    assert list(found) == ["user", "item"]
