"""The one writer of files outside the store. It replaces nothing but its own earlier output of the same kind."""

import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from data import disk
from data.errors import DataError
from data.sources.own_output import RECEIPT, Heading, head, is_listed, read_receipt

PAGE_MARK = b'<meta name="generator" content="Tastemap">'
FEWEST_UNSIGNED = 3  # files that must be there together, to be taken for ours by their headings alone


@dataclass(frozen=True)
class OutputFile:
    """A file that is known for ours by the `mark` in its head. A `private` one is closed to other accounts."""

    path: Path
    mark: bytes
    private: bool = False
    inputs: Sequence[Path] = ()

    def check(self) -> None:
        """Raises if writing would harm anything. For before long work."""
        ours = self.mark in head(self.path) and not is_listed(self.path)
        _require_free(self.path, ours, self.inputs)

    def write(self, content: bytes) -> None:
        self.check()
        with _staged(self.path.parent, self.path.name, {self.path.name: content}, self.private) as staged:
            disk.replace(staged / self.path.name, self.path)


@dataclass(frozen=True)
class OutputFolder:
    """
    The files of one `kind` in a folder, which may hold anything else too. Its receipt tells them from the rest, or
    else their `headings` do, where the receipt was not copied with them.
    """

    path: Path
    kind: str
    private: bool = False
    inputs: Sequence[Path] = ()
    headings: Sequence[Heading] = ()

    def check(self, names: Sequence[str]) -> None:
        """Raises if writing these files would harm anything. For before long work."""
        if self.path.exists() and not self.path.is_dir():
            raise DataError(f"{self.path} is a file. Choose a folder to write in.")
        earlier = self._earlier()
        for name in (*names, *earlier):
            _require_free(self.path / name, name in earlier, self.inputs)

    def write(self, files: Mapping[str, bytes]) -> None:
        """Earlier files that are not written again are removed. The receipt owns old and new until all are in place."""
        self.check(list(files))
        earlier = self._earlier()
        with _staged(self.path, self.kind, files, self.private) as staged:
            written = {name: [disk.checksum(staged / name)] for name in files}
            self._sign({name: earlier.get(name, []) + written.get(name, []) for name in earlier | written}, staged)
            for name in earlier.keys() - files.keys():
                disk.unlink(self.path / name)
            for name in files:
                disk.replace(staged / name, self.path / name)
            self._sign(written, staged)

    def _earlier(self) -> dict[str, list[int]]:
        """Our files that nobody has changed since, with their checksums."""
        listed = read_receipt(self.path).get(self.kind)
        names = listed if listed is not None else self._unsigned()
        present = {path.name: path for path in self.path.glob("*") if path.name in names and path.is_file()}
        found = {name: disk.checksum(path) for name, path in present.items()}
        return {name: [checksum] for name, checksum in found.items() if listed is None or checksum in listed[name]}

    def _unsigned(self) -> list[str]:
        names = [each.file for each in self.headings if each.file and each.begins(self.path / each.file)]
        return names if len(names) >= FEWEST_UNSIGNED else []

    def _sign(self, files: dict[str, list[int]], staged: Path) -> None:
        disk.replace_json(self.path / RECEIPT, read_receipt(self.path) | {self.kind: files}, scratch=staged)


@dataclass(frozen=True)
class OutputTable:
    """One private file of a `kind`, in a format that has no room for a mark. Its folder's receipt knows it."""

    path: Path
    kind: str
    inputs: Sequence[Path] = ()

    def check(self) -> None:
        """Raises if writing would harm anything. For before long work."""
        self._folder.check([self.path.name])

    def write(self, content: bytes) -> None:
        self._folder.write({self.path.name: content})

    @property
    def _folder(self) -> OutputFolder:
        return OutputFolder(self.path.parent, f"{self.kind} {self.path.name}", private=True, inputs=self.inputs)


def _require_free(path: Path, ours: bool, inputs: Sequence[Path]) -> None:
    if not (path.exists() or path.is_symlink()):
        return
    if path.exists() and any(each.exists() and path.samefile(each) for each in inputs):
        raise DataError(f"This would overwrite {path}, which it also reads. Choose another place for the output.")
    if not ours:
        raise DataError(
            f"This would overwrite {path}, which is not an unchanged earlier output of this command. "
            "Choose another place for the output, or move that out of the way."
        )


@contextmanager
def _staged(folder: Path, name: str, files: Mapping[str, bytes], private: bool) -> Iterator[Path]:
    """The files, safely on disk beside their place. What a killed writer left there is cleared by the next."""
    folder.mkdir(mode=0o700 if private else 0o777, parents=True, exist_ok=True)
    staged = folder / f".tastemap-writing-{name}"
    shutil.rmtree(staged, ignore_errors=True)
    staged.mkdir(mode=0o700 if private else 0o777)  # on Windows, files take their rights from it
    try:
        for each, content in files.items():
            (staged / each).touch(mode=0o600 if private else 0o666)
            (staged / each).write_bytes(content)
            disk.flush(staged / each)
        yield staged
    except PermissionError as error:
        raise DataError(f"Cannot write in {folder}. If the earlier output is open in a program, close it.") from error
    finally:
        shutil.rmtree(staged, ignore_errors=True)
