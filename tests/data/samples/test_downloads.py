"""Against a local stand-in for GroupLens."""

import hashlib
import threading
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from data.errors import DataError
from data.samples import downloads
from tests.serving import free_port
from tests.tables import archive

ZIP = archive(
    {
        "ml-1m/ratings.dat": "1::1::5::978300760\n2::2::3::978300761\n1::2::4::978300762\n2::1::4::978300763\n",
        "ml-1m/movies.dat": "1::One (1995)::Comedy\n2::Two (1996)::Drama\n",
    }
)


@pytest.fixture
def download(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = tmp_path_factory.mktemp("site")
    (folder / "films.zip").write_bytes(ZIP)
    with HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)) as site:
        threading.Thread(target=site.serve_forever, args=(0.01,)).start()
        url = f"http://127.0.0.1:{site.server_port}/films.zip"
        yield downloads.Download("Films", url, f"md5:{hashlib.md5(ZIP).hexdigest()}")
        site.shutdown()


def test_a_download_becomes_a_named_data_set_and_leaves_no_file(download, tmp_path):
    dataset = downloads.fetch(download, scratch=tmp_path)
    assert (dataset.name, list(dataset.items["name"])) == ("Films", ["One (1995)", "Two (1996)"])
    assert not list(tmp_path.iterdir())


def test_a_wrong_checksum_is_refused(download, tmp_path):
    with pytest.raises(DataError, match="checksum differs"):
        downloads.fetch(replace(download, checksum="md5:" + "0" * 32), scratch=tmp_path)


def test_offline_the_message_says_how_to_open_a_copy(download, tmp_path):
    with pytest.raises(DataError, match=r"offline.*tastemap PATH"):
        downloads.fetch(replace(download, url=f"http://127.0.0.1:{free_port()}/films.zip"), scratch=tmp_path)
