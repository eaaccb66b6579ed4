"""Run the training texts through an encoder, and cross-validate its heads."""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa

from tweetsift.core import paths
from tweetsift.core.arrays import Floats, Scores
from tweetsift.core.cache import TextCache
from tweetsift.core.labels import Labels
from tweetsift.families.common.member import Texts
from tweetsift.families.encoder.frozen import FrozenEncoder, in_parts
from tweetsift.families.encoder.kernel_training import train_kernel_head
from tweetsift.families.encoder.layout import ENCODERS
from tweetsift.families.encoder.model import EncoderModel
from tweetsift.families.encoder.neighbours import Neighbours
from tweetsift.families.encoder.settings import EncoderHead, TokenHeads


def mean_vectors(folder: Path, texts: pa.Array, cache: TextCache) -> Floats:
    encoder = FrozenEncoder.shared(folder)
    parts = in_parts(Texts.without_keywords(texts, cache), f"Encoding with {folder.name}")
    return np.concatenate([encoder.means(part) for part in parts])


class HeadTraining:
    """Gathers the heads of every encoder that the embed stage has saved."""

    def __init__(self, texts: Texts, labels: Labels, seed: int) -> None:
        self.texts, self.labels, self.seed = texts, labels, seed
        self.models: list[EncoderModel] = []
        self.scores: Scores = {}

    def add_kernel_heads(self, encoder: str, vectors: Floats, settings: EncoderHead) -> None:
        heads, scores = train_kernel_head(encoder, vectors, self.labels, settings, self.seed)
        self.models += [EncoderModel.with_head(paths.MODELS, *each) for each in heads.items()]
        self.scores |= scores

    def add_familiarity(self, encoder: str, last_layer: Floats) -> None:
        head = Neighbours.learn(last_layer, self.labels.repeats, self.seed)
        self.models.append(EncoderModel.with_head(paths.MODELS, f"{encoder} familiarity", head))

    def add_token_head(self, encoder: str, layer: int, settings: TokenHeads) -> None:
        from tweetsift.families.encoder.token_training import TokenFile, TokenTraining

        name, frozen = (
            f"{encoder} layer {layer}",
            FrozenEncoder.shared(paths.MODELS / ENCODERS / encoder),
        )
        # The system's own temporary folder may be held in memory.
        with tempfile.TemporaryFile(dir=paths.WORK) as file:
            tokens = TokenFile(file)
            for part in in_parts(self.texts, f"Reading {name}"):
                tokens.extend(frozen.tokens(part, layer))
            head, scores = TokenTraining(tokens, layer, self.labels, settings, self.seed).run(name)
        self.models.append(EncoderModel.with_head(paths.MODELS, name, head))
        self.scores |= scores
