"""Timing several things in one run."""

import os
import platform
import statistics
import time
from collections.abc import Callable, Mapping
from pathlib import Path

from mmhybrid.core.progress import cores


def interleaved(jobs: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """Each job's median in milliseconds. They take turns, so that drift falls on all alike."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for turn in range(rounds + 1):
        for name, job in list(jobs.items())[:: 1 if turn % 2 else -1]:
            start = time.perf_counter()
            job()
            times[name].append(1000 * (time.perf_counter() - start))
    return {name: statistics.median(values[1:]) for name, values in times.items()}


def offline(scratch: Path | str) -> dict[str, str]:
    """An environment in which a peer installs nothing and sends no usage reports."""
    Path(scratch, 'Ultralytics').mkdir(exist_ok=True)
    Path(scratch, 'Ultralytics', 'Arial.ttf').touch()  # Or it downloads this, for its plots.
    quiet = dict(YOLO_OFFLINE='true', YOLO_AUTOINSTALL='false', YOLO_CONFIG_DIR=str(scratch))
    quiet |= dict(CI='true', NNCF_CI='1', ORT_DISABLE_TELEMETRY='1', PYTHONUNBUFFERED='1')
    return os.environ | quiet


def hardware() -> str:
    info = Path('/proc/cpuinfo')
    lines = info.read_text().splitlines() if info.exists() else []
    names = [line.partition(': ')[2] for line in lines if line.startswith('model name')]
    return f'{names[0] if names else platform.processor()}, {cores()} cores'
