import numpy as np
import pytest

from models.core.tensors import minimise, tf


def test_a_line_is_fitted_and_the_falling_loss_is_reported():
    x = np.linspace(-1, 1, 101, dtype=np.float32)
    ticks = []

    def loss(weights, batch, key):
        noise = 0.01 * tf.random.stateless_normal([16], key)
        return tf.reduce_mean(
            tf.square(weights["line"][0] * batch["x"] + weights["line"][1] + batch["lift"] + noise - batch["y"])
        )

    settings = {"batch": 16, "steps": 400, "rate": 0.1, "seed": 0, "fixed": {"lift": np.float32(1)}}
    found = minimise(
        loss, {"line": np.zeros(2)}, {"x": x, "y": 3 * x - 1}, tick=lambda *at: ticks.append(at), **settings
    )

    assert found["line"] == pytest.approx([3, -2], abs=0.01)
    assert ticks[-1][0] == 1
    assert ticks[-1][1] < ticks[0][1] / 1000


def test_what_was_compiled_beforehand_is_not_traced_again():
    traced = []

    def loss(weights, batch, key):
        traced.append(True)
        return tf.reduce_sum(tf.square(weights["x"] - batch["to"]))

    settings = {"steps": 200, "rate": 0.1, "seed": 0}
    minimise(loss, {"x": np.zeros(2)}, fixed={"to": np.zeros(2, "f4")}, compile_only=True, **settings)
    before = len(traced)
    found = minimise(loss, {"x": np.zeros(2)}, fixed={"to": np.ones(2, "f4")}, **settings)
    assert found["x"] == pytest.approx([1, 1], abs=0.01) and len(traced) == before > 0
