"""What servers do to a classifier: fork it, share it between threads, and retrain beside it."""

import os
import shutil
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
from helpers import TEXTS
from imports import ROOT

from tweetsift import Classifier
from tweetsift.ensemble.manifest import Manifest
from tweetsift.families.encoder.runtime import ov
from tweetsift.prediction.members import LoadedMember

# The child ends as a worker does, through every exit handler. The alarm ends one that hangs.
FORKING = """
import os, signal, sys, threading
import numpy as np
from tweetsift import Classifier

texts = [f"forest fire near town number {number}" for number in range(40)]
classifiers = [Classifier.load(folder, max_loss=0) for folder in sys.argv[1:]]
expected = [each.predict_proba(texts) for each in classifiers]

def check():
    for each, probabilities in zip(classifiers, expected):
        np.testing.assert_allclose(each.predict_proba(texts), probabilities, atol=1e-5)

def keep_busy():
    while not done.is_set():
        check()

done = threading.Event()
threads = [threading.Thread(target=keep_busy) for _ in range(2)]
try:
    for thread in threads:
        thread.start()
    for _ in range(2):
        if not (child := os.fork()):
            signal.alarm(60)
            check()
            sys.exit()
        assert os.waitpid(child, 0)[1] == 0
        check()
finally:
    done.set()
"""


def test_it_works_in_a_child_forked_while_other_threads_predict(finished):
    with_xgboost = ROOT / "tests/fixtures/format1/trees"
    done = finished.attempt(sys.executable, "-c", FORKING, "models", with_xgboost)
    assert done.returncode == 0, done.stderr
    assert "Traceback" not in done.stderr


def test_it_outlives_the_files_that_it_was_loaded_from(finished, tmp_path):
    expected = Classifier.load(finished / "models", max_loss=0, familiarity=True).results(TEXTS)
    folder = shutil.copytree(finished / "models", tmp_path / "models")
    classifier = Classifier.load(folder, max_loss=0, familiarity=True)
    for path in filter(os.path.isfile, folder.rglob("*")):
        with path.open("r+b") as file:
            file.write(bytes(path.stat().st_size))
        path.unlink()
    found = classifier.results(TEXTS)
    np.testing.assert_allclose(found.probabilities, expected.probabilities, atol=1e-5)
    np.testing.assert_allclose(found.familiarity, expected.familiarity, atol=0.01)


def test_eight_cold_threads_load_and_compile_each_part_once(finished, tmp_path, monkeypatch):
    counts, compile_model = Counter(), ov.Core.compile_model

    def count_load(manifest, name):
        counts[name] += 1
        return LoadedMember(manifest, name)

    def count_compile(core, model, *arguments):
        counts[id(model)] += 1
        return compile_model(core, model, *arguments)

    monkeypatch.setattr("tweetsift.prediction.classifier.LoadedMember", count_load)
    monkeypatch.setattr(ov.Core, "compile_model", count_compile)
    manifest = Manifest(shutil.copytree(finished / "models", tmp_path / "models"))
    classifier, together = Classifier(manifest, max_loss=0), Barrier(8)
    classifier._parts.clear()
    counts.clear()

    def predict(_):
        together.wait()
        return classifier.predict_proba(TEXTS[:50])

    with ThreadPoolExecutor(8) as pool:
        first, *others = pool.map(predict, range(8))
    np.testing.assert_allclose(others, [first] * 7, atol=1e-5)
    assert {type(key) for key in counts} == {str, int}
    assert set(counts.values()) == {1}


@pytest.mark.skipif(os.cpu_count() == 1, reason="one thread is the default")
def test_the_encoder_obeys_the_thread_limit(finished, tmp_path, monkeypatch):
    threads, compile_model = [], ov.Core.compile_model

    def note_threads(*arguments):
        compiled = compile_model(*arguments)
        threads.append(compiled.get_property("INFERENCE_NUM_THREADS"))
        return compiled

    monkeypatch.setattr(ov.Core, "compile_model", note_threads)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    # Arrow read the variable when it started.
    monkeypatch.setattr("pyarrow.cpu_count", lambda: 1)
    folder = shutil.copytree(finished / "models", tmp_path / "models")
    Classifier.load(folder, max_loss=0).predict(["fire"])
    assert set(threads) == {1}
