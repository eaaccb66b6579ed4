import html
import re
import shutil
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest
from helpers import SAMPLE
from playwright.sync_api import sync_playwright
from synthetic import decided, simulated, texts_table

from tweetsift.core import storage
from tweetsift.core.labels import HOLDOUT
from tweetsift.evaluation import curves
from tweetsift.evaluation.answers import Answered
from tweetsift.evaluation.details import as_short_json
from tweetsift.evaluation.report.content import Sources, render_report
from tweetsift.evaluation.report.profile import profile
from tweetsift.evaluation.report.thresholds import threshold_table
from tweetsift.evaluation.report.words import Words, giveaways
from tweetsift.evaluation.results import Results
from tweetsift.evaluation.settings import Evaluate
from tweetsift.review.doubts import find_doubts

ATTACK = '</style><script>window.ran=1</script><img src="x.png" onerror="window.ran=1">'
FAMILIES = ("bow", "lstm", "encoder", "final")
FIGURES = {"accuracy": 0.8, "f1": 0.75, "recall": 0.7, "log_loss": 0.4}
ENSEMBLE = {
    "league": [{"name": "logistic C=1", "family": "bow", "chosen": True} | FIGURES],
    "tiers": [{"members": ["bow/logistic C=1"], "answers": 1.0}],
    "without_cascade": FIGURES,
    "max_loss": 0.001,
    "dial": [
        FIGURES | {"max_loss": loss, "speed": 1 + 900 * loss, "f1": 0.75 - loss}
        for loss in (0, 0.001, 0.02)
    ],
    "coverage": [{"min_precision": p, "coverage": 1.5 - p, "precision": p} for p in (0.8, 0.95)],
}


def long_names(count):
    return [f"infrastructure_and_utility_damage_{n}" for n in range(count)]


def results_of(predictions, tested=0):
    """The first `tested` rows are also a labelled test file."""
    task, truth = predictions.labels.task, predictions.labels.truth[:tested]
    names = [[task.classes[code] for code in np.flatnonzero(row)] for row in truth]
    rows = predictions.texts[:tested].append_column("labels", pa.array(names, pa.list_(pa.utf8())))
    answers = (
        each["final"][:tested] for each in (predictions.probabilities, predictions.decisions)
    )
    return Results(predictions, Answered(rows, task, *answers), None), rows


def report_of(predictions, tested=0, ensemble=ENSEMBLE, everything=None):
    results, test_rows = results_of(predictions, tested)
    everything = everything or predictions
    ingest = {"sample": False, "files": ["tweets.csv"], "dropped": {}, "dropped_from_test": {}}
    cleaned = [storage.column(everything.texts, "text")]
    sources = Sources(
        everything.texts, cleaned, everything.labels, test_rows, ingest, ensemble, None
    )
    plots = curves.plot_data(predictions) | {"learning_curve": []}
    return render_report(results, plots, sources, Evaluate())


def words_of(page):
    body = re.sub("</?(wbr|bdi|b|a|code)( [^>]*)?>", "", page.partition("<body>")[2])
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def test_the_first_screen_says_what_is_classified_from_what_and_how_well():
    codes = np.repeat([0, 1, 2], [200, 100, 55])
    guesses = np.where(np.arange(355) >= 307, 0, codes)
    page = report_of(replace(decided(codes, guesses), metric="f1"))
    summary = words_of(page.partition("</header>")[0])
    assert summary.startswith("tweetsift report 70.6% macro-F1 On texts that it has not seen, ")
    assert "gives the right label 86% of the time" in summary
    assert "one of 3 labels: 0, 1, 2. It learned from 355 labelled texts in tweets.csv." in summary
    assert "The weakest class is 2" in summary
    assert "almost never finds “2” (7 of 55)" in summary
    assert "Labelled 2, predicted 0 48 of that label’s texts (87.3%), such as: text 3" in words_of(
        page
    )
    assert set(re.findall('href="#(.*?)"', page)) == set(re.findall('<section id="(.*?)"', page))


