"""Ultralytics' YOLOv3-Tiny at its fastest settings. Runs in a Python that has ultralytics."""

import json
import os
import sys
import time
from pathlib import Path
from typing import Any

import torch
from ultralytics import YOLO


def train(size: int, batch: int, every: int, epochs: int, nbs: int = 64) -> None:
    steps = 0

    def mark(trainer: Any) -> None:
        nonlocal steps
        torch.set_num_threads(len(os.sched_getaffinity(0)))  # It would leave a core idle.
        if (steps := steps + 1) % every == 0:
            trainer.loss.sum().item()
            print('\nMARK', torch.cuda.max_memory_reserved(), flush=True)

    model = YOLO('yolov3-tiny.yaml')
    model.add_callback('on_train_batch_end', mark)
    model.add_callback('on_model_save', lambda _: Path('saved').write_text(str(time.time())))
    model.train(
        data='data/data.yaml',
        imgsz=size,
        batch=batch,
        epochs=epochs,
        nbs=nbs,
        cache='ram',
        deterministic=False,
        val=False,
        plots=False,
        workers=os.cpu_count(),
        compile='reduce-overhead' if torch.cuda.is_available() else False,
        project=os.getcwd(),
        name='peer',
        exist_ok=True,
    )


def predict(size: int) -> None:
    """The rows (box, score, label) for each of images.json, at its NMS threshold and at ours."""
    model, paths = YOLO('peer/weights/last.pt'), json.loads(Path('images.json').read_bytes())
    options = dict(imgsz=size, conf=0.001, verbose=False)
    found = [
        [model.predict(path, iou=iou, **options)[0].boxes.data.tolist() for path in paths]
        for iou in (0.7, 0.45)
    ]
    Path('found.json').write_text(json.dumps(found))


if __name__ == '__main__':
    globals()[sys.argv[1]](*map(int, sys.argv[2:]))
