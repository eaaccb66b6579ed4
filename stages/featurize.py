"""Count n-grams for bag of words, and number the tokens for the LSTM."""

from tweetsift.core import paths, storage
from tweetsift.families.bow.ngrams import write_counts
from tweetsift.families.lstm.inputs import Inputs
from tweetsift.workspace.params import Params
from tweetsift.workspace.stage import run_stage


def main(params: Params) -> None:
    if params.bow.enabled:
        texts = storage.read_column(paths.cleaned("bow"), "text")
        with storage.whole_folder(paths.COUNTS) as folder:
            write_counts(folder, texts, params.vectorizer.lengths, params.vectorizer.min_df)
    else:
        storage.mark_idle(paths.COUNTS)
    if params.lstm.enabled:
        inputs = Inputs.make(storage.read_column(paths.cleaned("lstm"), "text"), params.sequences)
        with storage.whole_folder(paths.SEQUENCES) as folder:
            inputs.save(folder)
        if covered := inputs.glove_coverage(params.sequences):
            print("GloVe covers {words:.1%} of words and {tokens:.1%} of tokens".format(**covered))
        storage.write_json(paths.GLOVE_COVERAGE, covered)
    else:
        storage.mark_idle(paths.SEQUENCES, paths.GLOVE_COVERAGE)


if __name__ == "__main__":
    run_stage(main)
