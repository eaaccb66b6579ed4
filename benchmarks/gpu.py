"""The stages that can use a GPU, with and without it. This part needs the finetune extra."""

import shutil

from benchmarks import tasks
from benchmarks.workspace import Bench, Workspace, heading, show
from tweetsift.core import paths, storage
from tweetsift.pretrained import hub
from tweetsift.workspace.params import shipped_settings

_E5 = shipped_settings()["encoders"]["e5"] | {"token_layers": []}
_LARGE = paths.LOCAL_ENCODERS / "large"


def run(bench: Bench) -> None:
    heading("task", "stage", "device", "seconds", "cross-validated", "test")
    for task in bench.only or ["kaikoura", "disaster"]:
        start = tasks.workspace_for(bench, task)
        for family in ("bow", "lstm"):
            start.set(f"{family}.enabled", False)
        jobs = {"embed@e5": ({"encoders": {"e5": _E5}}, "encoder_head.device")}
        if task == "disaster":
            jobs["embed@large"] = {"encoders": {"large": _large(start)}}, "encoder_head.device"
        alone = {"encoder_head.enabled": False, "finetune.enabled": True}
        jobs["train_finetune"] = alone, "finetune.device"
        for stage, (settings, switch) in jobs.items():
            for device in ("auto", "cpu"):
                show(task, stage, device, *_measure(start, stage, settings | {switch: device}))


def _measure(start: Workspace, stage: str, settings: dict[str, object]) -> list[object]:
    workspace = start.copy(f"{start.folder.name}-gpu")
    for key, value in settings.items():
        workspace.set(key, value)
    done = workspace.repro()
    if "auto" in settings.values() and "on cuda" not in done.output:
        raise SystemExit(f"no CUDA GPU was used:\n{done.output}")
    scores, metric = workspace.read(paths.SCORES), workspace.predictions().metric
    figures = (scores[part][metric] if part in scores else "" for part in ("final", "test"))
    return [f"{done.stage_seconds[stage]:.0f}", *figures]


def _large(workspace: Workspace) -> dict[str, object]:
    """What the best recipe uses of roberta-large, in size. Random weights take the same time."""
    from transformers import BertConfig, BertModel

    sizes = {"hidden_size": 1024, "intermediate_size": 4096, "num_attention_heads": 16}
    with storage.whole_folder(workspace.folder / _LARGE) as folder:
        BertModel(BertConfig(num_hidden_layers=18, **sizes)).save_pretrained(folder)
        shutil.copy(hub.find(_E5["model"], _E5["revision"], "e5").file("tokenizer.json"), folder)
    return {"model": str(_LARGE), "layers": [14, 18]}
