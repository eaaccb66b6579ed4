"""Cross-validate the LSTM, then train it again on every labelled row."""

from tweetsift.core import paths, storage
from tweetsift.core.labels import Labels
from tweetsift.core.members import enlist
from tweetsift.families.lstm.inputs import Inputs
from tweetsift.families.lstm.model import FOLDER
from tweetsift.workspace.params import Params
from tweetsift.workspace.stage import run_stage


def main(params: Params) -> None:
    if not params.lstm.enabled:
        storage.mark_idle(paths.MODELS / FOLDER, paths.members("lstm"), paths.LEARNING_CURVE)
        return
    from tweetsift.families.lstm.training import LstmTraining

    inputs, labels = Inputs.load(paths.SEQUENCES), Labels.load(paths.LABELS)
    training = LstmTraining(inputs, labels, params.sequences, params.lstm, params.seed)
    model, scores, curves = training.run()
    model.save(paths.MODELS)
    enlist("lstm", model.records(), scores)
    storage.write_json(paths.LEARNING_CURVE, curves)


if __name__ == "__main__":
    run_stage(main)
