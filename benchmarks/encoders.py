"""Fine-tuning, and the two ways to export an encoder. These parts need the finetune extra."""

import time
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pyarrow as pa

from benchmarks import tasks
from benchmarks.accuracy import macro_f1
from benchmarks.workspace import Bench, heading, show
from tweetsift.core import paths, storage
from tweetsift.core.arrays import Floats
from tweetsift.families.common.member import Texts
from tweetsift.families.encoder.bulk import distance
from tweetsift.families.encoder.export import export_encoder
from tweetsift.families.encoder.frozen import FrozenEncoder
from tweetsift.families.encoder.settings import Encoder
from tweetsift.workspace.params import shipped_settings

_TEXTS = 400


def finetune(bench: Bench) -> None:
    heading("task", "fine-tuned e5-small", "cross-validated", "test macro-F1", "seconds", "peak MB")
    for task in bench.only or ["kaikoura"]:
        workspace = tasks.trained(bench, task).copy(f"{task}-finetune")
        workspace.set("finetune.enabled", True)
        run = workspace.repro()
        metric, cost = workspace.predictions().metric, run.stage_seconds["train_finetune"]
        score = workspace.read(paths.SCORES)["final"][metric]
        show(task, "in the stack", score, macro_f1(workspace), f"{cost:.0f}", f"{run.peak_mb:.0f}")
        for section in ("bow", "lstm", "encoder_head"):
            workspace.set(f"{section}.enabled", False)
        workspace.repro()
        show(task, "alone", workspace.read(paths.SCORES)["final"][metric], macro_f1(workspace))


def graphs(bench: Bench) -> None:
    """The graph that tweetsift builds, beside the same model converted from PyTorch."""
    texts, folder = pa.array(bench.unseen_texts()[::20][:_TEXTS]), bench.work / "graph"
    heading("encoder, in int8", "graph", "export, s", "texts a second", "distance from float32")
    for name, shipped in shipped_settings()["encoders"].items():
        settings = Encoder(**shipped | {"token_layers": []})
        exact = _measure(settings.model_copy(update={"precision": "float32"}), texts, folder)[0]
        for kind in ("built", "converted"):
            with patch(
                "tweetsift.families.encoder.support.can_build", return_value=kind == "built"
            ):
                vectors, seconds, rate = _measure(settings, texts, folder)
            show(name, kind, f"{seconds:.1f}", f"{rate:.0f}", f"{distance(vectors, exact):.3f}")


def _measure(settings: Encoder, texts: pa.Array, folder: Path) -> tuple[Floats, float, float]:
    """The vectors, the seconds to export, and the texts a second."""
    start = time.perf_counter()
    with storage.whole_folder(folder) as staging:
        export_encoder("measured", settings, staging)
    exported = time.perf_counter()
    encoder = FrozenEncoder(folder)
    encoder.means(Texts.without_keywords(texts[:8]))
    warm = time.perf_counter()
    vectors = encoder.means(Texts.without_keywords(texts)).astype(np.float32)
    rate = len(texts) / (time.perf_counter() - warm)
    return vectors, exported - start, rate
