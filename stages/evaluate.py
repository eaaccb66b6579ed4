"""Write the scores, the plot data and the report, from stored predictions alone."""

import json

from tweetsift.core import paths, storage
from tweetsift.core.labels import Labels
from tweetsift.core.predictions import Predictions
from tweetsift.evaluation import curves, statistics
from tweetsift.evaluation.details import confusion_points, details
from tweetsift.evaluation.mistakes import find_mistakes, heaviest_words
from tweetsift.evaluation.profile import profile
from tweetsift.evaluation.report import render_report
from tweetsift.workspace.params import Params
from tweetsift.workspace.stage import run_stage

SAMPLE_NOTICE = (
    "These scores are on the model-written, model-labelled sample. "
    "They show nothing about real tweets."
)


def main(params: Params) -> None:
    predictions = Predictions.load(paths.PREDICTIONS)
    ingest, ensemble = map(storage.read_json, (paths.INGEST_SUMMARY, paths.ENSEMBLE_SUMMARY))
    glove = storage.read_json(paths.GLOVE_COVERAGE) or None
    scores = {model: statistics.scores(predictions, model) for model in predictions.decisions}
    figures = details(predictions)
    plots = curves.plot_data(predictions) | {
        "confusion": confusion_points(predictions),
        "learning_curve": curves.learning_curve(storage.read_json(paths.LEARNING_CURVE)),
    }
    texts, labels = storage.read_table(paths.TEXTS), Labels.load(paths.LABELS)
    examples = params.evaluate.examples
    report = render_report(
        scores=scores,
        details=figures,
        plots=plots,
        by_threshold=curves.by_threshold(predictions),
        words=heaviest_words(predictions, params.evaluate.top_tokens),
        mistakes=find_mistakes(predictions, examples),
        data=profile(texts, storage.read_table(paths.TEST_ROWS), labels, examples),
        ingest=ingest,
        ensemble=ensemble,
        glove=glove,
        sample_notice=SAMPLE_NOTICE,
    )
    storage.write_text(paths.REPORT, report)
    storage.write_json(paths.SCORES, scores)
    storage.write_json(paths.DETAILS, figures | ensemble | {"glove_coverage": glove})
    for name, points in plots.items():
        # A point to a line keeps git's diffs short.
        lines = ",\n".join(map(json.dumps, points))
        storage.write_text(paths.PLOTS / f"{name}.json", f"[\n{lines}\n]\n")

    for model, each in scores.items():
        print(f"{model:8} accuracy {each['accuracy']:.4f}  F1 {each['f1']:.4f}")
    print(f"Report: {paths.REPORT}")
    if ingest["sample"]:
        print(SAMPLE_NOTICE)


if __name__ == "__main__":
    run_stage(main)
