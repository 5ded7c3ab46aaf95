import pytest

from data.choices import Choices
from data.reading import read_dataset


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
        if not isinstance(content, dict):
            return read_dataset(write(content), Choices(**choices))
        paths = [write(each, name) for name, each in content.items()]
        return read_dataset(paths[0].parent, Choices(**choices))

    return dataset
