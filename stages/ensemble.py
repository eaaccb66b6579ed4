"""Stack the families, learn the decision rule and the cascade, and finish the model folder."""

import numpy as np
import pyarrow as pa

from tweetsift.core import paths, storage
from tweetsift.core.errors import one_line_errors
from tweetsift.core.params import load_params
from tweetsift.core.schema import Params
from tweetsift.data.labels import Labels
from tweetsift.ensemble.crossfit import Ensembler, rows_of
from tweetsift.prediction.manifest import write_manifest

FAMILIES_BY_COST = ("bow", "lstm", "encoder")


def main(params: Params) -> None:
    texts, labels = storage.read_table(paths.TEXTS), Labels.load(paths.LABELS)
    members = {
        f"{family}/{name}": probabilities
        for family in FAMILIES_BY_COST
        for name, probabilities in storage.read_matrices(paths.probabilities(family)).items()
    }
    ensembler = Ensembler(members, labels, params.ensemble)
    cascades = ensembler.shipped()
    ensembler.predictions(texts).save(paths.PREDICTIONS)
    storage.write_json(paths.ENSEMBLE_SUMMARY, ensembler.summary(cascades["final"]))
    if shortfall := ensembler.shortfall():
        print(shortfall)

    test_rows = np.arange(len(labels), len(texts))
    answers = cascades["final"].answer_from(rows_of(members, test_rows))
    test = {"id": texts["id"][len(labels) :], "label": pa.array(labels.classes).take(answers.codes)}
    test |= storage.to_columns({"final": answers.probabilities})
    storage.write_table(paths.TEST_PREDICTIONS, pa.table(test))
    columns = storage.read_json(paths.INGEST_SUMMARY)["columns"]
    write_manifest(paths.MODELS, labels.classes, columns, cascades)


if __name__ == "__main__":
    with one_line_errors():
        main(load_params())
