"""What every map and every method of finding neighbours must do."""

from functools import cache

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from data.errors import TastemapError
from data.history.splits import RandomSplit
from data.samples import demo_orders
from data.store import folders
from models.analysis.customers import forecast_status
from models.core.config import SettingsError
from models.embeddings.embedding import Embedding
from models.evaluation.map_metrics import mae
from models.forecast.fitted import Forecast
from models.neighbours.lists import FEWEST_LIKES, Neighbours
from models.training.artifacts import FORECAST, models_for
from models.training.context import Fitter
from models.training.registry import FORECASTS, METHODS, MODELS
from models.training.settings import Settings
from tests.forecasting import forecast_run, with_lines
from tests.planted import ITEM_TASTE, ITEMS, USER_TASTE, USERS, as_events, from_rows, with_tastes

TRAIN, HELD = RandomSplit(0).divide(with_tastes())
EIGHT_TASTES = with_tastes(8, users=400)
DEGENERATE = {
    "one rating": from_rows([[5]]),
    "no likes, and a user and an item with no rating": from_rows([[1, 2, None], [2, 1, None], [None, None, None]]),
}

REFUSED = {"no likes, and a user and an item with no rating": {"published"}}
"""The methods that cannot learn from a case. All others must."""


def fit_map(model, ratings, seed=0, dims=2):
    return Fitter(ratings, Settings(seed=seed)).embedding(model, dims)


def fit_method(method, ratings, seed=0):
    return Fitter(ratings, Settings(hidden=32, seed=seed)).similarity(method)


planted_map = cache(lambda model: fit_map(model, TRAIN))
planted_method = cache(lambda method: fit_method(method, EIGHT_TASTES))


def agreement(points, tastes):
    """The share of points whose nearest other point has the same taste."""
    distances = cdist(points, points) + np.diag(np.full(len(points), np.inf))
    return (tastes[distances.argmin(1)] == tastes).mean()


def refusal_or(fit, *arguments):
    try:
        return fit(*arguments)
    except TastemapError as error:
        assert len(str(error).split(". ")) > 1, "a refusal says what is wrong, and then what to do"
        return None


def stored(fitted, folder):
    folders.write(folder / "fitted", fitted.to_artifact(), scratch=folder)
    return folders.read(folder / "fitted")


@pytest.mark.parametrize(
    "entry", [*MODELS.values(), *METHODS.values(), *FORECASTS.values()], ids=lambda entry: entry.title
)
def test_a_config_is_frozen_and_checked_and_survives_json(entry):
    config = entry.default()
    assert entry.config_class.model_validate_json(config.model_dump_json()) == config
    for name in [*entry.config_class.model_fields, "typo"]:
        with pytest.raises(SettingsError, match="cannot be 'nonsense'"):
            entry.config_class(**entry.preset | {name: "nonsense"})
        with pytest.raises(ValueError, match="frozen"):
            setattr(config, name, 1)


@pytest.mark.parametrize("model", MODELS)
class TestMaps:
    def test_it_predicts_the_same_once_stored(self, model, tmp_path):
        again = Embedding.from_artifact(stored(planted_map(model), tmp_path))
        assert np.array_equal(again.predict(HELD.user, HELD.item), planted_map(model).predict(HELD.user, HELD.item))

    def test_planted_tastes_are_recovered(self, model):
        embedding = planted_map(model)
        assert agreement(embedding.users, USER_TASTE) > 0.95
        assert agreement(embedding.items, ITEM_TASTE) > 0.95
        guessing = mae(TRAIN.value.mean(), HELD.value)
        assert mae(embedding.predict(HELD.user, HELD.item), HELD.value) < 0.85 * guessing

    def test_every_point_has_a_place_and_a_spread(self, model):
        embedding = planted_map(model)
        assert embedding.model == model
        assert embedding.users.shape == embedding.user_spread.shape == (USERS, 2)
        assert embedding.items.shape == embedding.item_spread.shape == (ITEMS, 2)
        assert (embedding.user_spread >= 0).all() and (embedding.item_spread >= 0).all()

    def test_predictions_are_unrounded_and_within_the_scale(self, model):
        predicted = planted_map(model).predict(HELD.user, HELD.item)
        assert predicted.min() >= 1 and predicted.max() <= 5
        assert (predicted != predicted.round(1)).mean() > 0.8

    def test_a_seed_repeats(self, model):
        first, again = planted_map(model).to_artifact().arrays, fit_map(model, TRAIN).to_artifact().arrays
        assert all(np.array_equal(first[name], again[name]) for name in first)

    def test_a_wide_scale_below_zero_is_learnt_with_another_seed_and_size(self, model):
        train, held = RandomSplit(0).divide(with_tastes(low=-100, high=20))
        embedding = fit_map(model, train, seed=1, dims=5)
        assert embedding.items.shape == (ITEMS, 5)
        assert mae(embedding.predict(held.user, held.item), held.value) < 0.85 * mae(train.value.mean(), held.value)

    def test_events_are_ranked_or_refused(self, model):
        events = as_events(TRAIN)
        embedding = refusal_or(fit_map, model, events)
        assert (embedding is not None) == (model in models_for(events=True))
        if embedding is not None:
            users, items = np.nonzero(events.seen.toarray() == 0)
            scores = np.full(events.shape, -np.inf)
            scores[users, items] = embedding.predict(users, items)
            assert (ITEM_TASTE[scores.argmax(1)] == USER_TASTE).mean() > 0.9

    @pytest.mark.parametrize("case", DEGENERATE)
    def test_degenerate_data_is_drawn(self, model, case):
        ratings = DEGENERATE[case]
        embedding = fit_map(model, ratings)
        assert (len(embedding.users), len(embedding.items)) == ratings.shape
        predicted = embedding.predict(ratings.user, ratings.item)
        assert np.abs(predicted - ratings.value).max() <= np.ptp(ratings.value)


