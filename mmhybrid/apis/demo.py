"""The offline demo: make a small set, train on it, score it and draw predictions."""

from itertools import count
from pathlib import Path

from mmhybrid.data.shapes import make_shapes

from .scoring import Score, test
from .training import train

CONFIG = 'yolov3-tiny_b-cat_voc07'
SIZE = 128
EPOCHS = 16


def demo(work_dir: Path | None = None, device: str | None = None) -> tuple[Path, Score]:
    """Return the run's folder and its score. Each run has a folder of its own by default."""
    if work_dir is None:
        names = (f'work_dirs/demo{f"-{number}" * (number > 1)}' for number in count(1))
        work_dir = next(path for path in map(Path, names) if not path.exists())
    data = work_dir / 'shapes'
    if not data.exists():
        make_shapes(data)
    final = train(CONFIG, data, work_dir, epochs=EPOCHS, size=SIZE, device=device)
    return work_dir, test(final, data, device=device)
