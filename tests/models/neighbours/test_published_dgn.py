import numpy as np
import pytest

from models.core.tensors import tf
from models.neighbours import published, published_classifier
from tests.planted import ITEMS, from_rows, with_tastes

CONFIG = published.PublishedDGNConfig()
# The likes of section 3.2 of the paper, among some ratings that are too low to count.
EXAMPLE = from_rows(
    [
        [None, 5, 3, 4, None, None],
        [2, None, 4, None, None, 1],
        [None, 4, None, 5, 3, 4],
        [5, None, None, 2, None, 4],
    ]
)
SAMPLES = [
    ("000100", 2),
    ("010000", 4),
    ("000000", 3),
    ("000101", 2),
    ("010001", 4),
    ("010100", 6),
    ("000001", 1),
    ("100000", 6),
]


def inputs_and_answers(ratings):
    """What the network is fed, seen through a first layer that passes its input on."""
    items = ratings.shape[1]
    batch = published_classifier.samples(ratings.likes, np.random.default_rng(0))
    whole = published_classifier.binary_inputs(
        batch | {"likes": ratings.likes.indices}, ratings.user_likes.max(), items
    )
    identity = {"into": tf.eye(items), "bias": tf.zeros(items)}
    inputs = published_classifier.first_layer(identity, whole, batch["removed"].clip(0)).numpy()
    real = batch["removed"] >= 0
    return sorted(
        ("".join(f"{x:.0f}" for x in row), item + 1)
        for row, item in zip(inputs[real], batch["removed"][real], strict=True)
    )


def test_the_worked_example_gives_the_papers_eight_samples():
    assert inputs_and_answers(EXAMPLE) == sorted(SAMPLES)


def test_a_long_profile_gives_one_sample_for_each_like():
    expected = sorted(("1" * item + "0" + "1" * (18 - item), item + 1) for item in range(19))
    assert inputs_and_answers(from_rows([[None] * 19, [5] * 19])) == expected


def random_network(items=12, hidden=7):
    rng = np.random.default_rng(0)
    shapes = {"into": (items, hidden), "bias": hidden, "out": (items, hidden), "out_bias": items}
    weights = {name: rng.normal(0, 0.15, shape).astype(np.float32) for name, shape in shapes.items()}
    return weights | {"bias": np.abs(weights["bias"])}


def plain_descent(weights, item):
    """Section 3.3 to the letter: one item, the whole input, and the cost's gradient by backpropagation."""
    into, bias, out, out_bias = (weights[name].astype(float) for name in ("into", "bias", "out", "out_bias"))
    x = tf.Variable(np.zeros((1, len(into))))
    for _ in range(50):
        with tf.GradientTape() as tape:
            h = tf.nn.softmax(tf.nn.relu(x @ into + bias) @ out.T + out_bias)
            cost = (1 - h[0, item]) ** 2 / 2
        gradient = tape.gradient(cost, x)
        x.assign_sub(CONFIG.stride * gradient / tf.norm(gradient))
    return x.numpy()[0]


def test_batched_localisation_equals_a_plain_descent_for_one_item():
    weights = random_network()
    found = published.localise(weights, np.arange(12), CONFIG) @ weights["into"].T
    for item in (0, 5, 11):
        assert found[item] == pytest.approx(plain_descent(weights, item), abs=1e-4)


def test_localisation_goes_on_when_the_network_is_already_sure():
    weights = random_network()
    doubtful = published.localise(weights, np.arange(12), CONFIG)
    weights["out_bias"][3] += 500
    assert published.localise(weights, np.arange(12), CONFIG)[3] == pytest.approx(doubtful[3], abs=1e-5)


def test_similarity_is_the_standardised_absolute_input(monkeypatch):
    weights = random_network()
    monkeypatch.setattr(published_classifier, "train", lambda *_, **__: weights)
    signed = (published.localise(weights, np.arange(12), CONFIG) @ weights["into"].T)[0, 1:]
    similarity = published.fit(from_rows([[5] * 12]), CONFIG, hidden=7, seed=0).rows(np.array([0]))[0, 1:]
    assert signed.min() < 0
    assert similarity == pytest.approx((abs(signed) - abs(signed).mean()) / abs(signed).std(), abs=1e-4)


def test_a_large_catalogue_is_learnt_from_sampled_rivals():
    config = published.PublishedDGNConfig(training={"rivals": 24}, most_rivals=40)
    nearest = published.fit(with_tastes(8, users=400), config, hidden=32, seed=0).lists().index[:, :3]
    assert (nearest % 8 == np.arange(ITEMS)[:, None] % 8).mean() > 0.8
