"""Writes the registry's tables for programs: one file for a command, or the folder of `train --export`."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from data.errors import DataError
from data.export import spreadsheets
from data.export.outputs import OutputFolder, OutputTable
from data.store.runs import Run
from models.embeddings.embedding import Embedding
from models.tables import registry
from models.tables.registry import IN_FILES

ENDINGS = (".csv", ".xlsx", ".parquet")
TYPED_TEXT = ("name", "user_name", "item_name", "segment", "email")  # people wrote it, so it could be a formula
DECIMALS = {"chance": 7, "revenue": 2, "spend": 2, "expected_spend": 2, "rhythm": 1}


def table_file(path: Path, name: str, inputs: Sequence[Path] = ()) -> OutputTable:
    """Where the table of this name will go, refused now if that is of no known format or would overwrite something."""
    if path.suffix.lower() not in ENDINGS:
        raise DataError(f"Cannot tell what to write in {path}. Choose a name that ends in .csv, .xlsx or .parquet.")
    file = OutputTable(path, name, inputs)
    file.check()
    return file


def write_table(file: OutputTable, run: Run, **options: Any) -> Sequence[str]:
    """Gives the table's notes."""
    export = IN_FILES[file.kind].export(run, options)
    table = export.rows.round(DECIMALS)
    if "campaign" in table:
        table["campaign"] = _each_distinct(spreadsheets.defused_ids, table["campaign"])
    match file.path.suffix.lower():
        case ".csv":
            file.write(_csv(table))
        case ".xlsx":
            file.write(spreadsheets.xlsx(table))
        case _:
            file.write(table.to_parquet(index=False))
    return export.notes


def map_folder(path: Path, *, predicting: bool, inputs: Sequence[Path] = ()) -> OutputFolder:
    """Where a map will go, refused now if it would overwrite something."""
    headings = [heading for heading in registry.headings() if heading.file]
    folder = OutputFolder(path, "export", private=True, inputs=inputs, headings=headings)
    folder.check([name for name in registry.map_files() if predicting or name != "predictions.csv"])
    return folder


def write_map(folder: OutputFolder, run: Run, map_name: str, pairs: pd.DataFrame | None = None) -> Sequence[str]:
    """With predictions for any `pairs`. Gives the tables' notes."""
    embedding = Embedding.from_artifact(run.read(map_name))
    applies = {"rule.csv": embedding.model == "taste", "predictions.csv": pairs is not None}
    options = {"embedding": embedding, "pairs": pairs}
    exports = {name: IN_FILES[name].export(run, options) for name in registry.map_files() if applies.get(name, True)}
    folder.write({name: _csv(export.rows) for name, export in exports.items()})
    return [note for export in exports.values() for note in export.notes]


def _csv(table: pd.DataFrame) -> bytes:
    texts = {name: _each_distinct(spreadsheets.defused, table[name]) for name in TYPED_TEXT if name in table}
    content = io.BytesIO()
    pyarrow.csv.write_csv(pa.Table.from_pandas(table.assign(**texts), preserve_index=False), content)
    return content.getvalue()


def _each_distinct(change: Any, text: pd.Series) -> pd.api.extensions.ExtensionArray:
    """`change(text)`, which looks at a text only once however often it occurs."""
    codes, distinct = pd.factorize(text, use_na_sentinel=False)
    return change(pd.Series(distinct, dtype="str")).array[codes]
