"""Which texts are copies of one another, and what that does to a reported score."""

import random

import numpy as np
import pyarrow as pa
import pytest
from helpers import TEXTS, read_csv, write_csv
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

from tweetsift.data.dataset import load_dataset
from tweetsift.data.repeats import MAX_REWORDINGS, find_copies, find_repeats
from tweetsift.data.settings import Data, Split

LONG_TEXTS = [
    "Crews are still fighting the fire north of Ridge Road, and two schools stay shut all week",
    "Пожарные всё ещё тушат огонь к северу от города, две школы будут закрыты всю неделю",
    "لا تزال فرق الإطفاء تكافح الحريق شمال المدينة وستبقى مدرستان مغلقتين طوال الأسبوع",
    "消防队员仍在城北扑救山火，附近两所学校本周将继续停课，居民已经撤离到体育馆",
    "दमकलकर्मी शहर के उत्तर में अब भी आग बुझा रहे हैं और दो स्कूल पूरे सप्ताह बंद रहेंगे",
    "소방관들이 도시 북쪽에서 아직 불을 끄고 있으며 학교 두 곳은 이번 주 내내 문을 닫습니다",
]
COPIES = {
    "retweet": lambda text: f"RT @some_one: {text}",
    "cut retweet": lambda text: f"RT @some_one: {text[: len(text) // 2]}…",
    "cut in a link": lambda text: f"{text} htt…",
    "hashtag": lambda text: f"{text} #news via @paper http://t.co/x",
    "comment": lambda text: f"Wow {text}",
    "slip": lambda text: text[:20] + text[21:],
    "other word": lambda text: text[:12] + "now" + text[15:],
}


def repeats(texts):
    return find_repeats(pa.array(texts, pa.string())).tolist()


def made_up_words(count, seed=0):
    letters = random.Random(seed)
    return ["".join(letters.choices("abcdefghijklmnopqrstuvwxyz", k=6)) for _ in range(count)]


def test_links_mentions_case_and_punctuation_make_no_difference():
    texts = ["Fire in LA! http://t.co/a", "@bob fire in la… https://t.co/b", "Fire in NY!"]
    assert repeats(texts) == [0, 0, 1]


@pytest.mark.parametrize("copy", COPIES.values(), ids=COPIES)
def test_a_copy_is_found_in_any_script_and_in_either_order(copy):
    copies = list(map(copy, LONG_TEXTS))
    assert repeats(LONG_TEXTS + copies) == repeats(copies + LONG_TEXTS) == [0, 1, 2, 3, 4, 5] * 2


def test_texts_with_no_words_are_repeats_only_when_equal():
    link = "https://example.org/a/long/path/to/picture"
    texts = ["!!", "??", "@ann", "@bob", f"{link}1", f"{link}2", "🔥", "🌊", ""]
    assert repeats([*texts, "!!", f"RT @cy: {link}2"]) == [*range(9), 0, 5]


def test_short_texts_with_another_word_and_any_with_other_figures_stay_apart():
    texts = [
        "how do I activate my new card",
        "how do I cancel my new card",
        "water is rising near the school this morning",
        "water is rising near the depot this morning",
        "flood report 1 from the old stone bridge",
        "flood report 12 from the old stone bridge",
        f"{LONG_TEXTS[0]} (update 1)",
        f"{LONG_TEXTS[0]} (update 12)",
    ]
    assert repeats(texts) == list(range(8))


def test_small_edits_do_not_chain_unrelated_texts():
    words = made_up_words(200)
    found = np.array(repeats([" ".join(words[n : n + 15]) for n in range(185)]))
    assert found[0] == found[1]
    assert max(np.ptp(np.flatnonzero(found == number)) for number in set(found)) < 8


@pytest.mark.parametrize("first", [[], ["I just checked in and earned a new badge at the…"]])
def test_a_bots_template_does_not_become_one_group(first):
    template = "I just checked in and earned a new badge at the {} branch, come and join me today"
    found = repeats(first + [template.format(word) for word in made_up_words(300)])
    assert np.bincount(found).max() <= MAX_REWORDINGS + 1


def test_later_rows_never_regroup_earlier_ones():
    every = repeats(TEXTS)
    for count in (0, 1, 200, 700):
        assert repeats(TEXTS[:count]) == every[:count]


def test_copies_of_known_texts_name_their_row():
    texts = [COPIES["cut retweet"](LONG_TEXTS[2]), "something new", "something new", LONG_TEXTS[0]]
    assert find_copies(pa.array(LONG_TEXTS), pa.array(texts)).tolist() == [2, -1, -1, 0]
    assert find_copies(pa.array([], pa.string()), pa.array(texts)).tolist() == [-1] * 4


def accuracy(learnt, scored):
    model = make_pipeline(TfidfVectorizer(), LogisticRegression(alpha=0.1))
    return model.fit(*zip(*learnt, strict=True)).score(*zip(*scored, strict=True))


def reported_accuracy(rows, folder):
    write_csv(folder / "train.csv", [["text", "label"], *rows])
    labels = load_dataset(Data(folder=str(folder), test=None), Split(), seed=1).labels
    splits = [[[rows[n] for n in part] for part in split] for split in labels.fold_splits()]
    return np.average([accuracy(*split) for split in splits], weights=[len(s) for _, s in splits])


@pytest.mark.parametrize("copy", ["retweet", "cut retweet", "hashtag"])
def test_copies_cannot_teach_labels_that_are_pure_chance(tmp_path, copy):
    words = made_up_words(2400)
    rows = [(" ".join(words[n::200]), n % 2) for n in range(200)]
    rows += [(COPIES[copy](text), label) for text, label in rows]
    assert reported_accuracy(rows, tmp_path) < 0.6


@pytest.mark.slow
@pytest.mark.parametrize("case", ["retweets", "cut retweets", "links only"])
def test_the_reported_accuracy_is_near_the_true_one(real_data, tmp_path, case):
    tweets = [(row["text"], row["target"]) for row in read_csv(real_data / "disaster/train.csv")]
    random.Random(0).shuffle(tweets)
    if case == "links only":
        links = [(f"http://t.co/{word}", "0") for word in made_up_words(1050)]
        rows, unseen = tweets[:850] + links[:150], tweets[850:5950] + links[150:]
    else:
        length = 140 if case == "cut retweets" else None
        retweets = [(f"RT @someone: {text}"[:length], label) for text, label in tweets[:500]]
        rows, unseen = tweets[:500] + retweets, tweets[500:]
    reported, true = reported_accuracy(rows, tmp_path), accuracy(rows, unseen)
    print(f"{case}: reported {reported:.3f}, true {true:.3f}")
    assert reported == pytest.approx(true, abs=0.04)
