"""Tables as CSV and Excel files in which text stays the text it was, and never becomes a formula."""

import io
import re
from typing import Any

import pandas as pd

SHEET_ROWS = 1_048_575  # Excel's limit, less the heading
PLAIN_NUMBER = r"0|[1-9]\d{0,10}"  # Excel shows a longer one as 1.23E+11
MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
CONVERTED = rf"(?i)\s*(?:true|false|(?:{MONTH}|[\s($€£.])*\d(?:{MONTH}|[ap]m|e[+\-]?\d|[\d\s.,:/%+\-)$€£])*)\s*"
FORMULA = r"\s*[=+\-@＝＋－＠]|[\t\r]"
INERT = r"[+\-][\d.]+|@\w+"  # as in -5, +4420 or @name: a number or a plain word


def csv(table: pd.DataFrame) -> bytes:
    """
    UTF-8 with the mark that Excel needs to see that it is. CSV has no types, so text that would be run as a formula
    gets a leading apostrophe, and text that would be turned into a number or a date gets a trailing tab.
    """
    guarded = table.apply(lambda column: _guarded(column.astype("str")) if _is_text(column) else column)
    headings = list(_guarded(pd.Series(table.columns, dtype="str")))
    return guarded.to_csv(index=False, header=headings, lineterminator="\r\n").encode("utf-8-sig")


def xlsx(table: pd.DataFrame) -> bytes:
    """A workbook whose text cells are typed as text. Rows that do not fit on one sheet go on to the next."""
    import xlsxwriter

    file = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd", "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(file, options | {"remove_timezone": True}) as book:
        for start in range(0, max(len(table), 1), SHEET_ROWS):
            _add_sheet(book, table.iloc[start : start + SHEET_ROWS])
    return file.getvalue()


FORMATS = {"csv": ("CSV", csv), "xlsx": ("Excel", xlsx)}


def file_name(title: str, extension: str) -> str:
    words = re.findall(r"[^\W_]+", title.lower())
    return f"{'-'.join(words)[:80] or 'tastemap'}.{extension}"


def _is_text(column: pd.Series) -> bool:
    return not (pd.api.types.is_numeric_dtype(column) or pd.api.types.is_datetime64_any_dtype(column))


def _guarded(text: pd.Series) -> pd.Series:
    converted = text.str.fullmatch(CONVERTED) & ~text.str.fullmatch(PLAIN_NUMBER)
    return defused(text.mask(converted, text + "\t"))


def _add_sheet(book: Any, table: pd.DataFrame) -> None:
    sheet, bold, as_text = book.add_worksheet(), book.add_format({"bold": True}), book.add_format({"num_format": "@"})
    sheet.freeze_panes(1, 0)
    sheet.ignore_errors({"number_stored_as_text": "A1:XFD1048576"})
    for place, (heading, column) in enumerate(table.items()):
        text = _is_text(column)
        values = (column.astype("str") if text else column).reset_index(drop=True).dropna()
        longest = max([len(str(value)) for value in (heading, *values[:200])])
        sheet.set_column(place, place, min(longest + 2, 50), as_text if text else None)
        sheet.write_string(0, place, str(heading), bold)
        write = sheet.write_string if text else sheet.write
        for row, value in values.items():
            write(row + 1, place, value)


def defused(text: pd.Series) -> pd.Series:
    """With an apostrophe before whatever starts like a formula."""
    return text.mask(text.str.match(FORMULA), "'" + text)


def defused_ids(ids: pd.Series) -> pd.Series:
    """Programs join on ids, so only those that could do something are changed."""
    return defused(ids).mask(ids.str.fullmatch(INERT), ids)
