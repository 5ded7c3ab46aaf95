import shutil
from dataclasses import replace

import pandas as pd
import pytest

from data.samples import demo_orders
from data.store import Store
from tests.forecasting import CUT, forecast_run, with_lines


@pytest.fixture(scope="session")
def whole():
    return demo_orders.shop(users=600, items=120).dataset


@pytest.fixture(scope="session")
def _trained(whole, tmp_path_factory):
    """The shop until the cut. Every third customer has declined, and its two best-sellers are out of stock."""
    past = with_lines(whole, whole.interactions[whole.interactions["time"] < CUT])
    ids = past.users["id"]
    consent = pd.array(ids.index % 3 > 0, "boolean")
    contacts = pd.DataFrame({"id": ids, "consent": consent, "email": ids + "@example.com"})
    gone = past.items["id"].iloc[past.ratings().item_likes.argsort()[-2:]]
    stock = pd.DataFrame({"id": gone.array, "available": pd.array([False, False], "boolean")})
    return forecast_run(tmp_path_factory.mktemp("shop"), replace(past, name="Shop", contacts=contacts, stock=stock))


@pytest.fixture
def store(_trained, tmp_path):
    """A private copy of its store, which TASTEMAP_HOME names."""
    return Store(shutil.copytree(_trained.folder.parents[1], tmp_path / "home"))


@pytest.fixture
def reopen(store, _trained):
    """Gives the run, with what has been recorded since."""
    return lambda: store.run(_trained.key)