@pytest.mark.parametrize("method", METHODS)
class TestNeighbours:
    def test_lists_are_the_same_once_stored(self, method, tmp_path):
        lists = planted_method(method).lists()
        assert (Neighbours.from_artifact(stored(lists, tmp_path)).matrix() != lists.matrix()).nnz == 0

    def test_planted_tastes_are_recovered_by_all_but_the_best_sellers(self, method):
        nearest = planted_method(method).lists().index[:, :3]
        share = (nearest % 8 == np.arange(ITEMS)[:, None] % 8).mean()
        assert share < 0.2 if method == "best-sellers" else share > 0.8

    def test_lists_hold_other_items_strongest_first(self, method):
        similarity = planted_method(method)
        lists = similarity.lists()
        assert np.isfinite(similarity.rows(np.arange(ITEMS))).all()
        for item in range(ITEMS):
            others, strengths = lists.listed(item)
            assert len(set(others) - {item}) == len(others) >= 5
            assert (strengths > 0).all() and (np.diff(strengths) <= 0).all()

    def test_a_seed_repeats(self, method):
        first, again = planted_method(method).lists(), fit_method(method, EIGHT_TASTES).lists()
        assert np.array_equal(first.index, again.index) and np.array_equal(first.strength, again.strength)

    @pytest.mark.parametrize("case", DEGENERATE)
    def test_degenerate_data_works_or_is_refused(self, method, case):
        ratings = DEGENERATE[case]
        similarity = refusal_or(fit_method, method, ratings)
        assert (similarity is None) == (method in REFUSED.get(case, ()))
        if similarity is not None:
            assert np.isfinite(similarity.rows(np.arange(ratings.shape[1]))).all()
            assert (similarity.lists().index[ratings.item_likes < FEWEST_LIKES] == -1).all()


@pytest.fixture(scope="module")
def planted_shop():
    return demo_orders.shop(users=300, items=48)


@pytest.fixture(scope="module", params=FORECASTS)
def fit_forecast(request, tmp_path_factory):
    return lambda dataset: forecast_run(
        tmp_path_factory.mktemp("forecast"), dataset, FORECASTS[request.param].default()
    )


@pytest.fixture(scope="module")
def planted_forecast(planted_shop, fit_forecast):
    return forecast_status.forecast(fit_forecast(planted_shop.dataset))


class TestForecasts:
    def test_its_chances_are_the_same_once_stored(self, planted_forecast, tmp_path):
        everything = [np.arange(count) for count in planted_forecast.own.shape]
        chances = planted_forecast.chances(*everything)
        assert np.array_equal(Forecast.from_artifact(stored(planted_forecast, tmp_path)).chances(*everything), chances)
        assert 0 <= chances.min() < chances.max() <= 1

    def test_planted_tastes_are_recovered(self, planted_shop, planted_forecast):
        offered = planted_forecast.best_new(np.arange(len(planted_forecast.ordering)), 1)[0][:, 0]
        taste = planted_shop.item_taste[offered]
        assert np.mean((taste == planted_shop.user_taste) | (taste == planted_shop.user_second_taste)) > 0.5

    def test_a_seed_repeats(self, planted_shop, planted_forecast, fit_forecast):
        first, again = planted_forecast.to_artifact().arrays, fit_forecast(planted_shop.dataset).read(FORECAST).arrays
        assert all(np.array_equal(first[name], again[name]) for name in first)

    def test_one_line_is_refused_with_a_reason(self, planted_shop, fit_forecast):
        run = fit_forecast(with_lines(planted_shop.dataset, planted_shop.dataset.interactions[:1]))
        assert forecast_status.status(run).reason.startswith("The data covers 1 day")
