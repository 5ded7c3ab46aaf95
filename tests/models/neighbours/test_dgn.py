import numpy as np
import pytest

from models.core.tensors import tf
from models.neighbours import classifier, dgn
from models.neighbours.lists import FEWEST_LIKES, Neighbours
from models.training.artifacts import NEIGHBOURS, USER_NEIGHBOURS
from models.training.pipeline import build
from tests.planted import ITEMS, as_events, with_tastes


@pytest.fixture(scope="module")
def fitted():
    """Two opposed tastes. Item 0 keeps two likes."""
    ratings, losses = with_tastes(), []
    ratings = ratings.where((ratings.item != 0) | (np.cumsum(ratings.liked & (ratings.item == 0)) <= 2))
    return dgn.fit(ratings, dgn.DGNConfig(), hidden=16, tick=lambda _, loss: losses.append(loss)), losses


def test_the_classifier_learns(fitted):
    losses = [loss for loss in fitted[1] if loss is not None]
    assert np.mean(losses[-5:]) < np.mean(losses[:5])


def test_batched_localisation_is_plain_gradient_ascent_on_one_item(fitted):
    network, item, walk = fitted[0].network, 5, dgn.LocaliseConfig()
    direct, profile = network.direct(np.array([item]))[0], tf.Variable(np.zeros(len(network.inputs), np.float32))
    stride = walk.length / walk.steps / np.sqrt(np.square(network.encoder).sum(axis=0).mean())
    for _ in range(walk.steps):
        with tf.GradientTape() as tape:
            hidden = tf.tanh(tf.tensordot(profile, network.encoder, 1))
            score = tf.tensordot(hidden, network.decoder[item], 1) + tf.tensordot(profile, direct, 1)
        profile.assign_add(stride * tf.math.l2_normalize(tape.gradient(score, profile)))
    np.testing.assert_allclose(dgn.localise(network, np.arange(8), walk)[item], profile.numpy(), atol=1e-5)


def test_opposites_are_not_neighbours(fitted):
    first_ten = fitted[0].lists().index[1:, :10]
    assert (first_ten % 2 == np.arange(1, len(first_ten) + 1)[:, None] % 2).all()


def test_an_item_with_too_few_likes_has_no_list_and_is_on_none(fitted):
    lists = fitted[0].lists()
    assert fitted[0].likes[0] < FEWEST_LIKES
    assert len(lists.listed(0)[0]) == 0
    assert 0 not in lists.index


def test_similar_items_and_similar_users_share_a_planted_taste(store, run, shop):
    run = store.run(run.key)
    build(run, [USER_NEIGHBOURS])
    for artifact, tastes in ((NEIGHBOURS, shop.item_taste), (USER_NEIGHBOURS, shop.user_taste)):
        index = Neighbours.from_artifact(run.read(artifact)).index[:, :5]
        assert (tastes[index] == tastes[:, None])[index >= 0].mean() > 0.85


def test_the_closed_form_is_where_training_starts():
    ratings, items = with_tastes(), np.arange(8)
    closed, barely = ({"classifier": {"rate": rate}, "localise": {"steps": 1}} for rate in (0, 1e-9))
    rows = [dgn.fit(ratings, dgn.DGNConfig(**config), hidden=16).rows(items) for config in (closed, barely)]
    np.testing.assert_allclose(*rows, atol=1e-3)


def test_items_too_rare_to_train_keep_their_tastes_neighbours():
    lists = dgn.fit(with_tastes(), dgn.DGNConfig(classifier={"most_trained": 12}), hidden=16).lists()
    assert (lists.index[:, :10] % 2 == np.arange(len(lists.index))[:, None] % 2).all()


def test_the_linear_path_meets_the_encoder_alike_by_way_of_the_users(monkeypatch):
    network, items = dgn.fit(as_events(with_tastes()), dgn.DGNConfig(), hidden=16).network, np.arange(8)
    monkeypatch.setattr(classifier, "SPARSE_COST", 0)
    expected = network.direct(items) @ network.encoder
    np.testing.assert_allclose(network.crossed(items, None), expected, atol=1e-3 * np.abs(expected).max())


def test_a_network_that_was_compiled_ahead_is_not_compiled_again(monkeypatch):
    traced, loss, config = [], classifier._loss, dgn.DGNConfig(classifier={"batch": 32})
    monkeypatch.setattr(classifier, "_loss", lambda *given: traced.append(1) or loss(*given))
    classifier.compile_training(ITEMS, 16, config.classifier)
    before = len(traced)
    dgn.fit(with_tastes(), config, hidden=16)
    assert len(traced) == before > 0
