"""Training speed of YOLOv3-Tiny at 416 pixels: ours, stock MMDetection parts and Ultralytics.

Each trainer runs alone in a process of its own, on the same images, and is stopped once its steady
steps are timed. The ceiling is our bare network's forward and backward pass on a resident batch.
"""

import argparse
import os
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import psutil

CONFIG, SIDE, MARK = 'yolov3-tiny_cat_voc07', 416, 'Epoch(train)'
ULTRALYTICS = """
import os, sys, torch
from ultralytics import YOLO
batch, every, steps = int(sys.argv[1]), int(sys.argv[2]), [0]
def mark(trainer):
    torch.set_num_threads(len(os.sched_getaffinity(0)))  # It would leave a core idle.
    steps[0] += 1
    if steps[0] % every == 0:
        print('Epoch(train)', float(trainer.loss), flush=True)
model = YOLO('yolov3-tiny.yaml')
model.add_callback('on_train_batch_end', mark)
model.train(data='data/data.yaml', imgsz=416, batch=batch, cache='ram', deterministic=False,
            val=False, plots=False, save=False, epochs=1000, workers=os.cpu_count(),
            compile='reduce-overhead' if torch.cuda.is_available() else False)
"""


def ceiling(batch: int, every: int) -> None:
    import torch

    from mmhybrid.deploy.building import build_model
    from mmhybrid.engine import hardware, model_file, settings

    hardware.keep_freed_memory()
    torch.backends.cudnn.benchmark = True
    device = hardware.choose_device()
    model = (
        build_model(model_file.model_config(settings.load_config(CONFIG), ())).to(device).train()
    )
    images = torch.rand(batch, 3, SIDE, SIDE, device=device).to(memory_format=torch.channels_last)
    while True:
        for _ in range(every):
            model.zero_grad()
            with torch.autocast(device.type, torch.bfloat16, hardware.has_fast_bf16(device.type)):
                total: Any = sum(output.float().square().mean() for output in model(images))
            total.backward()
        print(MARK, total.item(), flush=True)


def copy_as_yolo(source: str, root: Path, count: int) -> None:
    """All three trainers read this format."""
    import numpy as np

    from mmhybrid.core.annotations import open_folder

    records = open_folder(source).read('training')[0][:count]
    classes = sorted({name for record in records for name in record.names})
    for split, members in (('train', records), ('val', records[:2])):
        for kind in ('images', 'labels'):
            (root / kind / split).mkdir(parents=True)
        for record in members:
            (root / 'images' / split / record.image.name).symlink_to(record.image)
            boxes = record.boxes / ([record.width, record.height] * 2)
            labels = list(map(classes.index, record.names))
            rows = np.c_[labels, (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]]
            np.savetxt(root / 'labels' / split / f'{record.image.stem}.txt', rows, '%g')
    text = f'path: {root}\ntrain: images/train\nval: images/val\nnames: {classes}\n'
    (root / 'data.yaml').write_text(text)


def commands(arguments: Any, scratch: Path) -> dict[str, list[Any]]:
    from mmhybrid.apis.configs import apply_options, use_data
    from mmhybrid.apis.host_tools import host_tool
    from mmhybrid.engine import hardware, settings

    counts = arguments.batch_size, arguments.every
    found = {'ceiling': [sys.executable, Path(__file__).resolve(), 'ceiling', *counts]}
    peer = Path(__file__).with_name('stock_yolov3_tiny.py')
    for name, config in (('mmhybrid', CONFIG), ('stock parts', peer)):
        cfg = settings.load_config(config)  # type: ignore[arg-type]
        use_data(cfg, scratch / 'data')
        options = {
            'train_dataloader.batch_size': counts[0],
            'default_hooks.logger.interval': counts[1],
        }
        apply_options(cfg, options | dict(val_cfg=None, val_dataloader=None, val_evaluator=None))
        cfg.dump(path := scratch / f'{len(found)}.py')
        found[name] = [sys.executable, host_tool('mmdet', 'train.py'), path]
    if hardware.choose_device().type == 'cuda':
        found['stock parts'] += [
            '--amp',
            '--cfg-options',
            f'train_dataloader.num_workers={os.cpu_count()}',
        ]
    if arguments.ultralytics:
        found['Ultralytics'] = [os.path.abspath(arguments.ultralytics), '-c', ULTRALYTICS, *counts]
    return found


def watch(command: list[Any], marks: int, scratch: Path) -> tuple[list[float], float]:
    """The seconds at which a trainer logged, and its processes' peak memory in GiB."""
    from timing import offline

    start, times, peak = time.perf_counter(), [], 0
    options: dict[str, Any] = dict(stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    with psutil.Popen(
        list(map(str, command)), cwd=scratch, env=offline(scratch), **options
    ) as process:
        line = ''
        for line in process.stdout:
            if MARK in line:
                times.append(time.perf_counter() - start)
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
                if len(times) == marks:
                    for member in family:
                        member.kill()
                    return times, peak / 2**30
    sys.exit(f'{command[:3]} failed: {line}')


def main() -> None:
    import numpy as np
    from timing import hardware

    from mmhybrid.engine.hardware import describe_device
    from mmhybrid.evaluation.tables import table

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--data', required=True)
    parser.add_argument('--ultralytics', help='a Python that has ultralytics')
    parser.add_argument('--batch-size', type=int, default=16)
    parser.add_argument('--every', type=int, default=1, help='steps between logs; 20 suits a GPU')
    parser.add_argument(
        '--logs', type=int, default=10, help='how many; the first two are not timed'
    )
    arguments = parser.parse_args()
    between = arguments.batch_size * arguments.every
    with TemporaryDirectory() as folder:
        copy_as_yolo(arguments.data, Path(folder, 'data'), between * (arguments.logs + 1))
        jobs = commands(arguments, Path(folder))
        runs = {name: watch(job, arguments.logs, Path(folder)) for name, job in jobs.items()}
    speeds = {name: between / np.median(np.diff(times[1:])) for name, (times, _) in runs.items()}
    rows = [
        (name, *(f'{v:.2f}' for v in (speeds[name], speeds['mmhybrid'] / speeds[name], t[0], peak)))
        for name, (t, peak) in runs.items()
    ]
    print(f'{hardware()}; {describe_device()}; batch {arguments.batch_size}')
    print(table(('', 'images/s', 'ours over it', 'first log, s', 'host GiB'), *rows))


if __name__ == '__main__':
    ceiling(*map(int, sys.argv[2:])) if sys.argv[1:2] == ['ceiling'] else main()
