"""OpenVINO, with its telemetry off. Import it from here: it reports as soon as it is imported."""

import os

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"

import openvino as ov
import openvino.opset13 as ops

__all__ = ["ops", "ov"]
