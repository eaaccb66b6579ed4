"""Write the scores, the plot data and the report, from stored predictions alone."""

from tweetsift.core import paths, storage
from tweetsift.core.labels import Labels
from tweetsift.core.predictions import Predictions
from tweetsift.evaluation import curves
from tweetsift.evaluation.answers import Answered
from tweetsift.evaluation.details import as_short_json
from tweetsift.evaluation.report.content import SAMPLE_NOTICE, Sources, render_report
from tweetsift.evaluation.results import Results
from tweetsift.files.writing import printable
from tweetsift.workspace.params import Params
from tweetsift.workspace.stage import run_stage


def main(params: Params) -> None:
    predictions = Predictions.load(paths.PREDICTIONS)
    families = [model for model in predictions.decisions if model != "final"]
    sources = Sources(
        storage.read_table(paths.TEXTS),
        [storage.read_column(paths.cleaned(family), "text") for family in families],
        Labels.load(paths.LABELS),
        storage.read_table(paths.TEST_ROWS),
        storage.read_json(paths.INGEST_SUMMARY),
        storage.read_json(paths.ENSEMBLE_SUMMARY),
        storage.read_json(paths.GLOVE_COVERAGE) or None,
    )
    test = Answered.load(paths.TEST_ROWS, paths.TEST_PREDICTIONS, predictions.labels.task)
    results = Results(predictions, test, sources.ensemble["recall_label"])
    plots = curves.plot_data(predictions)
    plots["learning_curve"] = curves.learning_curve(storage.read_json(paths.LEARNING_CURVE))

    storage.write_text(paths.REPORT, render_report(results, plots, sources, params.evaluate))
    storage.write_json(paths.SCORES, results.scores)
    details = results.details | sources.ensemble | {"glove_coverage": sources.glove}
    storage.write_text(paths.DETAILS, as_short_json(details) + "\n")
    for name, points in plots.items():
        storage.write_text(paths.PLOTS / f"{name}.json", as_short_json(points, depth=1) + "\n")

    print(results.table())
    for finding in results.findings():
        print(printable(finding))
    print(f"Report: {paths.REPORT}")
    if sources.ingest["sample"]:
        print(SAMPLE_NOTICE)


if __name__ == "__main__":
    run_stage(main)