def test_a_one_model_page_has_no_duplicates_and_no_empty_cards():
    bare = ENSEMBLE | {"league": [], "dial": []}
    page = report_of(simulated(["calm", "alarm"]), ensemble=bare)
    assert "<td>bow</td>" not in page
    for absent in ("conflicting", "Keywords", "league", "speed dial", "LSTM learning", "test file"):
        assert absent not in words_of(page)
    assert "<td>bow</td>" in report_of(simulated(["calm", "alarm"], models=FAMILIES))


def test_doubted_labels_are_counted_and_the_way_to_the_rest_is_named():
    run = simulated(["calm", "alarm"], rows=1000)
    sure = run.labels.task.link(8.0 * run.labels.truth + np.random.default_rng(0).random((1000, 2)))
    sure[:40] = sure[:40, ::-1]
    run = replace(run, probabilities={"final": sure}, decisions={"final": sure > 0.5})
    count = find_doubts(run).likely_wrong
    text = words_of(report_of(run))
    assert f"10 of {count}, found by checking all 1,000 labelled texts." in text
    assert f"tweetsift review --doubtful {count} " in text
    assert re.search(r"record \d+ of tweets.csv", text)
    assert "tweets.csv:" not in text

    everything = simulated(["calm", "alarm"], rows=1500)
    everything.labels.folds[:1000] = run.labels.folds[:] = HOLDOUT
    assert "only the 1,000 held-out texts of 1,500" in words_of(
        report_of(run, everything=everything)
    )


def test_each_threshold_as_printed_gives_the_figures_beside_it():
    run = simulated(["calm", "alarm"], rows=2000)
    truth, probabilities = run.labels.truth[:, 1], run.probabilities["final"][:, 1]
    table = threshold_table(truth, probabilities)
    assert [row["target"] for row in table[:4]] == [0.5, 0.7, 0.8, 0.9]
    for row in table:
        flagged = probabilities >= float(f"{row['threshold']:.3f}")
        assert flagged.sum() == row["flagged"]
        assert row["target"] <= truth[flagged].mean() < row["target"] + 0.02
        assert flagged[truth].mean() == pytest.approx(row["recall"])


def test_only_what_the_model_sees_can_give_a_label_away():
    codes = np.arange(400) % 2
    cleaned = [f"the match {'haha' * (n % 4 == 1)}" for n in range(400)]
    raw = [text + " #news" * (n % 2 == 0) for n, text in enumerate(cleaned)]

    def found(texts):
        told = giveaways(
            [pa.array(texts)], Words.of([pa.array(texts)]), decided(codes, codes).labels
        )
        return {each["feature"]: (each["label"], each["share"], each["elsewhere"]) for each in told}

    assert found(cleaned) == {"“haha”": ("1", 0.5, 0)}
    assert found(raw)["a hashtag"] == ("0", 1, 0)


def test_the_profile_finds_copies_and_conflicts():
    long = "the river has burst its banks and the whole of the old town is under water"
    texts = texts_table(["Same words", "same words!", long, f"{long} tonight", "calm sea today"])
    codes = np.array([0, 1, 0, 0, 1])
    labels = decided(codes, codes, repeats=np.array([0, 0, 1, 2, 3])).labels
    found = profile(texts, texts_table(["CALM sea today", "new"]), labels, 5)
    assert [found[key] for key in ("conflict_count", "loose_copies", "test_rows_in_train")] == [
        1,
        2,
        1,
    ]
    assert found["conflicts"][0]["ids"] == {"0": ["tweets.csv:1"], "1": ["tweets.csv:2"]}


def test_files_in_git_stay_small_with_many_classes():
    run = simulated(long_names(77), rows=1000)
    assert len(as_short_json(curves.plot_data(run)["confusion"], depth=1)) < 30_000
    assert len(as_short_json(results_of(run)[0].details)) < 60_000


