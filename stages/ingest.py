"""Check the user's files, and split them into texts and into labels, groups and folds."""

from pathlib import Path

from tweetsift.core import paths, storage
from tweetsift.data.dataset import load_dataset
from tweetsift.data.summary import describe
from tweetsift.workspace.params import Params
from tweetsift.workspace.stage import run_stage


def main(params: Params) -> None:
    dataset = load_dataset(params.data, params.split, params.seed)
    print(describe(dataset))
    storage.write_table(paths.TEXTS, dataset.texts)
    dataset.labels.save(paths.LABELS)
    storage.write_table(paths.TEST_ROWS, dataset.test_rows)
    storage.write_table(paths.UNLABELLED, dataset.unlabelled.to_table())
    storage.write_json(paths.COLUMNS, dataset.columns.to_saved())
    summary = {
        "sample": Path(params.data.folder) == paths.SAMPLE,
        "files": [file.path.name for file in dataset.train.files],
        "test_files": [file.path.name for file in dataset.test.files],
        "dropped": dataset.train.dropped,
        "dropped_from_test": dataset.test.dropped,
        "small_classes": dataset.small_classes,
        "notes": dataset.train.notes + dataset.test.notes,
    }
    storage.write_json(paths.INGEST_SUMMARY, summary)


if __name__ == "__main__":
    run_stage(main)
