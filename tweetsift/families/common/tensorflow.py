"""TensorFlow and Keras, loaded without their start-up notices."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager

os.environ["KERAS_BACKEND"] = "tensorflow"
# oneDNN is no faster on matrices this small, and logs harmless fallbacks as errors.
os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")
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

__all__ = ["keras", "tf"]
