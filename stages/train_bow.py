"""Cross-validate the bag-of-words classifier, then refit it on every labelled row."""

from tweetsift.core import paths, storage
from tweetsift.core.errors import one_line_errors
from tweetsift.core.params import load_params
from tweetsift.core.schema import Params
from tweetsift.data.labels import Labels


def main(params: Params) -> None:
    if not params.bow.enabled:
        storage.mark_idle(paths.MODELS / paths.BOW, paths.probabilities("bow"))
        return
    from tweetsift.families.bow.ngrams import Vocabulary, load_counts
    from tweetsift.families.bow.training import train_bow

    vocabulary = Vocabulary.load(paths.COUNTS)
    counts = load_counts(paths.COUNTS, vocabulary)
    keywords = storage.column(storage.read_table(paths.TEXTS), "keyword")
    model, members = train_bow(vocabulary, counts, keywords, Labels.load(paths.LABELS), params)
    with storage.whole_folder(paths.MODELS / paths.BOW) as folder:
        model.save(folder)
    storage.write_matrices(paths.probabilities("bow"), members)


if __name__ == "__main__":
    with one_line_errors():
        main(load_params())
