import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from data.store import Store
from models import labelling
from models.analysis.groups import facets
from models.analysis.groups.groups import Filters, Saved
from models.core.attributes import band_range, banded
from tests import handmade


@settings(derandomize=True, max_examples=40, deadline=None, database=None)
@given(st.lists(st.integers(-2000, 2000), min_size=2, max_size=30), st.sampled_from([1, 7, 100]))
def test_a_bands_label_states_exactly_its_range(whole_numbers, divisor):
    numbers = np.array(whole_numbers) / divisor
    attribute = banded("Number", pd.Series(numbers))
    for label in attribute.labels:
        low, high = band_range(label)
        assert attribute.mask([label]).tolist() == ((numbers >= low) & (numbers < high)).tolist()


@pytest.fixture
def update(tmp_path):
    """Stores customers with these spends as the next version of one data set, and gives its run."""
    store = Store(tmp_path)

    def stored(spends, **users):
        data = handmade.dataset(np.ones((len(spends), 1)), users=users, spend=spends)
        store.save_dataset(data, into=next((entry.id for entry in store.datasets()), None))
        return handmade.stored(tmp_path, data)

    return stored


def test_a_saved_filter_on_spend_keeps_its_range_when_the_bands_move(update, tmp_path):
    old = update(np.arange(100.0))
    big = Filters(filters={"Spend": ["60–79", "80 and over"]})
    saved = Saved(saved=labelling.save_group(Store(tmp_path), old, big, "Big spenders"))
    spends = 3 * np.arange(150.0)
    new = update(spends)
    assert "80 and over" not in facets.by_title(new, "users")["Spend"].labels
    assert big.exists(new)
    assert saved.mask(new).tolist() == big.mask(new).tolist() == (spends >= 60).tolist()
    assert "Spend: 60–79 or 80 and over" in saved.description(new)


def test_a_group_whose_column_has_gone_keeps_its_members_and_says_so(update, tmp_path):
    old = update(np.arange(10.0), Club=pd.Categorical(["In", "Out"] * 5))
    saved = Saved(saved=labelling.save_group(Store(tmp_path), old, Filters(filters={"Club": ["In"]}), "Members"))
    new = update(np.arange(12.0))
    assert saved.members(new).tolist() == [0, 2, 4, 6, 8]
    assert "do not apply" in saved.description(new)
