"""A pretrained model's own tokenizer."""

import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import tokenizers

# An entry of our own in tokenizer.json: the model has vectors for only the first `count` tokens.
KNOWN_TOKENS = "known_tokens"
# transformers, and so the finetune extra, needs the slower tokenizers 0.x with its other API.
_OLD_API = tokenizers.__version__.startswith("0.")
_UNLIKELY = -1e6


class Subwords:
    """A "[SEP]" or "</s>" that somebody typed is ordinary text."""

    def __init__(self, file: Path, length: int) -> None:
        description = file.read_text(encoding="utf-8")
        self._known: dict[str, int] | None = None
        # Parsing would slow every cold start, and most tokenizers need no change.
        if '"Unigram"' in description or f'"{KNOWN_TOKENS}"' in description:
            parsed = json.loads(description)
            self._known = parsed.pop(KNOWN_TOKENS, None)
            _demote_special_pieces(parsed)
            description = json.dumps(parsed)
        self._tokenizer, self._encode = _prepare(tokenizers.Tokenizer.from_str(description), length)

    def __len__(self) -> int:
        return int(max(self._tokenizer.get_vocab().values())) + 1

    def encode(self, texts: list[str], *, start_and_end: bool) -> list[list[int]]:
        encoded = [list(each.ids) for each in self._encode(texts, add_special_tokens=start_and_end)]
        if not self._known:
            return encoded
        count, unknown = self._known["count"], self._known["unknown"]
        return [[token if token < count else unknown for token in text] for text in encoded]


def limit_threads(count: int) -> None:
    if _OLD_API:
        os.environ["RAYON_NUM_THREADS"] = str(count)
    else:
        tokenizers.set_max_threads(count)


def _prepare(tokenizer: Any, length: int) -> tuple[Any, Callable[..., list[Any]]]:
    if _OLD_API:
        tokenizer.no_padding()
        tokenizer.enable_truncation(length)
        tokenizer.encode_special_tokens = True
        return tokenizer, tokenizer.encode_batch_fast
    tokenizer.padding, tokenizer.truncation = None, tokenizers.Truncation(length)
    compiled = tokenizer.compile()
    return compiled, partial(compiled.encode_batch, encode_special_tokens=True)


def _demote_special_pieces(tokenizer: dict[str, Any]) -> None:
    """A unigram model, such as XLM-R's, lists its special tokens as its likeliest pieces."""
    if tokenizer["model"].get("type") == "Unigram":
        special = {each["content"] for each in tokenizer["added_tokens"] if each["special"]}
        for piece in tokenizer["model"]["vocab"]:
            if piece[0] in special:
                piece[1] = _UNLIKELY
