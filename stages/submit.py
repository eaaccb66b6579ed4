"""Write the test rows' labels in the form that Kaggle takes."""

from tweetsift.core import paths, storage
from tweetsift.core.errors import one_line_errors
from tweetsift.core.params import load_params
from tweetsift.core.schema import Params
from tweetsift.data.writing import write_submission


def main(params: Params) -> None:
    rows = storage.read_table(paths.TEST_PREDICTIONS).select(["id", "label"])
    header = [params.submit.id_column, params.submit.label_column]
    write_submission(paths.SUBMISSION, rows.rename_columns(header))
    if len(rows):
        print(f"Wrote {len(rows):,} predictions to {paths.SUBMISSION}")
    else:
        print(
            f"There are no test rows, so nothing to submit: {paths.SUBMISSION} has only its header"
        )


if __name__ == "__main__":
    with one_line_errors():
        main(load_params())
