"""The family's folders in a saved model. An idle stage needs these without loading OpenVINO."""

ENCODERS, HEADS = "encoders", "heads"
