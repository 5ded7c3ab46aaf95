import numpy as np

from models.core.tensors import tf
from models.embeddings.variational import closeness, crowding, mean_log_crowding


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
