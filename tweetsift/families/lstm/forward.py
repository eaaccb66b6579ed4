"""A trained LSTM's forward pass in NumPy, so that prediction does not wait for TensorFlow."""

from itertools import count, takewhile

import numpy as np

from tweetsift.core.arrays import Arrays, Floats, Ints
from tweetsift.families.lstm.sequences import lengths_of

DIRECTIONS = ("forward", "backward")


class _Layer:
    """Both directions of one LSTM layer, which take their steps together."""

    def __init__(self, weights: Arrays, depth: int) -> None:
        names = [f"{each}{depth}" for each in DIRECTIONS if f"{each}{depth}.bias" in weights]
        kernel, recurrent, bias = (
            np.stack([weights[f"{name}.{part}"] for name in names])
            for part in ("kernel", "recurrent_kernel", "bias")
        )
        self.directions, self.units = recurrent.shape[:2]
        # Keras orders the gates: input, forget, candidate, output. All but the candidate are
        # sigmoids, and sigmoid(x) = tanh(x / 2) / 2 + 1 / 2, so one tanh serves all four.
        self._half = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), self.units)
        self._kernel, self._recurrent = kernel * self._half, recurrent * self._half
        self._bias = bias[:, None] * self._half

    def run(self, vectors: Floats, reads: Ints, lengths: Ints) -> Floats:
        """Outputs as directions x steps x texts x units, with zeros after a text's end.

        `reads` is directions x steps x texts, and says which of the vectors each step reads.
        """
        directions, steps, texts = reads.shape
        projected = vectors @ self._kernel
        projected += self._bias
        projected = projected.reshape(-1, 4 * self.units)
        reads = reads + len(vectors) * np.arange(directions)[:, None, None]
        outputs = np.zeros((directions, steps + 1, texts, self.units), np.float32)
        cells, shift = outputs[:, 0].copy(), 1 - self._half
        let_in, keep, candidate, let_out = (
            np.s_[..., n * self.units : (n + 1) * self.units] for n in range(4)
        )
        unfinished = (lengths > np.arange(steps)[:, None]).sum(axis=1)
        for step, going in enumerate(unfinished.tolist()):
            gates = outputs[:, step, :going] @ self._recurrent
            gates += projected.take(reads[:, step, :going], axis=0)
            np.tanh(gates, out=gates)
            gates *= self._half
            gates += shift
            cells = gates[keep] * cells[:, :going]
            cells += gates[let_in] * gates[candidate]
            np.multiply(gates[let_out], np.tanh(cells), out=outputs[:, step + 1, :going])
        return outputs[:, 1:]


class Network:
    def __init__(self, weights: Arrays, table: Floats, pooling: str) -> None:
        """`weights` are Keras's, by layer and name. "rows" is the table's row for each token."""
        self._weights, self._table, self._pooling = weights, table, pooling
        self._layers = [_Layer(weights, depth) for depth in self._depths("forward")]

    def scores(self, sequences: Ints) -> Floats:
        """The texts must come longest first, so that those still going are always the first."""
        lengths = lengths_of(sequences)
        steps, texts = np.arange(lengths[0])[:, None], np.arange(len(sequences))
        # The token that each direction is on at each step.
        order = np.stack(np.broadcast_arrays(steps, np.maximum(lengths - 1 - steps, 0)))
        order = order[: self._layers[0].directions]
        # Most of the work is in multiplying a token's vector, so each is multiplied once.
        tokens, places = np.unique(sequences[:, : len(steps)], return_inverse=True)
        vectors = self._table[self._weights["rows"][tokens]]
        outputs = self._layers[0].run(vectors, places[texts, order], lengths)
        for layer in self._layers[1:]:
            by_token = [each[at, texts] for each, at in zip(outputs, order, strict=True)]
            vectors = np.concatenate(by_token, axis=2).reshape(len(steps) * len(texts), -1)
            outputs = layer.run(vectors, order * len(texts) + texts, lengths)
        hidden = np.concatenate(self._pool(outputs, lengths), axis=1)
        for depth in self._depths("dense"):
            hidden = np.maximum(self._dense(f"dense{depth}", hidden), 0)
        return self._dense("output", hidden)

    def _pool(self, outputs: Floats, lengths: Ints) -> Floats:
        if self._pooling == "last":
            return outputs[:, lengths - 1, np.arange(len(lengths))]
        if self._pooling == "mean":
            return np.asarray(outputs.sum(axis=1) / lengths[:, None])
        # An LSTM's outputs are never below -1.
        outputs[:, np.arange(outputs.shape[1])[:, None] >= lengths] = -1
        return np.asarray(outputs.max(axis=1))

    def _dense(self, name: str, inputs: Floats) -> Floats:
        return np.asarray(inputs @ self._weights[f"{name}.kernel"] + self._weights[f"{name}.bias"])

    def _depths(self, kind: str) -> list[int]:
        return list(takewhile(lambda depth: f"{kind}{depth}.bias" in self._weights, count()))
