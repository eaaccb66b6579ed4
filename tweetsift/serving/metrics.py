"""What the server tells Prometheus."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from tweetsift.prediction.results import UNFAMILIAR, Results

_SECONDS = (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_TEXTS = (1, 2, 4, 8, 16, 32, 64, 256, 1024)


class Metrics:
    def __init__(self) -> None:
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self.requests = self._counter("requests", "Requests to /predict, by status.", "status")
        self.seconds = self._histogram("request_seconds", "Time to answer /predict.", _SECONDS)
        self.reloads = self._counter("reloads", "New models: loaded or refused.", "outcome")
        self.waiting = Gauge("tweetsift_waiting_texts", "Texts queued.", registry=self.registry)
        self._batches = self._histogram("batch_texts", "Texts given to the model at once.", _TEXTS)
        self._texts = self._counter("texts", "Texts answered.")
        self._labels = self._counter("labels", "Labels given, by class.", "label")
        self._unsure = self._counter("unsure_texts", "Texts left unlabelled by --min-precision.")
        self._unfamiliar = self._counter(
            "unfamiliar_texts", f"Texts with a familiarity under {UNFAMILIAR}."
        )

    def count(self, results: Results) -> None:
        self._batches.observe(len(results.labels))
        self._texts.inc(len(results.labels))
        self._unsure.inc(results.unsure_count)
        self._unfamiliar.inc(results.unfamiliar_count)
        for label, count in results.label_counts().items():
            self._labels.labels(label).inc(count)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"tweetsift_{name}", meaning, labels, registry=self.registry)

    def _histogram(self, name: str, meaning: str, buckets: tuple[float, ...]) -> Histogram:
        return Histogram(f"tweetsift_{name}", meaning, buckets=buckets, registry=self.registry)
