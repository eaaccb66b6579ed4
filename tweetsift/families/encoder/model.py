"""A frozen encoder with its trained head."""

from dataclasses import dataclass

import pyarrow as pa

from tweetsift.core.arrays import Floats
from tweetsift.families.encoder.frozen import FrozenEncoder
from tweetsift.families.encoder.head import KernelHead


@dataclass(frozen=True)
class EncoderModel:
    encoder: FrozenEncoder
    head: KernelHead

    def predict_proba(self, texts: pa.Array, keywords: pa.Array) -> Floats:
        return self.head.predict_proba(self.encoder.encode(texts))
