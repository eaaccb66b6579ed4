"""Cross-validate the bag-of-words classifier, then refit it on every labelled row."""

from tweetsift.core import paths, storage
from tweetsift.core.labels import Labels
from tweetsift.core.members import enlist
from tweetsift.families.bow.model import FOLDER
from tweetsift.families.bow.ngrams import Vocabulary, load_counts
from tweetsift.workspace.params import Params
from tweetsift.workspace.stage import run_stage


def main(params: Params) -> None:
    if not params.bow.enabled:
        storage.mark_idle(paths.MODELS / FOLDER, paths.members("bow"))
        return
    from tweetsift.families.bow.training import train_bow

    vocabulary, labels = Vocabulary.load(paths.COUNTS), Labels.load(paths.LABELS)
    counts = load_counts(paths.COUNTS, vocabulary)
    keywords = storage.read_column(paths.TEXTS, "keyword")
    model, scores = train_bow(
        vocabulary, counts, keywords, labels, params.vectorizer, params.bow, params.seed
    )
    model.save(paths.MODELS)
    enlist("bow", model.records(), scores)


if __name__ == "__main__":
    run_stage(main)
