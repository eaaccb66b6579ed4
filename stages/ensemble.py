"""Stack the families, learn the decision rule and the cascade, and finish the model folder."""

from tweetsift.core import paths, storage
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.labels import Labels
from tweetsift.core.members import Trained
from tweetsift.ensemble.crossfit import Ensembler
from tweetsift.ensemble.manifest import write_manifest
from tweetsift.families.common.family import families
from tweetsift.workspace.params import Params
from tweetsift.workspace.stage import run_stage


def main(params: Params) -> None:
    trained, labels = Trained.load(families()), Labels.load(paths.LABELS)
    if not trained.scores:
        raise TweetsiftError(
            f"no model was trained on the {len(labels):,} labelled rows; lower min_rows in "
            f"{paths.PARAMS}, or switch on another family"
        )
    ensembler = Ensembler(trained, labels, params.ensemble)
    ensembler.predictions(storage.read_table(paths.TEXTS)).save(paths.PREDICTIONS)
    storage.write_json(paths.ENSEMBLE_SUMMARY, ensembler.summary())
    if shortfall := ensembler.shortfall():
        print(shortfall)
    write_manifest(
        paths.MODELS,
        labels.task,
        trained,
        ensembler.shipped,
        columns=storage.read_json(paths.COLUMNS),
        cleaning=storage.read_json(paths.CLEANING),
        max_loss=params.ensemble.max_loss,
    )


if __name__ == "__main__":
    run_stage(main)
