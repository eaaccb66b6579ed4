"""The model in service, which a retrained one replaces only when that has proved to work."""

import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tweetsift.core import paths
from tweetsift.core.errors import TweetsiftError
from tweetsift.core.members import digest
from tweetsift.prediction.classifier import Classifier
from tweetsift.serving.metrics import Metrics
from tweetsift.serving.schema import Question, Row, as_predictions

log = logging.getLogger(__name__)

# The model that answered, and its predictions.
type Reply = tuple[str, list[Row]]


@dataclass(frozen=True)
class _Loaded:
    name: str
    classifier: Classifier


class LiveModel:
    def __init__(self, folder: Path, load: Callable[[], Classifier], metrics: Metrics) -> None:
        self._folder, self._load, self._metrics = folder, load, metrics
        self._current = self._load_and_try()
        # The state of the folder when it was last refused.
        self._refused: object = None

    @property
    def name(self) -> str:
        return self._current.name

    @property
    def newer_refused(self) -> bool:
        return self._refused is not None

    def answer(self, questions: list[Question]) -> list[Reply]:
        """All in one batch and by one model. They must agree on `explain`."""
        model = self._current
        texts = [text for each in questions for text in each.texts]
        keywords = [word for each in questions for word in each.keywords or [""] * len(each.texts)]
        results = model.classifier.results(texts, keywords, explain=questions[0].explain)
        self._metrics.count(results)
        rows = iter(as_predictions(results, model.classifier.task.classes, texts))
        return [(model.name, [next(rows) for _ in each.texts]) for each in questions]

    def refresh(self) -> None:
        """Take up the folder's model if it is a new one. `answer` may run meanwhile."""
        found = self._name_on_disk()
        if found == self.name:
            self._refused = None
        elif found and (state := self._state_on_disk()) != self._refused:
            try:
                self._current, self._refused = self._load_and_try(), None
            except Exception as error:
                # A copy that is still under way is tried again when more of it has arrived.
                self._refused = state
                log.warning("Keeping model %s, as the new one did not load: %s", self.name, error)
            else:
                log.info("Now serving model %s", self.name)
            self._metrics.reloads.labels("refused" if self.newer_refused else "loaded").inc()

    def _load_and_try(self) -> _Loaded:
        before = self._state_on_disk()
        name, classifier = self._name_on_disk(), self._load()
        if self._state_on_disk() != before:
            raise TweetsiftError(f"{self._folder} changed while it was being read; try again")
        classifier.warm_up()
        return _Loaded(name, classifier)

    def _name_on_disk(self) -> str:
        """The manifest holds the digest of every part. It is absent while training runs."""
        try:
            return digest(self._folder / paths.MANIFEST)[:12]
        except OSError:
            return ""

    def _state_on_disk(self) -> dict[Path, tuple[int, int, int]]:
        state = {}
        with suppress(OSError):
            for path in filter(Path.is_file, self._folder.rglob("*")):
                status = path.stat()
                state[path] = status.st_ino, status.st_size, status.st_ctime_ns
        return state
