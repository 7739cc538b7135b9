"""OpenVINO, NNCF and ONNX Runtime can send usage data. We make no call that nobody asked for."""

import os
import sys


def switch_off() -> None:
    """Call before importing them. OpenVINO and NNCF use a silent stub if they miss the sender."""
    sys.modules.setdefault('openvino_telemetry', None)  # type: ignore[arg-type]
    os.environ.setdefault('ORT_DISABLE_TELEMETRY', '1')
