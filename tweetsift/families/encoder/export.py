"""Turn a pretrained transformer into a folder that encodes text offline."""

import hashlib
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path

from tweetsift.core import storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.members import digest
from tweetsift.families.common.member import TYPICAL_TOKENS
from tweetsift.families.encoder.frozen import graph_name
from tweetsift.families.encoder.graph import GraphBuilder
from tweetsift.families.encoder.runtime import ov
from tweetsift.families.encoder.settings import Encoder
from tweetsift.families.encoder.support import Plan, plan_export
from tweetsift.pretrained import hub
from tweetsift.pretrained.source import Source
from tweetsift.pretrained.vocabulary import write_tokenizer
from tweetsift.pretrained.weights import read_weights


def export_encoder(name: str, settings: Encoder, folder: Path) -> None:
    export(hub.find(settings.model, settings.revision, f"encoders.{name}"), settings, folder)


def export(source: Source, settings: Encoder, folder: Path) -> None:
    plan = plan_export(source, settings)
    write_tokenizer(source, folder / "tokenizer.json")
    stops, digests = sorted({max(plan.layers), *settings.token_layers}), []
    graphs: Iterable[ov.Model]
    if plan.built:
        graphs = _build(source, settings, plan, stops)
    else:
        from tweetsift.families.encoder.conversion import convert

        graphs = [convert(source, settings, plan, folder / "tokenizer.json")]
    # A graph's digest covers all that comes before it, and is its key in the cache.
    made_of = hashlib.sha256(
        f"{digest(folder / 'tokenizer.json')} {plan.length} {settings.prefix}".encode()
    )
    for number, graph in enumerate(graphs):
        path = folder / graph_name(number)
        _save(graph, path)
        made_of.update((digest(path) + digest(path.with_suffix(".bin"))).encode())
        digests.append(made_of.hexdigest())
    described = {
        "prefix": settings.prefix,
        "length": plan.length,
        "stops": stops,
        "digests": digests,
        "pooled_to": max(plan.layers),
        "layer_cost": TYPICAL_TOKENS * 12 * plan.width**2 / 1e6,
    }
    storage.write_json(folder / "encoder.json", described)


def _build(source: Source, settings: Encoder, plan: Plan, stops: list[int]) -> Iterator[ov.Model]:
    weights, int8 = read_weights(source), settings.precision == "int8"
    builder = GraphBuilder(source.config, weights, plan.length, int8, settings.pooling)
    for start, stop in pairwise([0, *stops]):
        with_tokens = stop < stops[-1] or stop in settings.token_layers
        try:
            yield builder.build(start, stop, plan.layers, with_tokens)
        except KeyError as error:
            raise source.lacks_tensor(error.args[0]) from None


def _save(graph: ov.Model, path: Path) -> None:
    # OpenVINO numbers its nodes across the process, which would make equal graphs differ.
    for number, node in enumerate(graph.get_ordered_ops()):
        node.set_friendly_name(str(number))
        for output in node.outputs():
            output.get_tensor().set_names(set())
    for number, port in enumerate([*graph.inputs, *graph.outputs]):
        port.get_tensor().set_names({f"port{number}"})
    try:
        ov.save_model(graph, path, compress_to_fp16=False)
    except RuntimeError as error:
        raise TweetsiftError(f"cannot save an encoder (is the disk full?): {error}") from None
