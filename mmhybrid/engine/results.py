"""The files that a run leaves in its folder."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

FINAL = 'final.pth'
BEST = 'best.pth'
HISTORY = 'history.json'
CURVES = 'curves.png'
PRECISION_RECALL = 'precision_recall.png'
PREDICTIONS = 'predictions.jpg'


def epoch_checkpoints(folder: Path) -> list[Path]:
    """A folder's ``epoch_N.pth`` or ``iter_N.pth``, the oldest first."""
    matches = (re.fullmatch(r'(?:epoch|iter)_(\d+)\.pth', path.name) for path in folder.glob('*'))
    return [folder / match[0] for match in sorted(filter(None, matches), key=lambda m: int(m[1]))]


def result_files(folder: Path) -> list[Path]:
    """All that a new run would overwrite, if an earlier one got as far as a checkpoint."""
    weights = [*epoch_checkpoints(folder), *filter(Path.exists, (folder / FINAL, folder / BEST))]
    others = (HISTORY, CURVES, PRECISION_RECALL, PREDICTIONS, 'last_checkpoint')
    return weights and [*weights, *filter(Path.exists, map(folder.joinpath, others))]


def headline(metrics: Iterable[str]) -> str | None:
    """The name of the main score."""
    return next((name for name in metrics if name.endswith(('mAP', 'top1'))), None)


def logged_losses(folder: Path) -> list[tuple[int, float]]:
    """The step and the loss of each log line. A resumed run's lines replace those it repeats."""
    files = sorted(folder.glob('*/vis_data/scalars.json'))
    rows = (json.loads(line) for file in files for line in file.read_bytes().splitlines())
    return sorted({row['step']: row['loss'] for row in rows if 'loss' in row}.items())
