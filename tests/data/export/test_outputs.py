"""The writer replaces its own earlier output, and nothing else."""

import os
import stat
from pathlib import Path

import pytest

from data import disk
from data.errors import DataError
from data.export.outputs import PAGE_MARK, OutputFile, OutputFolder
from data.sources.own_output import RECEIPT, is_output
from models.tables import files, registry


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name != RECEIPT}


def test_a_file_replaces_only_its_own_kind(tmp_path):
    (tmp_path / "orders.csv").write_bytes(b"mine")
    with pytest.raises(DataError, match="would overwrite"):
        OutputFile(tmp_path / "orders.csv", PAGE_MARK).write(PAGE_MARK)
    for version in (b"1", b"2"):
        OutputFile(tmp_path / "report.html", PAGE_MARK).write(PAGE_MARK + version)
    assert contents(tmp_path) == {"orders.csv": b"mine", "report.html": PAGE_MARK + b"2"}


def test_a_page_that_belongs_to_a_folder_of_output_is_not_replaced_by_a_report(tmp_path):
    OutputFolder(tmp_path, "evaluation").write({"index.html": PAGE_MARK})
    with pytest.raises(DataError, match="would overwrite"):
        OutputFile(tmp_path / "index.html", PAGE_MARK).check()


@pytest.mark.parametrize("make", [Path.mkdir, lambda path: path.symlink_to("nowhere"), os.mkfifo])
def test_what_is_no_plain_file_is_left_alone(tmp_path, make):
    make(tmp_path / "out")
    for write in (
        lambda: OutputFile(tmp_path / "out", b"a").check(),
        lambda: OutputFolder(tmp_path, "a").check(["out"]),
    ):
        with pytest.raises(DataError, match="would overwrite"):
            write()


def test_a_folder_loses_its_stale_files_and_keeps_everything_else(tmp_path):
    OutputFolder(tmp_path, "a").write({"kept": b"1", "stale": b"1", "edited": b"1"})
    OutputFolder(tmp_path, "b").write({"other": b"1"})
    for name in ("edited", "own"):
        (tmp_path / name).write_bytes(b"mine")
    OutputFolder(tmp_path, "a").write({"kept": b"2"})
    assert contents(tmp_path) == {"kept": b"2", "other": b"1", "edited": b"mine", "own": b"mine"}
    assert [path.name for path in sorted(tmp_path.iterdir()) if is_output(path)] == ["kept", "other"]


@pytest.mark.parametrize("name", ["own", "other", "edited", "input"])
def test_a_folder_is_written_whole_or_refused_whole(tmp_path, name):
    OutputFolder(tmp_path, "a").write({"first": b"1", "edited": b"1", "input": b"1"})
    OutputFolder(tmp_path, "b").write({"other": b"1"})
    for each in ("edited", "own"):
        (tmp_path / each).write_bytes(b"mine")
    before, inputs = contents(tmp_path), [tmp_path / "." / name] if name == "input" else []
    with pytest.raises(DataError, match=f"would overwrite .*{name}"):
        OutputFolder(tmp_path, "a", inputs=inputs).write({"first": b"2", name: b"2"})
    assert contents(tmp_path) == before


def test_an_export_without_a_receipt_is_known_only_if_it_is_whole(tmp_path):
    marks = {heading.file: heading.mark for heading in registry.headings() if heading.file}
    (tmp_path / "predictions.csv").write_bytes(marks["predictions.csv"])
    with pytest.raises(DataError):
        files.map_folder(tmp_path, predicting=True)
    for name, mark in marks.items():
        (tmp_path / name).write_bytes(mark)
    files.map_folder(tmp_path, predicting=False).write({"users.csv": b"new"})
    assert contents(tmp_path) == {"users.csv": b"new"}


@pytest.mark.parametrize("flushes", range(4))
def test_a_write_that_is_cut_short_leaves_whole_files_and_can_be_repeated(tmp_path, monkeypatch, flushes):
    folder, left = OutputFolder(tmp_path, "a"), iter(range(flushes))
    folder.write({"one": b"old", "two": b"old", "stale": b"old"})
    with monkeypatch.context() as patch, pytest.raises((StopIteration, RuntimeError)):
        patch.setattr(disk, "flush", lambda _: next(left))
        folder.write({"one": b"new", "two": b"new"})
    assert set(contents(tmp_path).values()) in ({b"old"}, {b"new"})
    folder.write({"one": b"newer"})
    assert contents(tmp_path) == {"one": b"newer"}


def test_private_output_is_closed_to_others_even_where_it_replaces_an_open_file(tmp_path):
    folder, file = tmp_path / "out", tmp_path / "list.csv"
    OutputFile(file, b"a").write(b"a")
    OutputFile(file, b"a", private=True).write(b"a")
    OutputFolder(folder, "a", private=True).write({"users.csv": b""})
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, folder / "users.csv", file)] == [0o700, 0o600, 0o600]
