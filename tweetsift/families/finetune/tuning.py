"""From a pretrained model to a saved one that OpenVINO runs."""

import tempfile
from pathlib import Path

import numpy as np
import pyarrow as pa

from tweetsift.core import storage
from tweetsift.core.arrays import Floats, Scores
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.labels import Labels
from tweetsift.core.task import Task
from tweetsift.families.common.member import Texts
from tweetsift.families.encoder.export import export
from tweetsift.families.encoder.settings import Encoder
from tweetsift.families.encoder.support import Plan, plan_export
from tweetsift.families.finetune.model import FinetunedModel
from tweetsift.families.finetune.network import Network
from tweetsift.families.finetune.settings import FOLDER, Finetune
from tweetsift.families.finetune.training import FineTuning
from tweetsift.pretrained import hub
from tweetsift.pretrained.devices import short_of_memory
from tweetsift.pretrained.source import Source
from tweetsift.pretrained.subwords import Subwords
from tweetsift.pretrained.vocabulary import write_tokenizer

_CHECKED_ROWS = 200
# The most by which a text's probabilities may differ from the trained network's, on average.
_TOLERANCE = 0.02


@short_of_memory("lower finetune.batch_size, or set finetune.device: cpu")
def fine_tune(
    texts: pa.Array, labels: Labels, settings: Finetune, seed: int, models: Path
) -> tuple[FinetunedModel, Scores]:
    """The encoder is written into `models`."""
    source = hub.find(settings.model, settings.revision, "finetune")
    plan = _plan(source, settings)
    models.mkdir(exist_ok=True)
    # The system's own temporary folder may be held in memory.
    with tempfile.TemporaryDirectory(prefix=".", dir=models) as name:
        scratch = Path(name)
        write_tokenizer(source, scratch / "tokenizer.json")
        tokens = Subwords(scratch / "tokenizer.json", plan.length).encode(
            [settings.prefix + text for text in texts.to_pylist()], start_and_end=True
        )
        network = Network(source, settings, len(labels.task.classes), seed)
        if not plan.built:
            # A model that cannot be converted should fail before the training, and not after it.
            _export(network, settings, scratch, scratch / "trial")
        number_type = "bfloat16" if network.in_bfloat16 else "float32"
        print(f"Fine-tuning {settings.model} on {network.device} in {number_type}.", flush=True)
        training = FineTuning(network, tokens, labels, settings, seed)
        scores = training.run()
        rows = np.random.default_rng(seed).permutation(len(labels))[:_CHECKED_ROWS]
        sample, expected = Texts.without_keywords(texts.take(rows)), training.scores(rows)
        for precision in dict.fromkeys([settings.precision, "float32"]):
            saved_as = settings.model_copy(update={"precision": precision})
            model = _export(network, saved_as, scratch, models / FOLDER)
            gap = _gap(labels.task, model.scores(sample), expected)
            print(f"Saved in {precision}, its probabilities differ by {gap:.4f} on average.")
            if gap <= _TOLERANCE:
                return model, scores
    storage.remove(models / FOLDER)
    raise source.refusal("gives other answers in OpenVINO than in PyTorch; choose another model")


def _plan(source: Source, settings: Finetune) -> Plan:
    plan = plan_export(source, _as_encoder(settings))
    depth = settings.depth or plan.depth
    if depth > plan.depth:
        raise TweetsiftError(f"finetune.depth: {source.model} has {plan.depth} layers")
    if (settings.frozen_layers or 0) >= depth:
        raise TweetsiftError(
            f"finetune.frozen_layers: give less than {depth}, to leave one to tune"
        )
    return plan


def _as_encoder(settings: Finetune) -> Encoder:
    return Encoder(**settings.model_dump(include=set(Encoder.model_fields)))


def _export(network: Network, settings: Finetune, scratch: Path, target: Path) -> FinetunedModel:
    network.save_body(scratch)
    with storage.whole_folder(target) as folder:
        export(Source.of_folder(scratch, settings.model, "finetune"), _as_encoder(settings), folder)
    return FinetunedModel.with_head(target, network.head())


def _gap(task: Task, found: Floats, expected: Floats) -> float:
    return float(np.abs(task.link(found) - task.link(expected)).max(axis=1).mean())
