"""Clean the texts once for each model family."""

import pyarrow as pa

from tweetsift.core import paths, storage
from tweetsift.core.errors import one_line_errors
from tweetsift.core.params import load_params
from tweetsift.core.schema import Params
from tweetsift.text.cleaning import Cleaner
from tweetsift.text.fingerprint import save_cleaners


def main(params: Params) -> None:
    texts = storage.read_table(paths.TEXTS)
    cleaners = {family: Cleaner(settings) for family, settings in params.clean}
    for family, clean in cleaners.items():
        columns = {"text": clean(storage.column(texts, "text")), "labelled": texts["labelled"]}
        storage.write_table(paths.cleaned(family), pa.table(columns))
    save_cleaners(paths.MODELS / paths.CLEANING, cleaners)


if __name__ == "__main__":
    with one_line_errors():
        main(load_params())
