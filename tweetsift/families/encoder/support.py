"""Decide from its config whether a model can be an encoder, before its weights are downloaded."""

from dataclasses import dataclass

from tweetsift.core.errors import TweetsiftError
from tweetsift.families.encoder.graph import ARCHITECTURES, can_build
from tweetsift.families.encoder.settings import Encoder
from tweetsift.pretrained.extra import require_extra
from tweetsift.pretrained.source import Source
from tweetsift.pretrained.vocabulary import require_tokenizer
from tweetsift.pretrained.weights import require_reader

_SIZES = ["num_hidden_layers", "hidden_size", "max_position_embeddings", "num_attention_heads"]
# Models of RoBERTa's kind never use their first two positions.
_SPARE_POSITIONS = 2


@dataclass(frozen=True)
class Plan:
    # Whether the graph is built here. If not, it is converted from PyTorch.
    built: bool
    depth: int
    width: int
    # The settings, with their blanks filled and their limits applied.
    layers: list[int]
    length: int


def plan_export(source: Source, settings: Encoder) -> Plan:
    built = can_build(source.config)
    depth, width, positions = _built_sizes(source) if built else _converted_sizes(source)
    require_reader(source)
    require_tokenizer(source)
    layers = settings.layers or [depth]
    for setting, asked in {"layers": layers, "token_layers": settings.token_layers}.items():
        if max(asked, default=0) > depth:
            raise TweetsiftError(f"{source.key}.{setting}: {source.model} has layers 1 to {depth}")
    if not built and set(settings.token_layers) - {max(layers)}:
        raise TweetsiftError(
            f"{source.key}.token_layers: {source.model} is converted in one piece, so only the "
            f"highest of its layers can have a token head; give [{max(layers)}] or []"
        )
    return Plan(built, depth, width, layers, min(settings.length, positions or settings.length))


def _built_sizes(source: Source) -> tuple[int, int, int | None]:
    config = source.config
    for name in _SIZES:
        if not isinstance(config.get(name), int):
            raise source.refusal(f"has no {name} in its config.json")
    depth, width, positions, _ = (config[name] for name in _SIZES)
    return depth, width, positions - ARCHITECTURES[config["model_type"]].first_position


def _converted_sizes(source: Source) -> tuple[int, int, int | None]:
    stated = source.config
    if "AutoModel" in stated.get("auto_map", {}):
        raise source.refusal("comes with code of its own, which tweetsift never runs")
    if "quantization_config" in stated:
        raise source.refusal("is quantised; choose the model that it was made from")
    if stated.get("is_encoder_decoder") or "vocab_size" not in stated:
        raise source.refusal(f"is not a text encoder; its type is {stated.get('model_type')}")
    require_extra(f"{source.key}.model: {source.model} is a {stated.get('model_type')}, which")
    from tweetsift.pretrained.networks import load_config

    config = load_config(source)
    if config.is_encoder_decoder or not all(hasattr(config, name) for name in _SIZES[:2]):
        raise source.refusal(f"is not a text encoder; its type is {config.model_type}")
    positions = getattr(config, "max_position_embeddings", 0)
    usable = positions - _SPARE_POSITIONS if positions > _SPARE_POSITIONS else None
    return config.num_hidden_layers, config.hidden_size, usable
