"""Label the test rows with the saved model, and write them in the form that Kaggle takes."""

import pyarrow as pa

from tweetsift.core import paths, storage
from tweetsift.core.cache import TextCache
from tweetsift.ensemble.manifest import Manifest
from tweetsift.files.writing import write_submission
from tweetsift.prediction.classifier import Classifier
from tweetsift.workspace.params import Params
from tweetsift.workspace.stage import run_stage


def main(params: Params) -> None:
    rows = storage.read_table(paths.TEST_ROWS)
    classifier = Classifier(Manifest(paths.MODELS), cache=TextCache.of_workspace())
    answers = classifier.answer(rows["text"].to_pylist(), rows["keyword"].to_pylist())
    results = {"probabilities": answers.probabilities, "decisions": answers.decisions}
    storage.write_matrices(paths.TEST_PREDICTIONS, results)

    header = [params.submit.id_column, params.submit.label_column]
    labels = classifier.task.to_names(answers.decisions)
    write_submission(paths.SUBMISSION, pa.table([rows["id"], labels], header))
    if len(rows):
        print(f"Wrote {len(rows):,} predictions to {paths.SUBMISSION}")
    else:
        print(
            f"There are no test rows, so nothing to submit: {paths.SUBMISSION} has only its header"
        )


if __name__ == "__main__":
    run_stage(main)
