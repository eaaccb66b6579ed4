"""SetFit and model2vec's classifier, each on a small model. Runs in the peers' environment."""

import argparse
import json
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from roberta import clean

BODY = "sentence-transformers/all-MiniLM-L6-v2"
# SetFit's own default visits every pair of texts, which would take days on thousands of rows.
SETFIT_STEPS = 100

Predict = Callable[[list[str]], Any]


def setfit(texts: list[str], labels: list[Any]) -> Predict:
    from datasets import Dataset
    from setfit import SetFitModel, Trainer, TrainingArguments

    model = SetFitModel.from_pretrained(BODY)
    with tempfile.TemporaryDirectory() as scratch:
        settings = TrainingArguments(
            scratch, max_steps=SETFIT_STEPS, save_strategy="no", report_to="none"
        )
        Trainer(model, settings, Dataset.from_dict({"text": texts, "label": labels})).train()
    return model.predict


def model2vec(texts: list[str], labels: list[Any]) -> Predict:
    from model2vec.distill import distill
    from model2vec.train import StaticModelForClassification

    distilled = Path("model2vec")
    if not distilled.exists():
        distill(BODY, pca_dims=256).save_pretrained(distilled)
    model = StaticModelForClassification.from_pretrained(distilled)
    return model.fit(texts, labels).to_pipeline().predict


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["SetFit", "model2vec"])
    parser.add_argument("files", nargs="+", help="Parquet: to train on, to label, and to time")
    args = parser.parse_args()
    train, held, *unseen = map(pd.read_parquet, args.files)
    classes, codes = np.unique(train.label.tolist(), return_inverse=True)
    start = time.perf_counter()
    predict = {"SetFit": setfit, "model2vec": model2vec}[args.peer](
        list(map(clean, train.text)), codes.tolist()
    )
    result: dict[str, Any] = {"seconds": time.perf_counter() - start}
    result["labels"] = classes[
        np.asarray(predict(list(map(clean, held.text)))).astype(int)
    ].tolist()
    for rows in unseen:
        start = time.perf_counter()
        predict(list(map(clean, rows.text)))
        result["rate"] = len(rows) / (time.perf_counter() - start)
    print("\n" + json.dumps(result))


if __name__ == "__main__":
    main()
