"""Turn a pretrained transformer into a folder that encodes text offline."""

import hashlib
import shutil
from itertools import pairwise
from pathlib import Path

from tweetsift.core import storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.members import digest
from tweetsift.families.common.member import TYPICAL_TOKENS
from tweetsift.families.encoder.frozen import graph_name
from tweetsift.families.encoder.graph import ARCHITECTURES, GraphBuilder
from tweetsift.families.encoder.runtime import ov
from tweetsift.families.encoder.settings import Encoder
from tweetsift.pretrained import hub


def export_encoder(name: str, settings: Encoder, folder: Path) -> None:
    key = f"encoders.{name}"
    source = hub.locate(settings.model, settings.revision, key)
    config = storage.read_json(source / "config.json")
    if (
        config.get("model_type") not in ARCHITECTURES
        or config.get("hidden_act") != "gelu"
        or config.get("position_embedding_type", "absolute") != "absolute"
    ):
        raise TweetsiftError(
            f"{key}.model: {settings.model} is not a plain {', '.join(ARCHITECTURES)} encoder"
        )
    depth = config["num_hidden_layers"]
    layers = settings.layers or [depth]
    for setting, asked in {"layers": layers, "token_layers": settings.token_layers}.items():
        if max(asked, default=0) > depth:
            raise TweetsiftError(f"{key}.{setting}: {settings.model} has layers 1 to {depth}")
    positions = (
        config["max_position_embeddings"] - ARCHITECTURES[config["model_type"]].first_position
    )
    length = min(settings.length, positions)

    builder = GraphBuilder(config, hub.read_weights(source), length, settings.precision == "int8")
    shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")
    stops, digests = sorted({max(layers), *settings.token_layers}), []
    # A graph's digest covers all that comes before it, and is its key in the cache.
    made_of = hashlib.sha256(
        f"{digest(folder / 'tokenizer.json')} {length} {settings.prefix}".encode()
    )
    for number, (start, stop) in enumerate(pairwise([0, *stops])):
        with_tokens = stop < stops[-1] or stop in settings.token_layers
        path = folder / graph_name(number)
        _save(builder.build(start, stop, layers, with_tokens), path)
        made_of.update((digest(path) + digest(path.with_suffix(".bin"))).encode())
        digests.append(made_of.hexdigest())
    described = {
        "prefix": settings.prefix,
        "length": length,
        "stops": stops,
        "digests": digests,
        "pooled_to": max(layers),
        "layer_cost": TYPICAL_TOKENS * 12 * config["hidden_size"] ** 2 / 1e6,
    }
    storage.write_json(folder / "encoder.json", described)


def _save(graph: ov.Model, path: Path) -> None:
    # OpenVINO numbers its nodes across the process, which would make equal graphs differ.
    for number, node in enumerate(graph.get_ordered_ops()):
        node.set_friendly_name(str(number))
    try:
        ov.save_model(graph, path, compress_to_fp16=False)
    except RuntimeError as error:
        raise TweetsiftError(f"cannot save an encoder (is the disk full?): {error}") from None
