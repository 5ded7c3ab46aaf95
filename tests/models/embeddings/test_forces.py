import numpy as np
import pytest

from models.core.tensors import tf
from models.embeddings import variational
from models.embeddings.placing import Densities, ItemTerms, UserTerms
from models.embeddings.variational import LossConfig, closeness, crowding, mean_log_crowding


def test_the_written_out_gradient_of_crowding_is_the_derived_one():
    rng = np.random.default_rng(0)
    points, landmarks = (tf.constant(rng.normal(size=(count, 3)), tf.float32) for count in (7, 5))
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(points)
        ours, plain = crowding(points, landmarks), tf.reduce_mean(closeness(points, landmarks[None]), 1)
    np.testing.assert_allclose(ours, plain, atol=1e-6)
    np.testing.assert_allclose(tape.gradient(ours, points), tape.gradient(plain, points), atol=1e-6)


def test_the_written_out_gradients_of_mean_log_crowding_are_the_derived_ones():
    rng = np.random.default_rng(0)
    both = [tf.constant(rng.normal(size=(count, 3)), tf.float32) for count in (7, 5)]
    with tf.GradientTape(persistent=True) as tape:
        tape.watch(both)
        ours = mean_log_crowding(*both)
        plain = tf.reduce_mean(tf.math.log(tf.reduce_mean(closeness(both[0], both[1][None]), 1)))
    np.testing.assert_allclose(ours, plain, atol=1e-6)
    np.testing.assert_allclose(*(np.vstack(tape.gradient(each, both)) for each in (ours, plain)), atol=1e-6)


USERS, ITEMS, LOSS = 8, 6, LossConfig()


@pytest.fixture(params=[2, 3])
def scene(request):
    """Random points and links. Neighbours come in couples, as placing assumes, and every point is a landmark."""
    rng = np.random.default_rng(0)
    points = rng.normal(size=(USERS + ITEMS, request.param)).astype(np.float32)
    links = {
        "user_neighbour": np.arange(USERS)[:, None] ^ 1,
        "user_neighbour_weight": np.ones((USERS, 1), np.float32),
        "candidate": rng.integers(USERS, USERS + ITEMS, (USERS, 3)),
        "candidate_weight": rng.dirichlet(np.ones(3), USERS).astype(np.float32),
        "like": rng.integers(USERS, USERS + ITEMS, (USERS, 4)),
        "like_weight": np.full((USERS, 4), 0.25, np.float32),
        "link": USERS + (np.arange(ITEMS)[:, None] ^ 1),
        "link_weight": np.ones((ITEMS, 1), np.float32),
    }
    landmarks = {"user": np.arange(USERS).repeat(2), "item": np.arange(ITEMS), "negative": np.arange(ITEMS)}
    batch = links | landmarks | {"like_weight": np.ones(USERS, np.float32), "mass": np.ones(ITEMS, np.float32)}
    return points, links, {name: tf.constant(array) for name, array in batch.items()}


def derived(loss, points):
    with tf.GradientTape() as tape:
        tape.watch(points := tf.constant(points))
        total = loss(points)
    return tf.convert_to_tensor(tape.gradient(total, points)).numpy()


def test_a_user_is_placed_by_the_gradient_of_the_joint_fit(scene):
    points, links, batch = scene
    users, items = np.split(points, [USERS])

    def joint(points):
        to_items = variational._users_to_items(points, batch["like"], 1.0, batch, LOSS)
        return to_items + variational._among_users(points[:USERS], batch, LOSS)

    placed = UserTerms(points, links, LOSS, 4).gradient(users, items, users, Densities.measure(users, items, LOSS))
    np.testing.assert_allclose(placed, USERS * derived(joint, points)[:USERS], atol=1e-4)


def test_an_item_is_placed_by_the_gradient_of_the_joint_fit(scene):
    points, links, batch = scene
    users, items = np.split(points, [USERS])
    joint = derived(lambda points: variational._among_items(points, batch, LOSS), points)
    placed = ItemTerms(points, links, LOSS).gradient(items, items, Densities.measure(users, items, LOSS))
    np.testing.assert_allclose(placed, ITEMS * joint[USERS:], atol=1e-4)
