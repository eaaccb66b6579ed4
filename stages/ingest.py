"""Check the user's files, and split them into texts and into labels, groups and folds."""

from pathlib import Path

from tweetsift.core import paths, storage
from tweetsift.core.errors import one_line_errors
from tweetsift.core.params import load_params
from tweetsift.core.schema import Params
from tweetsift.data.dataset import load_dataset


def main(params: Params) -> None:
    dataset = load_dataset(params.data, params.split, params.seed)
    print(dataset.describe())
    storage.write_table(paths.TEXTS, dataset.texts)
    dataset.labels.save(paths.LABELS)
    summary = {
        "sample": Path(params.data.folder) == paths.SAMPLE,
        "columns": dataset.train.columns[0],
        "dropped": dataset.train.dropped,
        "dropped_from_test": dataset.test.dropped,
    }
    storage.write_json(paths.INGEST_SUMMARY, summary)


if __name__ == "__main__":
    with one_line_errors():
        main(load_params())
