"""Give every pretrained model a tokenizer.json, which is all that predicting can read."""

import json
from pathlib import Path
from typing import Any

from tweetsift.core import storage
from tweetsift.pretrained.extra import require_extra
from tweetsift.pretrained.source import VOCABULARIES, Source, replace_advice
from tweetsift.pretrained.subwords import KNOWN_TOKENS, Subwords

_WORD_END = "</w>"
# No word holds a space, so no text can spell these.
_START, _PADDING, _END, _UNKNOWN = _SPECIALS = [" <s>", " <pad>", " </s>", " <unk>"]


def require_tokenizer(source: Source) -> None:
    name = source.first_of(VOCABULARIES)
    if name != "tokenizer.json" and "bpe.codes" not in source.names:
        require_extra(f"{source.key}.model: {source.model} has no tokenizer.json, so it")


def write_tokenizer(source: Source, path: Path) -> None:
    require_tokenizer(source)
    # transformers reads BERTweet's codes even where a tokenizer.json lies beside them.
    if "bpe.codes" in source.names:
        storage.write_text(path, json.dumps(_from_fast_bpe(source)))
    elif "tokenizer.json" in source.names:
        path.write_bytes(source.file("tokenizer.json").read_bytes())
    else:
        from tweetsift.pretrained.networks import load_tokenizer

        storage.write_text(path, load_tokenizer(source))
    try:
        Subwords(path, length=8)
    # tokenizers raises plain Exceptions.
    except Exception as error:
        advice = replace_advice(source.file(source.first_of(VOCABULARIES)))
        raise source.refusal(f"has an unreadable tokenizer ({error}); {advice}") from None


def _from_fast_bpe(source: Source) -> dict[str, Any]:
    """The format of BERTweet and PhoBERT. Each line of its two files ends in a count."""

    def lines(name: str) -> list[list[str]]:
        text = source.file(name).read_text(encoding="utf-8")
        return [line.strip().split(" ")[:-1] for line in text.split("\n") if line.strip()]

    words = [" ".join(parts) for parts in lines("vocab.txt")]
    pieces = [word[:-2] if word.endswith("@@") else word + _WORD_END for word in words]
    merges = [pair for pair in lines("bpe.codes") if len(pair) == 2]
    known = list(dict.fromkeys(_SPECIALS + pieces))
    # Merges pass through pieces that the model has no vector for, and each needs a number.
    passing = (piece for left, right in merges for piece in (left, right, left + right))
    numbers = {piece: number for number, piece in enumerate(dict.fromkeys([*known, *passing]))}
    ends = {"cls": [_START, numbers[_START]], "sep": [_END, numbers[_END]]}
    return {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "post_processor": {"type": "BertProcessing", **ends},
        "model": {
            "type": "BPE",
            "unk_token": _UNKNOWN,
            "end_of_word_suffix": _WORD_END,
            "vocab": numbers,
            "merges": merges,
        },
        KNOWN_TOKENS: {"count": len(known), "unknown": numbers[_UNKNOWN]},
    }
