"""How soon we reach the AP50 that Ultralytics ends with. One evaluator scores both, untimed."""

import json
import time
from argparse import Namespace
from pathlib import Path

import numpy as np
import trainers
from mmengine import Config
from timing import hardware

import mmhybrid
from mmhybrid.core.annotations import open_folder
from mmhybrid.core.metrics import Truth, score_detections
from mmhybrid.core.postprocess import Detections
from mmhybrid.engine.results import epoch_checkpoints
from mmhybrid.evaluation.tables import table


def peer(arguments: Namespace, classes: list[str], scratch: Path) -> tuple[float, float]:
    """Its seconds to its last weights, and their score under the better of two NMS thresholds."""
    python, size, began = arguments.ultralytics, arguments.size, time.time()
    counts = arguments.batch_size, 10**9, arguments.epochs, arguments.nbs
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
    cfg.train_cfg.max_epochs, cfg.work_dir = arguments.epochs, str(scratch / 'race')
    cfg.default_hooks.checkpoint.update(interval=1, max_keep_ckpts=-1, save_optimizer=False)
    command = trainers.stock_train(cfg, scratch / 'race.py', arguments.batch_size, 10**9)
    began = time.time()
    trainers.finish(command, scratch)
    rows = [(f'Ultralytics, epoch {arguments.epochs}', target, seconds)]
    for path in epoch_checkpoints(scratch / 'race'):
        name = f'ours, epoch {path.stem.removeprefix("epoch_")}'
        rows.append((name, mmhybrid.test(path, arguments.data).value, path.stat().st_mtime - began))
    first = next((index for index, row in enumerate(rows) if index and row[1] >= target), 0)
    shown = [rows[index] for index in sorted({0, first, len(rows) - 1})]
    cells = [(name, f'{ap:.4f}', f'{s:.0f}', f'{s / seconds:.2f}') for name, ap, s in shown]
    print(hardware(), table(('', 'AP50', 'seconds', 'share of its time'), *cells), sep='\n')
    print('Ours by epoch:', *(f'{score:.4f}' for _, score, _ in rows[1:]))
    print(f'We first reach its score at epoch {first}.' if first else 'We never reach its score.')
