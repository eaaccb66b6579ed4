"""Run an exported encoder."""

import threading
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyarrow as pa

from tweetsift.core import storage
from tweetsift.core.arrays import Floats, Ints, batches_of_equal_length
from tweetsift.families.encoder.runtime import ov
from tweetsift.families.subwords import Subwords

_TOKENS_PER_BATCH = 384
_SETTINGS = {
    # Activations are quantised within each token, so a text's batch cannot change its vector.
    "INFERENCE_PRECISION_HINT": "f32",
    "DYNAMIC_QUANTIZATION_GROUP_SIZE": "128",
    "PERFORMANCE_HINT": "THROUGHPUT",
}


class FrozenEncoder:
    def __init__(self, folder: Path) -> None:
        settings = storage.read_json(folder / "encoder.json")
        self._prefix = settings["prefix"]
        self._subwords = Subwords(folder / "tokenizer.json", settings["length"])
        compiled = ov.Core().compile_model(folder / "graph.xml", "CPU", _SETTINGS)
        self._width = compiled.output().partial_shape[1].get_length()
        self._queue = ov.AsyncInferQueue(compiled)
        self._queue_in_use = threading.Lock()

    def encode(self, texts: pa.Array, advance: Callable[[int], object] = int) -> Floats:
        """One float16 vector a text. `advance` is told how many more texts are done."""
        coded = texts.dictionary_encode()
        prefixed = [self._prefix + text for text in coded.dictionary.to_pylist()]
        tokens = self._subwords.encode(prefixed, start_and_end=True)
        positions = coded.indices.to_numpy()
        copies = np.bincount(positions)
        vectors = np.empty((len(tokens), self._width), dtype=np.float16)

        def keep(request: ov.InferRequest, rows: Ints) -> None:
            vectors[rows] = request.get_output_tensor().data

        lengths = np.array([len(ids) for ids in tokens])
        with self._queue_in_use:
            self._queue.set_callback(keep)
            for rows in batches_of_equal_length(lengths, _TOKENS_PER_BATCH):
                self._queue.start_async(np.array([tokens[row] for row in rows], np.int32), rows)
                advance(int(copies[rows].sum()))
            self._queue.wait_all()
        return np.asarray(vectors[positions])
