"""The speed peer: fastText with word bigrams and subwords. Runs in the peers' environment."""

import argparse
import json
import re
import tempfile
import time
from pathlib import Path

import fasttext
import numpy as np
import pandas as pd

URL, SYMBOLS = re.compile(r"https?://\S+"), re.compile(r"\W+")


def clean(text: str) -> str:
    return SYMBOLS.sub(" ", URL.sub(" ", text).lower())


def fit(rows: pd.DataFrame, dim: int) -> fasttext.FastText._FastText:
    shuffled = rows.sample(frac=1, random_state=0)
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as file:
        file.writelines(
            f"__label__{row.label} {clean(row.text)}\n" for row in shuffled.itertuples()
        )
        file.flush()
        return fasttext.train_supervised(
            file.name,
            wordNgrams=2,
            minn=3,
            maxn=5,
            dim=dim,
            bucket=2_000_000,
            lr=0.1,
            epoch=15,
            thread=1,
            verbose=0,
        )


def predict(model: fasttext.FastText._FastText, texts: list[str]) -> np.ndarray:
    labels, _ = model.predict([clean(text) for text in texts])
    return np.array([int(label.removeprefix("__label__")) for (label,) in labels])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labelled", type=Path, help="Parquet: text, label and fold")
    parser.add_argument("unseen", type=Path, help="Parquet: text")
    parser.add_argument("--dim", type=int, default=100, help="fewer dimensions are quicker")
    args = parser.parse_args()
    rows, texts = pd.read_parquet(args.labelled), list(pd.read_parquet(args.unseen).text)
    hits = sum(
        np.sum(predict(fit(rows[rows.fold != fold], args.dim), list(held.text)) == held.label)
        for fold, held in rows.groupby("fold")
    )
    model, seconds = fit(rows, args.dim), []
    for _ in range(9):
        start = time.perf_counter()
        predict(model, texts)
        seconds.append(time.perf_counter() - start)
    print(json.dumps({"accuracy": hits / len(rows), "rate": len(texts) / np.median(seconds)}))


if __name__ == "__main__":
    main()
