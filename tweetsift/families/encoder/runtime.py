"""OpenVINO, with its telemetry off. Import it from here: it reports as soon as it is imported."""

import os
import threading
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from tweetsift.core.arrays import Floats, Ints

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import openvino as ov
import openvino.opset13 as ops

__all__ = ["Graph", "ops", "ov", "runtime_name"]

_SETTINGS = {
    # Activations are quantised within each token, so a text's batch cannot change its vector.
    "INFERENCE_PRECISION_HINT": "f32",
    "DYNAMIC_QUANTIZATION_GROUP_SIZE": "128",
    "PERFORMANCE_HINT": "THROUGHPUT",
}


def runtime_name() -> str:
    """Another version or processor may round differently."""
    return f"{ov.get_version()} {ov.Core().get_property('CPU', 'FULL_DEVICE_NAME')}"


class Graph:
    """A saved graph with one input. It is compiled when it is first run."""

    def __init__(self, path: Path) -> None:
        self._core = ov.Core()
        self._model = self._core.read_model(path)
        self._in_use = threading.Lock()
        # For each output, its number of axes and its width.
        self.outputs = [
            (len(output.partial_shape), output.partial_shape[-1].get_length())
            for output in self._model.outputs
        ]

    @cached_property
    def _queue(self) -> Any:
        return ov.AsyncInferQueue(self._core.compile_model(self._model, "CPU", _SETTINGS))

    def run(
        self,
        batches: Iterable[tuple[Ints, NDArray[Any]]],
        keep: Callable[[Ints, list[Floats]], None],
    ) -> None:
        """Each batch is some row numbers and their input. `keep` must copy what it keeps."""

        def finish(request: Any, rows: Ints) -> None:
            keep(rows, [tensor.data for tensor in request.output_tensors])

        with self._in_use:
            self._queue.set_callback(finish)
            for rows, inputs in batches:
                self._queue.start_async(inputs, rows)
            self._queue.wait_all()
