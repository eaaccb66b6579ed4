"""Turn a pretrained transformer into a folder that encodes text offline."""

import shutil
from pathlib import Path

from tweetsift.core import storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.schema import Encoder
from tweetsift.families import hub
from tweetsift.families.encoder.graph import ARCHITECTURES, GraphBuilder
from tweetsift.families.encoder.runtime import ov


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
    if max(layers) > depth:
        raise TweetsiftError(f"{key}.layers: {settings.model} has layers 1 to {depth}")
    positions = (
        config["max_position_embeddings"] - ARCHITECTURES[config["model_type"]].first_position
    )
    length = min(settings.length, positions)

    builder = GraphBuilder(config, hub.read_weights(source), length, settings.precision == "int8")
    try:
        ov.save_model(builder.build(layers), folder / "graph.xml", compress_to_fp16=False)
    except RuntimeError as error:
        raise TweetsiftError(
            f"cannot save the encoder {name} (is the disk full?): {error}"
        ) from None
    shutil.copyfile(source / "tokenizer.json", folder / "tokenizer.json")
    work_per_token = max(layers) * config["hidden_size"] ** 2
    storage.write_json(
        folder / "encoder.json",
        {"prefix": settings.prefix, "length": length, "cost": work_per_token},
    )
