"""The accuracy peer: roberta-base fine-tuned with transformers. Runs in the peers' environment."""

import argparse
import html
import json
import re
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from transformers import (
    AutoModelForSequenceClassification,
    AutoTokenizer,
    get_linear_schedule_with_warmup,
)

NAME = "FacebookAI/roberta-base"
EPOCHS, BATCH, LEARNING_RATE = 3, 32, 2e-5
WARM_UP_STEPS = 2


def clean(text: str) -> str:
    """tweetsift's encoders get the same treatment, which also makes the texts shorter."""
    text = re.sub(r"https?://\S+", "http", html.unescape(text))
    return " ".join(re.sub(r"@\w+", "@user", text).split())


class Peer:
    def __init__(self, bfloat16: bool) -> None:
        torch.manual_seed(0)
        self.tokenizer = AutoTokenizer.from_pretrained(NAME)
        self.model = AutoModelForSequenceClassification.from_pretrained(NAME, num_labels=2)
        self.bfloat16 = bfloat16

    def tokenize(self, texts: list[str]) -> list[list[int]]:
        return self.tokenizer([clean(text) for text in texts], truncation=True)["input_ids"]

    def pad(self, tokens: list[list[int]], rows: np.ndarray) -> dict[str, torch.Tensor]:
        return self.tokenizer.pad({"input_ids": [tokens[r] for r in rows]}, return_tensors="pt")

    def fit(self, texts: list[str], labels: np.ndarray, timed_steps: int | None = None) -> float:
        """Seconds for the whole fit, extrapolated when only `timed_steps` are run."""
        tokens, random = self.tokenize(texts), np.random.default_rng(0)
        lengths = np.array([len(ids) for ids in tokens])
        batches = []
        for _ in range(EPOCHS):
            epoch = by_length(lengths + random.random(len(lengths)) * 3)
            batches += [epoch[i] for i in random.permutation(len(epoch))]
        optimizer = torch.optim.AdamW(self.model.parameters(), LEARNING_RATE, fused=True)
        schedule = get_linear_schedule_with_warmup(optimizer, len(batches) // 10, len(batches))
        self.model.train()
        seconds = []
        for rows in batches[: timed_steps and timed_steps + WARM_UP_STEPS]:
            start = time.perf_counter()
            with torch.autocast("cpu", torch.bfloat16, enabled=self.bfloat16):
                loss = self.model(**self.pad(tokens, rows), labels=torch.tensor(labels[rows])).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            seconds.append(time.perf_counter() - start)
        return float(np.mean(seconds[WARM_UP_STEPS:]) * len(batches))

    @torch.inference_mode()
    def predict(self, texts: list[str]) -> np.ndarray:
        self.model.eval().to(torch.bfloat16 if self.bfloat16 else torch.float32)
        tokens, labels = self.tokenize(texts), np.zeros(len(texts), dtype=int)
        for rows in by_length(np.array([len(ids) for ids in tokens])):
            labels[rows] = self.model(**self.pad(tokens, rows)).logits.argmax(dim=1).numpy()
        return labels


def by_length(lengths: np.ndarray) -> list[np.ndarray]:
    order = np.argsort(lengths, kind="stable")
    return [order[start : start + BATCH] for start in range(0, len(order), BATCH)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=["fold", "time-fit", "time-predict"])
    parser.add_argument("rows", type=Path, help="Parquet: text, and label and fold for training")
    parser.add_argument("--fold", type=int, default=0)
    parser.add_argument("--float32", action="store_true")
    args = parser.parse_args()
    rows, peer = pd.read_parquet(args.rows), Peer(bfloat16=not args.float32)
    if args.job == "fold":
        train = rows[rows.fold != args.fold]
        peer.fit(list(train.text), train.label.to_numpy())
        result = peer.predict(list(rows.text[rows.fold == args.fold])).tolist()
    elif args.job == "time-fit":
        result = peer.fit(list(rows.text), rows.label.to_numpy(), timed_steps=10)
    else:
        start = time.perf_counter()
        peer.predict(list(rows.text))
        result = len(rows) / (time.perf_counter() - start)
    print(json.dumps(result))


if __name__ == "__main__":
    main()
