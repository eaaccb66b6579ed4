"""Train an LSTM on each fold. The shipped model is their average."""

from tweetsift.core import paths, storage
from tweetsift.core.errors import one_line_errors
from tweetsift.core.params import load_params
from tweetsift.core.schema import Params
from tweetsift.data.labels import Labels


def main(params: Params) -> None:
    if not params.lstm.enabled:
        storage.mark_idle(
            paths.MODELS / paths.LSTM, paths.probabilities("lstm"), paths.LEARNING_CURVE
        )
        return
    from tweetsift.families.lstm.sequences import Sequencer
    from tweetsift.families.lstm.training import LstmTraining

    sequences = storage.read_matrices(paths.SEQUENCES / "sequences.parquet")["tokens"]
    table = storage.read_arrays(paths.SEQUENCES / "pretrained.safetensors").get("table")
    labels = Labels.load(paths.LABELS)
    training = LstmTraining(Sequencer.load(paths.SEQUENCES), sequences, table, labels, params)
    model, members = training.run()
    with storage.whole_folder(paths.MODELS / paths.LSTM) as folder:
        model.save(folder)
    storage.write_matrices(paths.probabilities("lstm"), members)
    storage.write_json(paths.LEARNING_CURVE, training.curves)


if __name__ == "__main__":
    with one_line_errors():
        main(load_params())
