"""How soon we reach the AP50 that Ultralytics ends with. One evaluator scores both, untimed."""

import json
import time
from argparse import Namespace
from pathlib import Path

import numpy as np
import trainers
from mmengine import Config

import mmhybrid
from mmhybrid.core.annotations import open_folder
from mmhybrid.core.metrics import Truth, score_detections
from mmhybrid.core.postprocess import Detections
from mmhybrid.engine.results import epoch_checkpoints


def peer(arguments: Namespace, classes: list[str], scratch: Path) -> tuple[float, float]:
    """Its seconds to its last weights, and their score under the better of two NMS thresholds."""
    python, size, began = arguments.ultralytics, arguments.size, time.time()
    counts = arguments.batch_size, 10**9, arguments.epochs
    trainers.finish(trainers.ultralytics(python, 'train', size, *counts), scratch)
    seconds = float((scratch / 'saved').read_text()) - began
    records = open_folder(arguments.data).read('testing')[0]
    (scratch / 'images.json').write_text(json.dumps([str(r.image.absolute()) for r in records]))
    trainers.finish(trainers.ultralytics(python, 'predict', size), scratch)
    truths = [
        Truth(r.boxes, np.array([*map(classes.index, r.names)]), r.difficult) for r in records
    ]
    scores = []
    for images in json.loads((scratch / 'found.json').read_bytes()):
        tables = (np.array(rows).reshape(-1, 6) for rows in images)
        found = [Detections(rows[:, :4], rows[:, 4], rows[:, 5].astype(int)) for rows in tables]
        scores.append(score_detections(found, truths, classes).mean_ap)
    return seconds, max(scores)


def race(cfg: Config, arguments: Namespace, scratch: Path) -> None:
    """Both plan the same number of epochs, and save their averaged weights after each."""
    classes = list(cfg.train_dataloader.dataset.metainfo.classes)
    seconds, target = peer(arguments, classes, scratch)
    print(f'Ultralytics: AP50 {target:.4f} after {arguments.epochs} epochs, in {seconds:.0f} s')
    cfg.train_cfg.max_epochs, cfg.work_dir = arguments.epochs, str(scratch / 'race')
    cfg.default_hooks.checkpoint.update(interval=1, max_keep_ckpts=-1, save_optimizer=False)
    command = trainers.stock_train(cfg, scratch / 'race.py', arguments.batch_size, 10**9)
    began = time.time()
    trainers.finish(command, scratch)
    reached = False
    for path in epoch_checkpoints(scratch / 'race'):
        taken, score = path.stat().st_mtime - began, mmhybrid.test(path, arguments.data).value
        remark = f'  <- {taken / seconds:.2f} of its time' * (score >= target and not reached)
        print(f'ours, {path.stem}: AP50 {score:.4f} in {taken:.0f} s{remark}', flush=True)
        reached |= score >= target
    if not reached:
        print('We did not reach its score.')
