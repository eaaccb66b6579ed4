"""Build a BERT-like encoder as OpenVINO graphs, straight from its safetensors.

The graphs take texts of equal token length, so they need no mask. Each runs the layers up to a
stop. It returns the pooled vector of each chosen layer among them, side by side, and then the
token vectors at the stop, which the next graph reads. Layers above the last stop are left out.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np

from tweetsift.core.arrays import Arrays, Floats
from tweetsift.families.encoder.runtime import ops, ov

type Node = Any


@dataclass(frozen=True)
class Architecture:
    first_position: int
    query_key_value: tuple[str, str, str] = ("self.query", "self.key", "self.value")
    attention_output: str = "output.dense"
    attention_norm: str = "output.LayerNorm"


ARCHITECTURES = {
    "bert": Architecture(first_position=0),
    "roberta": Architecture(first_position=2),
    "xlm-roberta": Architecture(first_position=2),
    "mpnet": Architecture(2, ("attn.q", "attn.k", "attn.v"), "attn.o", "LayerNorm"),
}


@dataclass(frozen=True)
class Normalised:
    """A layer norm with its scale and shift kept apart.

    Trained scales blow a few dimensions up, which ruins int8 activations. The next dense layer
    therefore reads `standard` and takes the scale and shift into its own weights.
    """

    standard: Node
    scale: Floats
    shift: Floats

    def value(self) -> Node:
        return ops.add(ops.multiply(self.standard, self.scale[None, None]), self.shift[None, None])


def can_build(config: dict[str, Any]) -> bool:
    architecture = ARCHITECTURES.get(config.get("model_type", ""))
    return (
        architecture is not None
        # RoBERTa counts its positions from after the padding token.
        and architecture.first_position in (0, (config.get("pad_token_id", 1) or 0) + 1)
        and config.get("hidden_act") == "gelu"
        and config.get("position_embedding_type", "absolute") == "absolute"
        and not config.get("is_decoder")
    )


class GraphBuilder:
    def __init__(
        self, config: dict[str, Any], weights: Arrays, length: int, int8: bool, pooling: str
    ) -> None:
        self.config, self.weights, self.length, self.int8 = config, weights, length, int8
        self.pooling = pooling
        self.architecture = ARCHITECTURES[config["model_type"]]

    def build(self, start: int, stop: int, pooled_layers: list[int], with_tokens: bool) -> ov.Model:
        if start:
            inputs = ops.parameter([-1, -1, self.config["hidden_size"]], np.float16)
        else:
            inputs = ops.parameter([-1, -1], np.int32)
        length = ops.gather(ops.shape_of(inputs), np.array([1]), 0)
        state = self._resume(inputs, start) if start else self._embed(inputs, length)
        bias, pooled = self._position_bias(length), []
        for layer in range(start, stop):
            state = self._attend(state, f"encoder.layer.{layer}.attention.", bias)
            state = self._feed_forward(state, f"encoder.layer.{layer}.")
            if layer + 1 in pooled_layers:
                pooled.append(pool(state.value(), self.pooling))
        outputs = [ops.concat(pooled, 1)] if pooled else []
        return ov.Model(outputs + [state.standard] * with_tokens, [inputs], "encoder")

    def _resume(self, tokens: Node, layer: int) -> Normalised:
        name = f"encoder.layer.{layer - 1}.output.LayerNorm"
        scale, shift = self.weights[name + ".weight"], self.weights[name + ".bias"]
        return Normalised(ops.convert(tokens, np.float32), scale, shift)

    def _embed(self, tokens: Node, length: Node) -> Normalised:
        first = self.architecture.first_position
        positions = self.weights["embeddings.position_embeddings.weight"][first:][: self.length]
        if "embeddings.token_type_embeddings.weight" in self.weights:
            positions = positions + self.weights["embeddings.token_type_embeddings.weight"][0]
        table = self.weights["embeddings.word_embeddings.weight"]
        stored = ops.constant(table.astype(np.float16) if self.int8 else table)
        words = ops.gather(ops.convert(stored, np.float32), tokens, 0)
        summed = ops.add(words, _first(ops.constant(positions[None]), length, axis=1))
        return self._normalise(summed, "embeddings.LayerNorm")

    def _position_bias(self, length: Node) -> Node | None:
        """MPNet adds to each attention score a weight for the distance between the two tokens."""
        table = self.weights.get("encoder.relative_attention_bias.weight")
        if table is None:
            return None
        ahead = np.arange(self.length)[None] - np.arange(self.length)[:, None]
        distance = np.abs(ahead)
        # Each direction has 8 exact buckets, then 8 that widen up to a distance of 128.
        far = np.minimum(8 + (2 * np.log2(np.maximum(distance, 8) / 8)).astype(int), 15)
        bias = table[np.where(distance < 8, distance, far) + 16 * (ahead > 0)]
        whole = ops.constant(np.ascontiguousarray(bias.transpose(2, 0, 1)[None]))
        return _first(_first(whole, length, axis=2), length, axis=3)

    def _attend(self, state: Normalised, name: str, bias: Node | None) -> Normalised:
        heads, width = self.config["num_attention_heads"], self.config["hidden_size"]
        fused = self._dense(state, *(name + part for part in self.architecture.query_key_value))
        swap, by_head = np.array([0, 2, 1, 3]), np.array([0, 0, heads, width // heads])
        query, key, value = (
            ops.transpose(ops.reshape(part, by_head, special_zero=True), swap)
            for part in ops.split(fused, 2, 3).outputs()
        )
        mixed = ops.scaled_dot_product_attention(query, key, value, bias)
        joined = ops.reshape(ops.transpose(mixed, swap), np.array([0, 0, width]), special_zero=True)
        output = self._dense(joined, name + self.architecture.attention_output)
        return self._normalise(
            ops.add(output, state.value()), name + self.architecture.attention_norm
        )

    def _feed_forward(self, state: Normalised, name: str) -> Normalised:
        hidden = ops.gelu(self._dense(state, name + "intermediate.dense"), "erf")
        output = self._dense(hidden, name + "output.dense")
        return self._normalise(ops.add(output, state.value()), name + "output.LayerNorm")

    def _normalise(self, node: Node, name: str) -> Normalised:
        epsilon = self.config.get("layer_norm_eps", 1e-12)
        standard = ops.mvn(node, np.array([2]), True, epsilon, "inside_sqrt")
        return Normalised(standard, self.weights[name + ".weight"], self.weights[name + ".bias"])

    def _dense(self, source: Node | Normalised, *names: str) -> Node:
        weight = np.concatenate([self.weights[name + ".weight"] for name in names])
        bias = np.concatenate([self.weights[name + ".bias"] for name in names])
        if isinstance(source, Normalised):
            bias, weight = bias + weight @ source.shift, weight * source.scale
            source = source.standard
        matrix = quantised(weight) if self.int8 else ops.constant(weight)
        return ops.add(ops.matmul(source, matrix, False, True), bias[None, None])


def pool(tokens: Node, pooling: str) -> Node:
    if pooling == "first":
        return ops.gather(tokens, np.array(0), 1)
    return ops.reduce_mean(tokens, np.array([1]))


def quantised(weight: Floats) -> Node:
    """OpenVINO knows this pattern, and multiplies in int8 where the processor can."""
    step = np.maximum(np.abs(weight).max(axis=1, keepdims=True), 1e-12) / np.float32(127)
    levels = ops.constant(np.rint(weight / step).astype(np.int8))
    return ops.multiply(ops.convert(levels, np.float32), step)


def _first(node: Node, count: Node, axis: int) -> Node:
    return ops.slice(node, np.array([0]), count, np.array([1]), np.array([axis]))
