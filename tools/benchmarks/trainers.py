"""Starting each trainer in a process of its own, and timing its steady steps."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil
from mmengine import Config
from timing import hardware, offline

from mmhybrid.apis.configs import apply_options
from mmhybrid.apis.host_tools import host_tool
from mmhybrid.core.annotations import open_folder
from mmhybrid.engine.hardware import describe_device
from mmhybrid.evaluation.tables import table

HERE = Path(__file__).resolve().parent
Command = list[Any]


def copy_as_yolo(source: str, root: Path, count: int | None = None) -> list[str]:
    """The training images, in a format that every trainer reads. Returns the classes."""
    records = open_folder(source).read('training')[0][:count]
    classes = sorted({name for record in records for name in record.names})
    for split, members in (('train', records), ('val', records[:2])):
        for kind in ('images', 'labels'):
            (root / kind / split).mkdir(parents=True)
        for record in members:
            (root / 'images' / split / record.image.name).symlink_to(record.image.absolute())
            boxes = record.boxes / ([record.width, record.height] * 2)
            labels = list(map(classes.index, record.names))
            rows = np.c_[labels, (boxes[:, :2] + boxes[:, 2:]) / 2, boxes[:, 2:] - boxes[:, :2]]
            np.savetxt(root / 'labels' / split / f'{record.image.stem}.txt', rows, '%g')
    text = f'path: {root}\ntrain: images/train\nval: images/val\nnames: {classes}\n'
    (root / 'data.yaml').write_text(text)
    return classes


def stock_train(cfg: Config, path: Path, batch: int, every: int) -> Command:
    """The host's own ``train.py`` on ``cfg``, with marks and without validation."""
    options = dict(val_cfg=None, val_dataloader=None, val_evaluator=None)
    apply_options(cfg, options | {'train_dataloader.batch_size': batch})
    cfg.custom_imports = dict(imports=['marks'])
    cfg.custom_hooks = [dict(type='MarkHook', every=every)]
    cfg.dump(path)
    return [sys.executable, host_tool(cfg.default_scope, 'train.py'), path]


def our_train(config: Path) -> Command:
    return [sys.executable, '-m', 'mmhybrid', 'train', config, '--work-dir', 'command']


def ultralytics(python: str, *arguments: Any) -> Command:
    return [os.path.abspath(python), HERE / 'ultralytics_peer.py', *arguments]


def start(command: Command, scratch: Path) -> psutil.Popen:
    env = offline(scratch) | dict(PYTHONPATH=str(HERE))
    options: dict[str, Any] = dict(stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    return psutil.Popen(list(map(str, command)), cwd=scratch, env=env, **options)


def finish(command: Command, scratch: Path) -> str:
    """Run to the end, and return the output."""
    process = start(command, scratch)
    output = process.communicate()[0]
    if process.returncode:
        sys.exit(f'{command[:3]} failed: {output[-2000:]}')
    return output


class Watched(NamedTuple):
    times: list[float]  # Of each mark, in seconds from the start.
    host_bytes: int
    gpu_bytes: int


def watch(command: Command, marks: int, scratch: Path) -> Watched:
    began, times, peak, line = time.perf_counter(), [], 0, ''
    with start(command, scratch) as process:
        for line in process.stdout:
            if line.startswith('MARK'):
                times.append(time.perf_counter() - began)
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
                if len(times) == marks:
                    for member in family:
                        member.kill()
                    return Watched(times, peak, int(line.split()[1]))
    sys.exit(f'{command[:3]} failed: {line}')


def compare(
    jobs: dict[str, Command], images: int, marks: int, scratch: Path, rounds: int = 1
) -> None:
    """Print each trainer's speed. There are ``images`` between marks, and two marks to warm up.

    The trainers take turns ``rounds`` times, so that a drift in the machine's speed falls on all.
    """
    turns = [[watch(job, marks, scratch) for job in jobs.values()] for _ in range(rounds)]
    figures = {}
    for name, runs in zip(jobs, zip(*turns)):
        times, *memory = map(np.array, zip(*runs))
        speed = images / np.median(np.diff(times[:, 1:]))
        figures[name] = speed, np.median(times[:, 0]), *np.max(memory, 1) / 2**30
    rows = []
    for name, (speed, *rest) in figures.items():
        values = speed, figures['ours, train.py'][0] / speed, *rest
        rows.append((name, *(f'{value:.2f}' for value in values)))
    print(f'{hardware()}; {describe_device()}')
    print(table(('', 'images/s', 'ours over it', 'first mark, s', 'host GiB', 'GPU GiB'), *rows))
