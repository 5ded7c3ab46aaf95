"""Public data sets that the user may ask for."""

from dataclasses import dataclass
from pathlib import Path

from data import disk
from data.choices import Choices
from data.errors import DataError
from data.history.dataset import Dataset
from data.reading import read_dataset

TIMEOUT = 15  # seconds of silence
MOVIELENS_TERMS = (
    "From GroupLens Research, University of Minnesota, for research only. Acknowledge it in what you publish and "
    "claim no endorsement. Passing it on, or any commercial use, needs their permission."
)


@dataclass(frozen=True)
class Download:
    name: str
    url: str
    checksum: str


DOWNLOADS = {
    "ml-100k": Download(
        "MovieLens 100K",
        "https://files.grouplens.org/datasets/movielens/ml-100k.zip",
        "md5:0e33842e24a9c977be4e0107933c0723",
    ),
    "ml-1m": Download(
        "MovieLens 1M",
        "https://files.grouplens.org/datasets/movielens/ml-1m.zip",
        "md5:c4d9eecfca2ab87c1945afe126590906",
    ),
}


def fetch(download: Download, *, scratch: Path) -> Dataset:
    """The archive is not kept."""
    import pooch  # slow to import, and most starts do not need it
    from requests import RequestException

    instead = f"Fetch {download.url} some other way, then add the zip file here or run: tastemap PATH-TO-THE-ZIP"
    with disk.aside(scratch) as folder:
        downloader = pooch.HTTPDownloader(timeout=TIMEOUT, chunk_size=1 << 16)
        try:
            path = pooch.retrieve(download.url, download.checksum, "download.zip", folder, downloader=downloader)
        except RequestException as error:
            raise DataError(f"{download.name} could not be downloaded. Is this machine offline? {instead}") from error
        except ValueError as error:
            raise DataError(f"What arrived is not {download.name}: its checksum differs. {instead}") from error
        return read_dataset(path, Choices(name=download.name))