def test_a_class_that_no_scored_row_has_is_no_obstacle():
    run = decided(np.array([0, 2] * 20), np.array([0, 2, 0, 1] * 10))
    results, _ = results_of(run)
    assert results.details["by_class"]["1"]["sensitivity"] is None
    assert results.scores["final"]["roc_auc"] == 0.875
    assert "75.0% accuracy" in report_of(run)
    only_one = decided(np.zeros(20, int), np.zeros(20, int))
    assert results_of(only_one)[0].scores["final"]["roc_auc"] is None
    assert "100.0% accuracy" in report_of(only_one)


def test_the_stage_writes_the_headline_and_the_report(_finished_bow):
    details, final = _finished_bow.json("metrics/details.json"), _finished_bow.scores["final"]
    assert details["rows"] == np.sum(details["confusion"]) == len(SAMPLE)
    assert details["headline"]["value"] == final[details["metric"]]
    assert (
        f"<h1>{final['accuracy']:.1%} accuracy"
        in (_finished_bow / "metrics/report.html").read_text()
    )
    assert "test" not in _finished_bow.scores


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("google-chrome")
    if not path:
        pytest.skip("no chromium on the path")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


# Whatever reaches out of its cell, its card or the window, with every fold opened.
OVERFLOWING = """() => {
    document.querySelectorAll("details").forEach(each => each.open = true);
    return [document.documentElement, ...document.querySelectorAll(".card, th, td")]
        .filter(each => each.scrollWidth > each.clientWidth + 1)
        .map(each => each.outerHTML.slice(0, 200));
}"""


@pytest.mark.slow
@pytest.mark.parametrize(("count", "several"), [(2, False), (4, False), (77, False), (6, True)])
def test_nothing_overflows_on_a_small_screen(browser, count, several):
    run = simulated(long_names(count), 1500, several, FAMILIES, groups=np.arange(1500) % 3)
    page = browser.new_page()
    page.set_content(report_of(run, tested=300))
    for width in (320, 667, 768):
        page.set_viewport_size({"width": width, "height": 700})
        assert page.evaluate(OVERFLOWING) == [], width


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_lines_stand_out_and_differ_by_more_than_colour(browser, scheme):
    def luminance(colour):
        parts = np.array(re.findall(r"\d+", colour)[:3], float) / 255
        linear = np.where(parts <= 0.04045, parts / 12.92, ((parts + 0.055) / 1.055) ** 2.4)
        return linear @ [0.2126, 0.7152, 0.0722] + 0.05

    def styles(selector, name):
        return page.eval_on_selector_all(
            selector, f"all => all.map(e => getComputedStyle(e).{name})"
        )

    page = browser.new_page(color_scheme=scheme)
    page.set_content(report_of(simulated(["calm", "alarm"], models=FAMILIES)))
    (card,) = map(luminance, set(styles(".card", "backgroundColor")))
    for ink in map(luminance, set(styles("polyline, .legend span, .note, a", "color"))):
        assert max(ink, card) / min(ink, card) >= 4.5
    assert len(set(styles("#curves .legend polyline", "strokeDasharray"))) == len(FAMILIES)


@pytest.mark.slow
def test_users_text_stays_text_in_a_real_browser(browser, tmp_path):
    run = simulated(["calm", f"label{ATTACK}", *"abc"], groups=np.arange(600) % 3)
    run.labels.group_names[0] = f"group{ATTACK}"
    run = replace(run, texts=texts_table([f"tweet{ATTACK}"] * 600, f"keyword{ATTACK}"))
    (tmp_path / "report.html").write_text(report_of(run, tested=100), encoding="utf-8")
    url, requests = (tmp_path / "report.html").as_uri(), []
    # The page's own policy is switched off, so that this tests the escaping.
    page = browser.new_page(bypass_csp=True)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(url)
    assert page.evaluate("window.ran") is None
    assert page.locator("script, img").count() == 0
    assert requests == [url]
    for place in ("tweet", "keyword", "label", "group"):
        assert place + ATTACK in page.inner_text("body")
