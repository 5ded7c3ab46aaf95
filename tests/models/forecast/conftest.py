import pytest

from data.samples import demo_orders
from tests.forecasting import CUT, forecast_run, named, with_lines


@pytest.fixture(scope="session")
def whole():
    return demo_orders.shop(users=1500, items=160, seed=3).dataset


@pytest.fixture(scope="session")
def past(whole, tmp_path_factory):
    """A run of the shop until the cut, with its forecast."""
    return forecast_run(tmp_path_factory.mktemp("past"), with_lines(whole, whole.interactions.query("time < @CUT")))


@pytest.fixture(scope="session")
def future(whole, past):
    """The purchases of the 30 days from the cut, by the rows of `past`."""
    lines = named(whole, whole.interactions[(whole.interactions["time"] - CUT).dt.days.between(0, 29)])
    for side in ("user", "item"):
        ids = getattr(past.dataset, f"{side}s")["id"]
        lines[side] = lines[side].map(dict(zip(ids, ids.index, strict=True)))
    return lines.dropna().query("quantity > 0").astype({"user": int, "item": int})
