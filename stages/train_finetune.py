"""Fine-tune a transformer on each fold, and save one network for OpenVINO."""

from tweetsift.core import paths, storage
from tweetsift.core.labels import Labels
from tweetsift.core.members import enlist
from tweetsift.families.finetune.settings import FOLDER
from tweetsift.pretrained.extra import require_extra
from tweetsift.workspace.params import Params
from tweetsift.workspace.stage import run_stage


def main(params: Params) -> None:
    if not params.finetune.enabled:
        storage.mark_idle(paths.MODELS / FOLDER, paths.members("finetune"))
        return
    require_extra("finetune.enabled: fine-tuning")
    from tweetsift.families.finetune.tuning import fine_tune

    texts, labels = (
        storage.read_column(paths.cleaned("finetune"), "text"),
        Labels.load(paths.LABELS),
    )
    model, scores = fine_tune(texts, labels, params.finetune, params.seed, paths.MODELS)
    model.save(paths.MODELS)
    enlist("finetune", model.records(), scores)


if __name__ == "__main__":
    run_stage(main)
