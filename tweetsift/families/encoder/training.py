"""Cross-validate every head of the encoders."""

import tempfile
from collections.abc import Mapping
from contextlib import ExitStack

import pyarrow as pa

from tweetsift.core import paths
from tweetsift.core.arrays import Floats, Scores
from tweetsift.core.labels import Labels
from tweetsift.families.common.member import Texts
from tweetsift.families.encoder.bulk import in_parts, mean_vectors, on_device
from tweetsift.families.encoder.frozen import FrozenEncoder
from tweetsift.families.encoder.hints import HintTexts
from tweetsift.families.encoder.kernel_training import Hints, train_kernel_heads
from tweetsift.families.encoder.layout import ENCODERS
from tweetsift.families.encoder.model import EncoderModel, Head
from tweetsift.families.encoder.neighbours import Neighbours
from tweetsift.families.encoder.settings import Encoder, EncoderHead, TokenHeads
from tweetsift.families.encoder.token_file import TokenFile


class HeadTraining:
    """Gathers the heads of every encoder that the embed stage has saved."""

    def __init__(self, texts: Texts, labels: Labels, hints: HintTexts, seed: int) -> None:
        self.texts, self.labels, self.hints, self.seed = texts, labels, hints, seed
        self.models: list[EncoderModel] = []
        self.scores: Scores = {}

    def add_kernel_heads(self, encoder: str, vectors: Floats, settings: EncoderHead) -> None:
        def encoded(texts: pa.Array) -> Floats | None:
            cached = Texts.without_keywords(texts, self.texts.cache)
            return mean_vectors(_saved(encoder), cached) if len(texts) else None

        hints = Hints(encoded(self.hints.class_names), encoded(self.hints.unlabelled))
        self._add(*train_kernel_heads(encoder, vectors, self.labels, hints, settings, self.seed))

    def add_token_heads(self, name: str, encoder: Encoder, device: str, heads: TokenHeads) -> None:
        if not encoder.token_layers:
            return
        if len(self.labels) < heads.min_rows:
            print("Left the token heads out: fewer rows are labelled than token_head.min_rows")
            return
        if heads.max_rows and len(self.labels) > heads.max_rows:
            print("Left the token heads out: more rows are labelled than token_head.max_rows")
            return
        runner = on_device(_saved(name), encoder, device, self.texts)
        from tweetsift.families.encoder.token_training import TokenTraining

        with ExitStack() as stack:
            # The system's own temporary folder may be held in memory.
            files = {
                layer: TokenFile(stack.enter_context(tempfile.TemporaryFile(dir=paths.WORK)))
                for layer in sorted(encoder.token_layers)
            }
            for part in in_parts(self.texts, f"Reading {name}'s tokens"):
                for layer, file in files.items():
                    file.extend(runner.tokens(part, layer))
            for layer, file in files.items():
                member = f"{name} layer {layer}"
                head, scores = TokenTraining(file, layer, self.labels, heads, self.seed).run(member)
                self._add({member: head}, scores)

    def add_familiarity(self, encoder: str, last_layer: Floats) -> None:
        head = Neighbours.learn(last_layer, self.labels.repeats, self.seed)
        self._add({f"{encoder} familiarity": head}, {})

    def _add(self, heads: Mapping[str, Head], scores: Scores) -> None:
        self.models += [EncoderModel.with_head(paths.MODELS, *each) for each in heads.items()]
        self.scores |= scores


def _saved(encoder: str) -> FrozenEncoder:
    return FrozenEncoder.shared(paths.MODELS / ENCODERS / encoder)
