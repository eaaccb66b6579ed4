"""A pretrained transformer with a linear layer on top, in PyTorch."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch

from tweetsift.core.arrays import Arrays, Floats
from tweetsift.core.errors import TweetsiftError
from tweetsift.families.finetune.settings import Finetune
from tweetsift.pretrained.devices import find_gpu, padded, pooled
from tweetsift.pretrained.networks import load_network
from tweetsift.pretrained.source import Source

_WEIGHT_DECAY = 0.01
_LONGEST_GRADIENT = 1.0


class Network:
    def __init__(self, source: Source, settings: Finetune, classes: int, seed: int) -> None:
        torch.manual_seed(seed)
        self._body, self._pooling = load_network(source), settings.pooling
        if settings.depth:
            _cut(self._body, settings.depth, source)
        if settings.frozen_layers is not None:
            _freeze(self._body, settings.frozen_layers, source)
        self._head = torch.nn.Linear(self._body.config.hidden_size, classes)
        self.device = (settings.device == "auto" and find_gpu()) or torch.device("cpu")
        self.in_bfloat16 = _has_bfloat16(self.device)
        self._whole = torch.nn.ModuleDict({"body": self._body, "head": self._head}).to(self.device)
        self._learned = {n: p for n, p in self._whole.named_parameters() if p.requires_grad}
        # Every fit starts from the same head, or their weights could not be averaged.
        self._start = self.weights()

    def weights(self) -> Arrays:
        """A copy of all that training changes."""
        return {name: each.detach().cpu().numpy().copy() for name, each in self._learned.items()}

    def set_weights(self, weights: Arrays) -> None:
        with torch.no_grad():
            for name, each in self._learned.items():
                each.copy_(torch.from_numpy(weights[name]))

    def restart(self) -> None:
        self.set_weights(self._start)
        groups: list[dict[str, Any]] = [
            {"params": [p for p in self._learned.values() if p.ndim > 1]},
            {"params": [p for p in self._learned.values() if p.ndim <= 1], "weight_decay": 0.0},
        ]
        self._optimizer = torch.optim.AdamW(groups, weight_decay=_WEIGHT_DECAY, fused=True)

    def step(self, texts: list[list[int]], slope: Callable[[Floats], Floats], rate: float) -> None:
        """`slope` gives the gradient of the loss in the scores."""
        self._whole.train()
        scores = self._forward(texts, self.in_bfloat16)
        gradient = slope(scores.detach().cpu().numpy()).astype(np.float32)
        scores.backward(torch.from_numpy(gradient).to(self.device))
        torch.nn.utils.clip_grad_norm_(self._learned.values(), _LONGEST_GRADIENT)
        for group in self._optimizer.param_groups:
            group["lr"] = rate
        self._optimizer.step()
        self._optimizer.zero_grad()

    def scores(self, texts: list[list[int]]) -> Floats:
        self._whole.eval()
        with torch.no_grad():
            return np.asarray(self._forward(texts, in_bfloat16=False).cpu().numpy())

    def save_body(self, folder: Path) -> None:
        self._body.save_pretrained(folder)

    def head(self) -> Arrays:
        return {name: each.cpu().numpy() for name, each in self._head.state_dict().items()}

    def _forward(self, texts: list[list[int]], in_bfloat16: bool) -> Any:
        tokens, mask = padded(texts, self._body)
        with torch.autocast(self.device.type, torch.bfloat16, enabled=in_bfloat16):
            states = self._body(input_ids=tokens, attention_mask=mask).last_hidden_state.float()
        return self._head(pooled(states, mask, self._pooling))


def _has_bfloat16(device: Any) -> bool:
    """Where it has to be emulated, it is slower than float32."""
    if device.type == "cpu":
        return any(map(torch.cpu.get_capabilities().get, ["amx_bf16", "avx512_bf16"]))
    return bool(device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False))


def _layers(body: Any, source: Source, setting: str) -> Any:
    for module in body.modules():
        if isinstance(module, torch.nn.ModuleList) and len(module) == body.config.num_hidden_layers:
            return module
    raise TweetsiftError(f"finetune.{setting}: {source.model} has no separate layers; give null")


def _cut(body: Any, depth: int, source: Source) -> None:
    del _layers(body, source, "depth")[depth:]
    body.config.num_hidden_layers = depth
    if getattr(body.config, "layer_types", None):
        body.config.layer_types = body.config.layer_types[:depth]


def _freeze(body: Any, count: int, source: Source) -> None:
    """Nothing below the lowest trained layer may learn, or gradients would still go down to it."""
    trained = _layers(body, source, "frozen_layers")[count:]
    body.requires_grad_(False)
    trained.requires_grad_(True)
