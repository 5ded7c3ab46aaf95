"""The one place that imports TensorFlow, on first use, and the compiled training loop that models share."""

import os
import sys
import threading
from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numpy as np

from models.core.progress import Tick, silent

START_UP = {
    "TF_CPP_MIN_LOG_LEVEL": "3",
    "TF_ENABLE_ONEDNN_OPTS": "0",
    # Compiling takes longer than training on all but large data. XLA's older emitters compile a third faster.
    "XLA_FLAGS": "--xla_backend_extra_options=xla_cpu_disable_new_fusion_emitters=true",
}
_loading = threading.Lock()


def load() -> Any:
    """TensorFlow, with its compiler started. The environment and `sys.modules["keras"]` are left as they were."""
    with _loading:
        return _load()


@cache
def _load() -> Any:
    lent = {name: value for name, value in START_UP.items() if name not in os.environ}
    os.environ.update(lent)
    # TensorFlow imports Keras if it can, which adds half as much again to the wait. Nothing here uses Keras.
    hidden = sys.modules.setdefault("keras", None) is None  # type: ignore[arg-type]
    try:
        import tensorflow

        tensorflow.get_logger().setLevel("ERROR")
        tensorflow.config.optimizer.set_experimental_options({"disable_meta_optimizer": True})  # XLA repeats its work
        tensorflow.function(tensorflow.square, jit_compile=True, autograph=False)(tensorflow.ones(1))  # reads XLA_FLAGS
    finally:
        if hidden:
            del sys.modules["keras"]
        for name in lent:
            del os.environ[name]
    return tensorflow


class _OnFirstUse:
    """Stands for TensorFlow, so that a model's config and its predictions can be imported without it."""

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # tools that inspect a module's names must not set it off
            raise AttributeError(name)
        return getattr(load(), name)


tf: Any = _OnFirstUse()

Arrays = dict[str, np.ndarray]
Tensors = dict[str, Any]
Loss = Callable[[Tensors, Tensors, Any], Any]
"""From the weights, a batch and a key for `tf.random.stateless_*`, which is new at every step, to a scalar."""

TICKS = 20
WARM_UP = 0.03  # the share of steps over which the rate rises
MOMENTUM, MEMORY = 0.9, 0.99


def minimise(
    loss: Loss,
    start: Arrays,
    rows: Arrays | None = None,
    *,
    batch: int = 1,
    steps: int,
    rate: float,
    seed: int,
    tick: Tick = silent,
    fixed: Arrays | None = None,
    compile_only: bool = False,
) -> Arrays:
    """
    The weights that Adam reaches from `start`, at a rate that rises to `rate` and falls to zero.

    `rows` are arrays of one length. They are shuffled together, and `loss` gets `batch` of each at a time, with the
    whole of each array in `fixed`. The loop is compiled by XLA, so shapes must not depend on values.
    With `compile_only` no step is taken, and a call that follows with the same `loss`, rate and shapes starts at once.
    """
    rows = rows or {"row": np.zeros(1)}
    count = len(next(iter(rows.values())))
    batch = min(batch, count)
    rng = np.random.default_rng(seed)
    order = np.resize(rng.permutation(count), count + batch)  # the last batch wraps round
    shuffled = _tensors({name: column[order] for name, column in rows.items()})
    whole = _tensors(fixed or {})
    weights = _tensors({name: np.asarray(array, np.float32) for name, array in start.items()})
    state = (weights, *[tf.nest.map_structure(tf.zeros_like, weights)] * 2)

    advance = _compiled(loss, count, batch, rate)
    salt, length = tf.constant(rng.integers(2**31), tf.int32), tf.constant(steps + 1, tf.float32)
    if compile_only:
        advance(state, shuffled, whole, salt, length, tf.constant(0), tf.constant(0))
        return start
    for chunk in np.array_split(np.arange(steps), min(TICKS, steps)):
        first, last = int(chunk[0]), int(chunk[-1]) + 1
        state, total = advance(state, shuffled, whole, salt, length, tf.constant(first), tf.constant(last))
        tick(last / steps, float(total) / len(chunk))
    return {name: weight.numpy() for name, weight in state[0].items()}


def rehearse() -> None:
    """Starts the compiler, whose first use is slower than the rest."""
    minimise(lambda own, *_: tf.reduce_sum(own["x"] ** 2), {"x": np.ones(2)}, steps=1, rate=1, seed=0)


@lru_cache(3)
def _compiled(loss: Loss, count: int, batch: int, rate: float) -> Any:
    """A function that takes the steps `first` to `last` of `length`, and gives the new state and the summed loss."""

    @tf.function(jit_compile=True, autograph=False)
    def advance(state: Any, shuffled: Tensors, whole: Tensors, salt: Any, length: Any, first: Any, last: Any) -> Any:
        def take_step(step: Any, state: Any, total: Any) -> Any:
            at = tf.cast(tf.cast(step, tf.int64) * batch % count, tf.int32)
            taken = {name: _window(column, at, batch) for name, column in shuffled.items()}
            with tf.GradientTape() as tape:
                tape.watch(state[0])
                value = loss(state[0], taken | whole, tf.stack([salt, step]))
            gradients = tape.gradient(value, state[0], unconnected_gradients="zero")
            taken_steps = tf.cast(step + 1, tf.float32)
            return (
                step + 1,
                _adam(state, gradients, taken_steps, rate * _ramp(taken_steps / length)),
                total + value,
            )

        return tf.while_loop(lambda step, *_: step < last, take_step, (first, state, 0.0))[1:]

    return advance


def _tensors(arrays: Arrays) -> Tensors:
    return {name: tf.constant(array) for name, array in arrays.items()}


def _window(column: Any, at: Any, size: int) -> Any:
    rest = column.shape[1:].as_list()
    return tf.slice(column, [at] + [0] * len(rest), [size, *rest])


def _ramp(done: Any) -> Any:
    return tf.minimum(done / WARM_UP, 1.0) * (1.0 - done)


def _adam(state: Any, gradients: Tensors, step: Any, rate: Any) -> Any:
    weights, means, squares = (dict(part) for part in state)
    size = rate * tf.sqrt(1 - MEMORY**step) / (1 - MOMENTUM**step)
    for name in weights:
        gradient = tf.convert_to_tensor(gradients[name])
        means[name] = MOMENTUM * means[name] + (1 - MOMENTUM) * gradient
        squares[name] = MEMORY * squares[name] + (1 - MEMORY) * tf.square(gradient)
        weights[name] -= size * means[name] / (tf.sqrt(squares[name]) + 1e-9)
    return weights, means, squares
