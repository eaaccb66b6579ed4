"""Where things live in a workspace. dvc.yaml names the same paths."""

from pathlib import Path

PARAMS = Path("params.yaml")
PIPELINE = Path("dvc.yaml")
PIN = Path("tweetsift.lock")
RECIPES = Path("recipes")
SAMPLE = Path("data/sample")
RAW = Path("data/raw")
GLOVE = Path("data/glove")
LOCAL_ENCODERS = Path("data/encoders")
ENCODER_CACHE = Path("data/cache")
SUBMISSION = Path("data/submission.csv")

WORK = Path("data/work")
TEXTS = WORK / "texts.parquet"
TEST_ROWS = WORK / "test.parquet"
UNLABELLED = WORK / "unlabelled.parquet"
COLUMNS = WORK / "columns.json"
LABELS = WORK / "labels.parquet"
INGEST_SUMMARY = WORK / "ingest.json"
CLEANED = WORK / "cleaned"
CLEANING = CLEANED / "steps.json"
COUNTS = WORK / "counts"
SEQUENCES = WORK / "sequences"
GLOVE_COVERAGE = WORK / "glove_coverage.json"
VECTORS = WORK / "vectors"
MEMBERS = WORK / "members"
LEARNING_CURVE = WORK / "learning_curve.json"
PREDICTIONS = WORK / "predictions.parquet"
TEST_PREDICTIONS = WORK / "test_predictions.parquet"
ENSEMBLE_SUMMARY = WORK / "ensemble.json"

MODELS = Path("models")
# This is relative to a model folder, wherever it was copied.
MANIFEST = "model.json"

METRICS = Path("metrics")
SCORES = METRICS / "scores.json"
DETAILS = METRICS / "details.json"
PLOTS = METRICS / "plots"
REPORT = METRICS / "report.html"


def cleaned(family: str) -> Path:
    return CLEANED / f"{family}.parquet"


def members(family: str) -> Path:
    return MEMBERS / f"{family}.parquet"
