"""TensorFlow and Keras, loaded quietly and set up for small networks that train side by side."""

import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from tweetsift.core.arrays import Floats

os.environ["KERAS_BACKEND"] = "tensorflow"
# oneDNN is no faster on matrices this small, and logs harmless fallbacks as errors.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
# A step is too small to share between cores, so each core gets a fit of its own.
os.environ.setdefault("TF_NUM_INTRAOP_THREADS", "1")
# Errors still show.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "2")


@contextmanager
def _stderr_only_on_failure() -> Iterator[None]:
    """TensorFlow's C++ code writes some notices before it reads the log level."""
    original = os.dup(2)
    with tempfile.TemporaryFile() as held:
        os.dup2(held.fileno(), 2)
        try:
            yield
        except BaseException:
            held.seek(0)
            os.write(original, held.read())
            raise
        finally:
            sys.stderr.flush()
            os.dup2(original, 2)
            os.close(original)


with _stderr_only_on_failure():
    import keras
    import tensorflow as tf

    tf.config.experimental.enable_op_determinism()
    tf.constant(0)

__all__ = ["keras", "one_per_thread", "tf", "traced"]

_BUILDING = threading.Lock()


def one_per_thread[T](build: Callable[[], T]) -> Callable[[], T]:
    """They are built one at a time, because Keras seeds them from one global generator."""
    own = threading.local()

    def get() -> T:
        if not hasattr(own, "built"):
            with _BUILDING:
                own.built = build()
        built: T = own.built
        return built

    return get


def traced(function: Callable[..., Any], *signature: Any) -> Callable[..., Floats]:
    """The function as a graph, for NumPy arrays."""
    graph = tf.function(function, autograph=False).get_concrete_function(*signature)

    def run(*arrays: Any) -> Floats:
        inputs = zip(arrays, signature, strict=True)
        return np.asarray(graph(*(tf.constant(array, spec.dtype) for array, spec in inputs)))

    return run
