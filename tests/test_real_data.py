"""Scores on public data that people labelled. These skip without TWEETSIFT_REAL_DATA."""

import json
import re

import pandas as pd
import pytest
from helpers import BOW_ONLY, read_csv

from tweetsift import Classifier

pytestmark = pytest.mark.slow


def test_the_default_on_the_disaster_tweets(new, real_data):
    new.run("tweetsift", "data", real_data / "disaster")
    new.repro()
    floors = {"bow": 0.808, "lstm": 0.805, "encoder": 0.833, "final": 0.838}
    assert not {
        m: new.scores[m] for m, floor in floors.items() if new.scores[m]["accuracy"] < floor
    }
    uncascaded = new.json("metrics/details.json")["without_cascade"]["accuracy"]
    assert uncascaded - new.scores["final"]["accuracy"] <= 0.002

    test = pd.read_csv(real_data / "disaster/test.csv", dtype=str)
    submitted = pd.read_csv(new / "data/submission.csv", dtype=str)
    assert list(submitted) == ["id", "target"]
    assert list(submitted.id) == list(test.id)
    assert list(Classifier.load(new / "models").predict(test.text, test.keyword)) == list(
        submitted.target
    )
    new.run("tweetsift", "predict", real_data / "disaster/test.csv", "--output", "out.csv")
    assert [row["label"] for row in read_csv(new / "out.csv")] == list(submitted.target)

    new.commit()
    new.run("tweetsift", "recipe", "ridge-tfidf")
    new.repro()
    verdict = json.loads(new.run("tweetsift", "compare", "workspace", "main", "--json"))["verdict"]
    assert verdict["result"] == "better"


@pytest.mark.parametrize(
    ("source", "rows", "floor"),
    [
        ("airline/Tweets.csv", 14_640, 0.78),
        ("sms/SMSSpamCollection", 5574, 0.98),
        ("crisislex", 20_043, 0.92),
    ],
)
def test_other_files_as_they_are(new, real_data, source, rows, floor):
    new.run("tweetsift", "data", real_data / source)
    new.set(BOW_ONLY)
    new.repro()
    assert new.json("metrics/details.json")["rows"] == rows
    assert new.scores["final"]["accuracy"] > floor


def test_football_matches_its_published_score_and_a_telling_word_is_flagged(new, real_data):
    new.run("tweetsift", "data", *(f"{n}={real_data}/football/{n}.csv" for n in ("real", "fake")))
    new.run("tweetsift", "recipe", "logistic-counts")
    new.set({"split.holdout": 0.2})
    new.repro()
    assert new.scores["final"]["accuracy"] > 0.9488 - 0.015
    warnings = re.findall(
        r'(?s)class="warning">(.*?)</p>', (new / "metrics/report.html").read_text()
    )
    assert "haha" in " ".join(warnings)
    assert "URL" not in " ".join(warnings), "this recipe drops links, so its model cannot use them"
