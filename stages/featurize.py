"""Count n-grams for bag of words, and number the tokens for the LSTM.

Vocabularies come from the labelled rows alone, and each training fold prunes them again.
"""

from pathlib import Path

import pyarrow as pa

from tweetsift.core import paths, storage
from tweetsift.core.errors import one_line_errors
from tweetsift.core.params import load_params
from tweetsift.core.schema import Params, Sequences, Vectorizer
from tweetsift.families import hub
from tweetsift.families.bow.ngrams import Vocabulary, save_counts
from tweetsift.families.lstm import embeddings
from tweetsift.families.lstm.sequences import Sequencer


def main(params: Params) -> None:
    if params.bow.enabled:
        with storage.whole_folder(paths.COUNTS) as folder:
            write_counts(folder, params.vectorizer)
    else:
        storage.mark_idle(paths.COUNTS)
    if params.lstm.enabled:
        with storage.whole_folder(paths.SEQUENCES) as folder:
            write_sequences(folder, params.sequences)
    else:
        storage.mark_idle(paths.SEQUENCES, paths.GLOVE_COVERAGE)


def all_and_labelled(family: str) -> tuple[pa.Array, pa.Array]:
    cleaned = storage.read_table(paths.cleaned(family))
    texts = storage.column(cleaned, "text")
    return texts, texts.filter(storage.column(cleaned, "labelled"))


def write_counts(folder: Path, settings: Vectorizer) -> None:
    texts, labelled = all_and_labelled("bow")
    asked = {"word": settings.word_ngrams, "char": settings.char_ngrams}
    lengths = {kind: span for kind, span in asked.items() if span}
    vocabulary = Vocabulary.learn(labelled, lengths, settings.min_df)
    vocabulary.save(folder)
    save_counts(folder, vocabulary.count(texts))


def write_sequences(folder: Path, settings: Sequences) -> None:
    texts, labelled = all_and_labelled("lstm")
    pretrained, coverage = {}, None
    if settings.tokens == "subword":
        source = hub.locate(settings.model, settings.revision, "sequences")
        sequencer = Sequencer.pretrained(source / "tokenizer.json", settings.length)
        if settings.embeddings == "hub":
            pretrained["table"] = embeddings.hub_table(source, settings.dimensions)
    else:
        sequencer = Sequencer.learn(labelled, settings.tokens, settings.length)
    sequences = sequencer(texts)
    if settings.embeddings == "glove":
        pretrained["table"] = embeddings.glove_table(sequencer.vocabulary.to_pylist(), settings)
        coverage = embeddings.coverage(pretrained["table"], sequences[: len(labelled)])
        print(
            f"GloVe covers {coverage['words']:.1%} of words and {coverage['tokens']:.1%} of tokens"
        )
    sequencer.save(folder)
    storage.write_matrices(folder / "sequences.parquet", {"tokens": sequences})
    storage.write_arrays(folder / "pretrained.safetensors", pretrained)
    storage.write_json(paths.GLOVE_COVERAGE, coverage)


if __name__ == "__main__":
    with one_line_errors():
        main(load_params())
