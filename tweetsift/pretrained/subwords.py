"""A pretrained model's own tokenizer."""

from pathlib import Path

from tokenizers import Tokenizer, Truncation


class Subwords:
    def __init__(self, file: Path, length: int) -> None:
        tokenizer = Tokenizer.from_file(str(file))
        tokenizer.padding = None
        tokenizer.truncation = Truncation(length)
        self._tokenizer = tokenizer.compile()

    def __len__(self) -> int:
        return max(self._tokenizer.get_vocab().values()) + 1

    def encode(self, texts: list[str], *, start_and_end: bool) -> list[list[int]]:
        # A "[SEP]" or "</s>" that somebody typed is ordinary text.
        encoded = self._tokenizer.encode_batch(
            texts, add_special_tokens=start_and_end, encode_special_tokens=True
        )
        return [list(encoding.ids) for encoding in encoded]
