"""Cross-validate the LSTM, then train it again on every labelled row."""

from tweetsift.core import paths, storage
from tweetsift.core.labels import Labels
from tweetsift.core.members import enlist
from tweetsift.families.lstm.inputs import Inputs
from tweetsift.families.lstm.model import FOLDER
from tweetsift.workspace.params import Params
from tweetsift.workspace.stage import run_stage


def main(params: Params) -> None:
    labels = Labels.load(paths.LABELS)
    too_few = params.lstm.enabled and len(labels) < params.lstm.min_rows
    if too_few:
        print("Left the LSTM out: fewer rows are labelled than lstm.min_rows")
    if too_few or not params.lstm.enabled:
        storage.mark_idle(paths.MODELS / FOLDER, paths.members("lstm"), paths.LEARNING_CURVE)
        return
    from tweetsift.families.lstm.training import LstmTraining

    inputs = Inputs.load(paths.SEQUENCES)
    training = LstmTraining(inputs, labels, params.sequences, params.lstm, params.seed)
    model, scores, curves = training.run()
    model.save(paths.MODELS)
    enlist("lstm", model.records(), scores)
    storage.write_json(paths.LEARNING_CURVE, curves)


if __name__ == "__main__":
    run_stage(main)
