"""OpenVINO, with its telemetry off. Import it from here: it reports as soon as it is imported."""

import os
import threading
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any
from weakref import WeakSet

import pyarrow as pa
from numpy.typing import NDArray

from tweetsift.core.arrays import Floats, Ints
from tweetsift.core.forks import BEFORE_FORK, no_fork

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
_COMPILED: WeakSet[Graph] = WeakSet()


def runtime_name() -> str:
    """Another version or processor may round differently."""
    return f"{ov.get_version()} {ov.Core().get_property('CPU', 'FULL_DEVICE_NAME')}"


class Graph:
    """A saved graph with one input. It is compiled when it is first run."""

    def __init__(self, path: Path) -> None:
        # A mapped file would change under the model if a new one were copied over it.
        self._model = ov.Core().read_model(path, config={"ENABLE_MMAP": False})
        self._queue: Any = None
        self._in_use = threading.Lock()
        # For each output, its number of axes and its width.
        self.outputs = [
            (len(output.partial_shape), output.partial_shape[-1].get_length())
            for output in self._model.outputs
        ]

    def run(
        self,
        batches: Iterable[tuple[Ints, NDArray[Any]]],
        keep: Callable[[Ints, list[Floats]], None],
    ) -> None:
        """Each batch is some row numbers and their input. `keep` must copy what it keeps."""

        def finish(request: Any, rows: Ints) -> None:
            keep(rows, [tensor.data for tensor in request.output_tensors])

        with no_fork(), self._in_use:
            if self._queue is None:
                # A Core keeps idle threads for as long as it lives, so none is kept.
                compiled = ov.Core().compile_model(self._model, "CPU", _SETTINGS | _thread_limit())
                self._queue = ov.AsyncInferQueue(compiled)
                _COMPILED.add(self)
            self._queue.set_callback(finish)
            for rows, inputs in batches:
                self._queue.start_async(inputs, rows)
            self._queue.wait_all()

    def stop_threads(self) -> None:
        """The next run compiles the graph again."""
        self._queue = None


def _thread_limit() -> dict[str, str]:
    """NumPy and Arrow obey OMP_NUM_THREADS, and OpenVINO has to be told."""
    if "OMP_NUM_THREADS" not in os.environ:
        return {}
    # Workers that each pinned their threads would all choose the same cores.
    return {"INFERENCE_NUM_THREADS": str(pa.cpu_count()), "ENABLE_CPU_PINNING": "NO"}


def _stop_all_threads() -> None:
    """In a forked child, OpenVINO would wait for ever for threads that only the parent has."""
    for graph in _COMPILED:
        graph.stop_threads()


BEFORE_FORK.append(_stop_all_threads)
