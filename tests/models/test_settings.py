import pytest

from data.errors import DataError
from models.settings import Settings
from models.workflows import open_run


def test_the_data_sets_own_threshold_names_the_same_run(store, run):
    assert open_run(store, run.dataset.key, Settings(like=4)).key == run.key


def test_a_threshold_that_no_rating_reaches_is_refused(store, run):
    with pytest.raises(DataError, match="No rating reaches 6"):
        open_run(store, run.dataset.key, Settings(like=6))
