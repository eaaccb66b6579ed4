"""The vectors of an exported encoder, worked out by PyTorch from the model that it came from."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from tweetsift.core.arrays import Floats
from tweetsift.families.common.member import Texts
from tweetsift.families.encoder.frozen import FrozenEncoder
from tweetsift.families.encoder.settings import Encoder
from tweetsift.families.encoder.support import plan_export
from tweetsift.pretrained.devices import padded, pooled, short_of_memory
from tweetsift.pretrained.networks import load_network
from tweetsift.pretrained.source import Source

_TOKENS_PER_BATCH = 16_384
_ADVICE = "set encoder_head.device: cpu"


class GpuEncoder:
    def __init__(self, saved: FrozenEncoder, source: Source, settings: Encoder, gpu: Any) -> None:
        self.name, self._saved, self._pooling = saved.name, saved, settings.pooling
        self._plan = plan_export(source, settings)
        with short_of_memory(_ADVICE):
            self._network = load_network(source).to(gpu)

    def means(self, texts: Texts) -> Floats:
        def side_by_side(states: Any, mask: Any) -> Any:
            layers = sorted(set(self._plan.layers))
            means = [pooled(states[layer], mask, self._pooling) for layer in layers]
            return torch.cat(means, 1)[:, None]

        return np.concatenate(self._run(texts, side_by_side))

    def tokens(self, texts: Texts, layer: int) -> list[Floats]:
        def as_saved(states: Any, mask: Any) -> Any:
            if not self._plan.built:
                return states[layer]
            # A built graph stops before the layer norm's scale and shift.
            norm = self._network.encoder.layer[layer - 1].output.LayerNorm
            return (states[layer] - norm.bias) / norm.weight

        return self._run(texts, as_saved)

    def _run(self, texts: Texts, choose: Callable[[Any, Any], Any]) -> list[Floats]:
        """For each text, the rows that `choose` makes of its layers, without padding."""
        numbered = self._saved.tokenize(texts.text.to_pylist())
        order = sorted(range(len(numbered)), key=lambda row: len(numbered[row]))
        size, found = _TOKENS_PER_BATCH // self._plan.length, dict[int, Floats]()
        with short_of_memory(_ADVICE), torch.no_grad():
            for start in range(0, len(order), size):
                rows = order[start : start + size]
                tokens, mask = padded([numbered[row] for row in rows], self._network)
                output = self._network(
                    input_ids=tokens, attention_mask=mask, output_hidden_states=True
                )
                chosen = choose(output.hidden_states, mask).half().cpu().numpy()
                for row, vectors in zip(rows, chosen, strict=True):
                    found[row] = vectors[: len(numbered[row])]
        return [found[row] for row in range(len(numbered))]
