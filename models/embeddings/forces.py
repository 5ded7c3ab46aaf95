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
