"""Distances and crowding between points, as tensors."""

from typing import Any

from models.tensors import tf


def apart(points: Any, partners: Any) -> Any:
    """Squared distances, (points, partners), from (points, dims) to (points or 1, partners, dims)."""
    axes = zip(tf.unstack(points, axis=1), tf.unstack(partners, axis=2), strict=True)
    return tf.add_n([tf.square(own[:, None] - others) for own, others in axes])


def closeness(points: Any, partners: Any) -> Any:
    """1 at the same spot, falling with a heavy tail, which lets a point give up on a partner that is far away."""
    return 1 / (1 + apart(points, partners))


def crowding(points: Any, landmarks: Any) -> Any:
    """
    Each point's mean closeness to a few landmarks, which stand for all points. Only the points are moved by it, and
    their gradient is written out as one matrix product, which is quicker than the one that TensorFlow derives.
    """
    held, landmarks = tf.stop_gradient(points), tf.stop_gradient(landmarks)
    near = closeness(held, landmarks[None])
    sums = tf.matmul(tf.square(near), tf.concat([landmarks, tf.ones_like(landmarks[:, :1])], 1))
    gradient = 2 * (sums[:, :-1] - held * sums[:, -1:])
    return (tf.reduce_sum(near, 1) + tf.reduce_sum((points - held) * gradient, 1)) / landmarks.shape[0]


def mean_log_crowding(points: Any, rivals: Any) -> Any:
    """The mean over points of the logarithm of their mean closeness to the rivals. Both are moved by it."""
    held, others = tf.stop_gradient(points), tf.stop_gradient(rivals)
    near = closeness(held, others[None])
    total, square = tf.reduce_sum(near, 1, keepdims=True), tf.square(near)
    sums = tf.matmul(square, tf.concat([others, tf.ones_like(others[:, :1])], 1))
    back = tf.matmul(square, tf.concat([held, tf.ones_like(total)], 1) / total, transpose_a=True)
    moved = tf.reduce_sum((points - held) * (sums[:, :-1] - held * sums[:, -1:]) / total)
    moved += tf.reduce_sum((rivals - others) * (back[:, :-1] - others * back[:, -1:]))
    return tf.reduce_mean(tf.math.log(total / rivals.shape[0])) + 2 * moved / points.shape[0]
