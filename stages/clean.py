"""Clean the texts once for each model family."""

import pyarrow as pa

from tweetsift.core import paths, storage
from tweetsift.text.cleaning import Cleaner
from tweetsift.text.probes import describe_cleaner
from tweetsift.text.steps import Steps
from tweetsift.workspace.params import Params
from tweetsift.workspace.stage import run_stage


def main(params: Params) -> None:
    texts = storage.read_column(paths.TEXTS, "text")
    cleaners = {family: Cleaner(Steps(**dict(settings))) for family, settings in params.clean}
    for family, clean in cleaners.items():
        storage.write_table(paths.cleaned(family), pa.table({"text": clean(texts)}))
    described = {family: describe_cleaner(cleaner) for family, cleaner in cleaners.items()}
    storage.write_json(paths.CLEANING, described)


if __name__ == "__main__":
    run_stage(main)
