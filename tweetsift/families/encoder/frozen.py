"""Run an exported encoder. It is a chain of graphs, so a text can stop at one and resume later."""

import threading
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from tweetsift.core import storage
from tweetsift.core.arrays import Floats, Ints, batches_of_equal_length
from tweetsift.core.cache import TextCache
from tweetsift.families.common.member import Texts
from tweetsift.families.encoder.runtime import Graph, runtime_name
from tweetsift.pretrained.subwords import Subwords

_TOKENS_PER_BATCH = 384
_IN_USE: WeakValueDictionary[tuple[Path, bytes], FrozenEncoder] = WeakValueDictionary()
_LOADING = threading.Lock()


def graph_name(number: int) -> str:
    return f"graph{number or ''}.xml"


@dataclass
class Journey:
    """How far one text has come through an encoder."""

    # Its token numbers, and later each token's vector.
    state: NDArray[Any]
    graphs_done: int = 0
    # The mean token vector of each chosen layer so far.
    means: list[Floats] = field(default_factory=list)


class FrozenEncoder:
    def __init__(self, folder: Path) -> None:
        settings = storage.read_json(folder / "encoder.json")
        self.name = folder.name
        self._prefix: str = settings["prefix"]
        self._subwords = Subwords(folder / "tokenizer.json", settings["length"])
        # The layer at which each graph ends. An encoder of format 1 is one graph, and lists none.
        self.stops: list[int] = settings.get("stops", [])
        self._digests: list[str] = settings.get("digests", [])
        self._graphs = [Graph(folder / graph_name(n)) for n in range(len(self.stops) or 1)]

    @classmethod
    def shared(cls, folder: Path) -> FrozenEncoder:
        """One copy serves all of an encoder's heads."""
        key = folder, (folder / "encoder.json").read_bytes()
        with _LOADING:
            encoder = _IN_USE[key] = _IN_USE.get(key) or cls(folder)
        return encoder

    def means(self, texts: Texts) -> Floats:
        """One float16 vector a text: the means of the chosen layers, side by side."""
        pooling = [n for n, graph in enumerate(self._graphs) if graph.outputs[0][0] == 2]
        width = sum(self._graphs[number].outputs[0][1] for number in pooling)
        journeys = self._advance(texts, pooling[-1] + 1, need_state=False)
        vectors = [np.concatenate(journey.means) for journey in journeys]
        return np.array(vectors, np.float16).reshape(len(texts), width)

    def tokens(self, texts: Texts, layer: int) -> list[Floats]:
        """For each text, a float16 vector for each of its tokens."""
        journeys = self._advance(texts, self.stops.index(layer) + 1, need_state=True)
        return [journey.state for journey in journeys]

    def tokenize(self, texts: list[str]) -> list[list[int]]:
        return self._subwords.encode([self._prefix + text for text in texts], start_and_end=True)

    def _advance(self, texts: Texts, graphs: int, need_state: bool) -> list[Journey]:
        journeys: dict[str, Journey] = texts.unfinished.setdefault(self, {})
        asked = texts.text.to_pylist()
        distinct = list(dict.fromkeys(asked))
        fresh = [
            text
            for text in distinct
            if text not in journeys or (need_state and journeys[text].graphs_done > graphs)
        ]
        for text, numbers in zip(fresh, self.tokenize(fresh), strict=True):
            journeys[text] = Journey(np.array(numbers, np.int32))
        for number in range(graphs):
            due = {
                text: journeys[text] for text in distinct if journeys[text].graphs_done == number
            }
            if due:
                self._step(number, due, texts.cache if self._digests else None)
        return [journeys[text] for text in asked]

    def _step(self, number: int, due: dict[str, Journey], cache: TextCache | None) -> None:
        graph, results = self._graphs[number], dict[str, bytes]()
        if cache:
            maker = f"{self._digests[number]} {self._runtime}"
            stored = zip(due, cache.get(maker, list(due)), strict=True)
            results = {text: result for text, result in stored if result}
        computed = _run(graph, {text: due[text].state for text in due if text not in results})
        if cache and computed:
            cache.put(maker, computed)
        for text, result in (results | computed).items():
            values, journey = np.frombuffer(result, np.float16), due[text]
            for axes, width in graph.outputs:
                if axes == 2:
                    journey.means.append(values[:width].copy())
                    values = values[width:]
                else:
                    journey.state = values.reshape(-1, width)
            journey.graphs_done += 1

    @cached_property
    def _runtime(self) -> str:
        return runtime_name()


def _run(graph: Graph, states: dict[str, NDArray[Any]]) -> dict[str, bytes]:
    """Each text's outputs, end to end in float16. That is also how the cache holds them."""
    texts, inputs, results = list(states), list(states.values()), dict[str, bytes]()

    def keep(rows: Ints, outputs: list[Floats]) -> None:
        joined = np.hstack([output.reshape(len(rows), -1) for output in outputs], dtype=np.float16)
        results.update((texts[row], each.tobytes()) for row, each in zip(rows, joined, strict=True))

    if inputs:
        batches = batches_of_equal_length(np.array(list(map(len, inputs))), _TOKENS_PER_BATCH)
        graph.run(((rows, np.stack([inputs[row] for row in rows])) for rows in batches), keep)
    return results
