import pytest

from data.choices import Choices
from data.reading.files import Files
from data.reading.reader import Reading


@pytest.fixture
def write(tmp_path):
    """Puts text or bytes in a file of the test's folder, and returns its path."""

    def to_file(content, name="table.csv"):
        path = tmp_path / "files" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return to_file


@pytest.fixture
def read(write):
    """Reads one file's content, or a folder given as a dict of contents. Keywords are choices."""

    def dataset(content, **choices):
        is_folder = isinstance(content, dict)
        paths = [write(each, name).parent for name, each in content.items()] if is_folder else [write(content)]
        return Reading(Files.at(paths[0], local=True), Choices(**choices)).content

    return dataset
