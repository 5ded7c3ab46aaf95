"""How large an import may be."""

from dataclasses import dataclass
from typing import IO

from data.errors import DataError

GB = 10**9


@dataclass(frozen=True)
class Limit:
    most: int
    unit: str
    per_unit: int = 1

    def __str__(self) -> str:
        return f"{self.most // self.per_unit:,} {self.unit}"

    def check(self, amount: int, name: str) -> None:
        if amount > self.most:
            raise DataError(f"{name} is over the limit of {self}. Export a shorter period or fewer columns.")


SIZE = Limit(4 * GB, "GB", GB)
UNPACKED = Limit(4 * GB, "GB unpacked", GB)
WORKBOOK = Limit(1 * GB, "GB unpacked for a workbook", GB)
FILES = Limit(1_000, "files")
ROWS = Limit(100_000_000, "rows")
COLUMNS = Limit(20_000, "columns")
CELLS = Limit(1_000_000_000, "cells")


def check_shape(rows: int, columns: int, name: str) -> None:
    ROWS.check(rows, name)
    COLUMNS.check(columns, name)
    CELLS.check(rows * columns, name)


def check_text(stream: IO[bytes], name: str) -> None:
    """Before any of it is kept. The start tells how lines end and how wide they are."""
    block = stream.read(1 << 20)
    end, size, lines, start = max(b"\n", b"\r", key=block.count), 0, 0, block[: 1 << 18]
    width = 1 + max(map(start.count, b",;\t| ")) // max(1, start.count(end))
    while block:
        size, lines = size + len(block), lines + block.count(end)
        UNPACKED.check(size, name)
        ROWS.check(lines - 1, name)
        CELLS.check(lines * width, name)
        block = stream.read(1 << 20)
