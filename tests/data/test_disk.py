"""Files that another process has open, which Windows refuses to move, delete or read."""

from pathlib import Path

import pytest

from data import disk


@pytest.fixture
def busy(monkeypatch):
    """Each of these calls is refused twice before it goes through."""
    for name in ("replace", "rename", "unlink", "read_bytes"):
        refusals = [PermissionError()] * 2

        def call(*arguments, real=getattr(Path, name), refusals=refusals, **options):  # noqa: B008
            if refusals:
                raise refusals.pop()
            return real(*arguments, **options)

        monkeypatch.setattr(Path, name, call)


def test_a_busy_file_is_waited_for(busy, tmp_path):
    folder = tmp_path / "folder"
    folder.mkdir()
    disk.replace_json(folder / "job.json", [1], scratch=tmp_path)
    assert disk.read(folder / "job.json") == b"[1]"
    disk.unlink(folder / "job.json")
    assert not any(folder.iterdir())
    disk.remove(folder, scratch=tmp_path)
    assert not any(tmp_path.iterdir())


def test_a_file_that_stays_busy_is_kept(busy, tmp_path, monkeypatch):
    monkeypatch.setattr(disk, "BUSY_FOR", 0)
    (tmp_path / "file").touch()
    disk.discard(tmp_path / "file")
    with pytest.raises(PermissionError):
        disk.unlink(tmp_path / "file")
    assert (tmp_path / "file").exists()
