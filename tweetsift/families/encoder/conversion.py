"""Convert any text encoder that transformers loads into a graph like those of graph.py."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tweetsift.core.arrays import Floats, Ints
from tweetsift.families.encoder.graph import Node, pool, quantised
from tweetsift.families.encoder.runtime import ops, ov
from tweetsift.families.encoder.settings import Encoder
from tweetsift.families.encoder.support import Plan
from tweetsift.pretrained.networks import gist, load_network
from tweetsift.pretrained.source import Source
from tweetsift.pretrained.subwords import Subwords

_PROBE = "Forest fire near La Ronge, and the road north is closed until Friday. "
# Of the difference from PyTorch's vectors, as a share of their size.
_TOLERANCE = 0.01


class _Layers(torch.nn.Module):  # type: ignore[misc]
    def __init__(self, network: Any, layers: list[int]) -> None:
        super().__init__()
        self.network, self.layers = network, layers

    def forward(self, tokens: Any) -> tuple[Any, ...]:
        states = self.network(input_ids=tokens.long(), output_hidden_states=True).hidden_states
        return tuple(states[layer] for layer in self.layers)


def convert(source: Source, settings: Encoder, plan: Plan, tokenizer: Path) -> ov.Model:
    layers = _Layers(load_network(source), sorted(set(plan.layers))).eval()
    short, long = (
        np.array(Subwords(tokenizer, plan.length).encode(texts, start_and_end=True), np.int32)
        for texts in ([_PROBE[:11]], [_PROBE * plan.length] * 3)
    )
    try:
        traced = _trace(layers, long[:2])
        # Tracing follows one input, and can mistake that input's shape for a constant.
        faithful = all(_agrees(traced, layers, tokens) for tokens in (short, long))
    # PyTorch, transformers and OpenVINO each have errors of their own.
    except Exception as error:
        raise source.refusal(f"cannot be converted for OpenVINO: {gist(error)}") from None
    if not faithful:
        raise source.refusal("gives other vectors once converted for OpenVINO; choose another")
    if settings.precision == "int8":
        _shrink(traced)
    shape = np.array([0, 0, plan.width])
    # Reshaping tells the runtime the width, which tracing can leave open.
    states = [ops.reshape(end.input_value(0), shape, True) for end in traced.get_results()]
    pooled = ops.concat([pool(state, settings.pooling) for state in states], 1)
    tokens = states[-1:] if settings.token_layers else []
    return _without_names(ov.Model([pooled, *tokens], traced.get_parameters(), "encoder"))


def _trace(layers: _Layers, example: Ints) -> ov.Model:
    any_size = [torch.export.Dim.DYNAMIC] * 2
    with warnings.catch_warnings(action="ignore"), torch.no_grad():
        program = torch.export.export(
            layers, (torch.from_numpy(example),), dynamic_shapes=[any_size]
        )
        return ov.convert_model(program, input=[([-1, -1], ov.Type.i32)])


def _agrees(graph: ov.Model, layers: _Layers, tokens: Ints) -> bool:
    with torch.no_grad():
        expected = np.stack(layers(torch.from_numpy(tokens)))
    compiled = ov.Core().compile_model(graph, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    found = np.stack(compiled(tokens).to_tuple())
    return bool(np.linalg.norm(found - expected) <= _TOLERANCE * np.linalg.norm(expected))


def _shrink(graph: ov.Model) -> None:
    """Store dense layers in int8 and tables in float16, as graph.py does."""
    for node in graph.get_ordered_ops():
        kind = node.get_type_name()
        if kind == "MatMul" and node.get_attributes()["transpose_b"]:
            if (weight := _matrix(node.input_value(1))) is not None:
                node.input(1).replace_source_output(quantised(weight).output(0))
        elif kind == "Gather" and (table := _matrix(node.input_value(0))) is not None:
            stored = ops.convert(ops.constant(table.astype(np.float16)), np.float32)
            node.input(0).replace_source_output(stored.output(0))


def _matrix(output: Node) -> Floats | None:
    node = output.get_node()
    if node.get_type_name() != "Constant" or node.get_element_type() != ov.Type.f32:
        return None
    return np.asarray(node.data) if node.data.ndim == 2 else None


def _without_names(graph: ov.Model) -> ov.Model:
    """Tracing numbers its tensors across the process, which would make equal graphs differ."""
    for node in graph.get_ordered_ops():
        for output in node.outputs():
            output.get_tensor().set_names(set())
    return graph
