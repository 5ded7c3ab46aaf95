"""Tables written out as users' files, and data sets read back as plain values."""

import csv
import io
import zipfile

import xlsxwriter


def delimited(rows, separator=",", **dialect):
    text = io.StringIO()
    csv.writer(text, delimiter=separator, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def workbook(**sheets):
    content = io.BytesIO()
    options = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "dd/mm/yyyy"}
    with xlsxwriter.Workbook(content, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
    return content.getvalue()


def archive(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as zipped:
        for name, each in files.items():
            zipped.writestr(name, each)
    return content.getvalue()


def pairs(dataset, column="value"):
    """By the ids of user and item."""
    users, items = (getattr(dataset, f"{side}s")["id"].take(dataset.pairs[side]) for side in ("user", "item"))
    return dict(zip(zip(users, items, strict=True), dataset.pairs[column].tolist(), strict=True))


def by_id(table, column):
    return dict(zip(table["id"], table[column], strict=True))


def skipped(dataset):
    """The lines for each reason."""
    return {entry["reason"]: entry["lines"] for entry in dataset.summary["skipped"]}
