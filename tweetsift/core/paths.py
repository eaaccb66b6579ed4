"""Where things live in a workspace. dvc.yaml names the same paths."""

from pathlib import Path

PARAMS = Path("params.yaml")
RECIPES = Path("recipes")
SAMPLE = Path("data/sample")
RAW = Path("data/raw")
GLOVE = Path("data/glove")
LOCAL_ENCODERS = Path("data/encoders")
SUBMISSION = Path("data/submission.csv")

WORK = Path("data/work")
TEXTS = WORK / "texts.parquet"
LABELS = WORK / "labels.parquet"
INGEST_SUMMARY = WORK / "ingest.json"
COUNTS = WORK / "counts"
SEQUENCES = WORK / "sequences"
GLOVE_COVERAGE = WORK / "glove_coverage.json"
VECTORS = WORK / "vectors"
LEARNING_CURVE = WORK / "learning_curve.json"
PREDICTIONS = WORK / "predictions.parquet"
TEST_PREDICTIONS = WORK / "test_predictions.parquet"
ENSEMBLE_SUMMARY = WORK / "ensemble.json"

MODELS = Path("models")
# These are relative to a model folder, wherever it was copied.
MANIFEST = "model.json"
CLEANING = "cleaning.json"
BOW, LSTM, HEADS, ENCODERS = "bow", "lstm", "heads", "encoders"

METRICS = Path("metrics")
SCORES = METRICS / "scores.json"
DETAILS = METRICS / "details.json"
PLOTS = METRICS / "plots"
REPORT = METRICS / "report.html"


def cleaned(family: str) -> Path:
    return WORK / "cleaned" / f"{family}.parquet"


def probabilities(family: str) -> Path:
    return WORK / "probabilities" / f"{family}.parquet"
