"""Cross-validate the heads on each encoder's vectors."""

import numpy as np

from tweetsift.core import paths, storage
from tweetsift.core.cache import TextCache
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.labels import Labels
from tweetsift.core.members import enlist
from tweetsift.families.common.member import Texts
from tweetsift.families.encoder.hints import HintTexts
from tweetsift.families.encoder.layout import ENCODERS, HEADS
from tweetsift.text.cleaning import Cleaner
from tweetsift.text.steps import Steps
from tweetsift.workspace.params import Params
from tweetsift.workspace.stage import run_stage


def main(params: Params) -> None:
    remove_leftovers(params)
    if not params.encoder_head.enabled:
        storage.mark_idle(paths.MODELS / HEADS, paths.members("encoder"))
        return
    from tweetsift.families.encoder.training import HeadTraining

    cleaned = storage.read_column(paths.cleaned("encoder"), "text")
    texts = Texts.without_keywords(cleaned, TextCache.of_workspace())
    labels, pool = Labels.load(paths.LABELS), storage.read_column(paths.UNLABELLED, "text")
    hints = HintTexts.gather(
        labels, pool, Cleaner(Steps(**dict(params.clean.encoder))), params.seed
    )
    training = HeadTraining(texts, labels, hints, params.seed)
    used = {name: each for name, each in params.encoders.items() if each.suits(len(labels))}
    if not used:
        raise TweetsiftError(f"every encoder's max_rows is under {len(labels):,}; set one to null")
    last_layers = {}
    for name, encoder in sorted(used.items()):
        vectors = storage.read_matrices(paths.VECTORS / f"{name}.parquet")["vector"]
        training.add_kernel_heads(name, vectors, params.encoder_head)
        training.add_token_heads(name, encoder, params.encoder_head.device, params.token_head)
        last_layers[name] = np.hsplit(vectors, len(set(encoder.layers or [0])))[-1]
    training.add_familiarity(*max(last_layers.items(), key=lambda each: each[1].shape[1]))
    for model in training.models:
        model.save(paths.MODELS)
    enlist("encoder", {model.name: model.record() for model in training.models}, training.scores)


def remove_leftovers(params: Params) -> None:
    """DVC keeps the outputs of an encoder that left params.yaml, and would hash them as inputs."""
    for folder in (paths.VECTORS, paths.MODELS / ENCODERS):
        for path in folder.iterdir():
            if path.stem not in params.encoders:
                storage.remove(path)


if __name__ == "__main__":
    run_stage(main)
