"""Run a network on a GPU. Call `require_extra` before importing this."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch

from tweetsift.core.errors import TweetsiftError


def find_gpu() -> Any | None:
    return torch.accelerator.current_accelerator(check_available=True)


@contextmanager
def short_of_memory(advice: str) -> Iterator[None]:
    try:
        yield
    except torch.OutOfMemoryError:
        raise TweetsiftError(f"the GPU ran out of memory; {advice}") from None


def padded(texts: list[list[int]], network: Any) -> tuple[Any, Any]:
    """The texts' tokens and a mask of the real ones, on the network's device."""
    padding, longest = getattr(network.config, "pad_token_id", None) or 0, max(map(len, texts))
    tokens = torch.tensor([text + [padding] * (longest - len(text)) for text in texts])
    mask = torch.arange(longest) < torch.tensor([[len(text)] for text in texts])
    return tokens.to(network.device), mask.long().to(network.device)


def pooled(states: Any, mask: Any, pooling: str) -> Any:
    if pooling == "first":
        return states[:, 0]
    return (states * mask[..., None]).sum(1) / mask.sum(1, keepdim=True)
