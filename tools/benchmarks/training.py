"""Training YOLOv3-Tiny: ours, stock MMDetection parts and Ultralytics, on the CPU or a GPU.

Each trainer runs alone in a process of its own, on the same images, and is stopped once its steady
steps are timed. The ceiling is our bare network's forward and backward pass on a resident batch.
"""

import argparse
import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
import trainers
from marks import mark
from mmengine import Config
from time_to_score import race

from mmhybrid.apis.configs import use_data
from mmhybrid.deploy.building import build_model
from mmhybrid.engine import hardware, model_file, settings

CONFIG = 'yolov3-tiny_b-cat_voc07'


def ceiling(size: int, batch: int, every: int) -> None:
    hardware.keep_freed_memory()
    torch.backends.cudnn.benchmark = True
    device = hardware.choose_device()
    description = model_file.model_config(settings.load_config(CONFIG), ())
    model = build_model(description).to(device).train()
    network = torch.compile(model, mode='reduce-overhead', disable=device.type == 'cpu')
    images = torch.rand(batch, 3, size, size, device=device).to(memory_format=torch.channels_last)
    while True:
        for _ in range(every):
            model.zero_grad()
            with torch.autocast(device.type, torch.bfloat16, hardware.has_fast_bf16(device.type)):
                total: Any = sum(output.float().square().mean() for output in network(images))
            total.backward()
        mark(total)


def configured(config: str | Path, size: int, scratch: Path) -> Config:
    cfg = settings.load_config(config)
    use_data(cfg, scratch / 'data')
    if config == CONFIG:
        settings.set_size(cfg, (size, size))
    for step in settings.dicts_in(cfg.train_dataloader):
        if step.get('type') == 'Resize':
            step.scale = size, size
    return cfg


def commands(arguments: argparse.Namespace, scratch: Path) -> dict[str, trainers.Command]:
    size, counts = arguments.size, (arguments.batch_size, arguments.every)
    ours = trainers.stock_train(configured(CONFIG, size, scratch), scratch / 'ours.py', *counts)
    peer = configured(trainers.HERE / 'stock_yolov3_tiny.py', size, scratch)
    on_gpu = hardware.choose_device().type == 'cuda'
    if on_gpu:
        peer.train_dataloader.num_workers = os.cpu_count()
    found = {
        'ceiling': [sys.executable, trainers.HERE / 'training.py', 'ceiling', size, *counts],
        'ours, train.py': ours,
        'ours, mmhybrid train': trainers.our_train(ours[-1]),
        'stock parts': trainers.stock_train(peer, scratch / 'stock.py', *counts)
        + ['--amp'] * on_gpu,
    }
    if python := arguments.ultralytics:
        found['Ultralytics'] = trainers.ultralytics(python, 'train', size, *counts, 1000)
    return found


def main() -> None:
    on_gpu = hardware.choose_device().type == 'cuda'
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--data', required=True)
    parser.add_argument('--ultralytics', help='a Python that has ultralytics')
    parser.add_argument('--size', type=int, default=416)
    parser.add_argument('--batch-size', type=int, default=64 if on_gpu else 16)
    parser.add_argument('--every', type=int, default=40 if on_gpu else 1, help='steps a mark')
    parser.add_argument('--marks', type=int, default=10, help='0 skips the steady speeds')
    parser.add_argument('--rounds', type=int, default=1, help='turns that each trainer takes')
    parser.add_argument('--epochs', type=int, help="also race to Ultralytics' score after so many")
    parser.add_argument('--nbs', type=int, default=64, help='its images to an update, in the race')
    arguments = parser.parse_args()
    if arguments.epochs and not arguments.ultralytics:
        parser.error('--epochs needs --ultralytics')
    between = arguments.batch_size * arguments.every
    with TemporaryDirectory() as folder:
        scratch, count = Path(folder), None if arguments.epochs else between * (arguments.marks + 1)
        trainers.copy_as_yolo(arguments.data, scratch / 'data', count)
        if arguments.marks:
            jobs = commands(arguments, scratch)
            trainers.compare(jobs, between, arguments.marks, scratch, arguments.rounds)
        if arguments.epochs:
            race(configured(CONFIG, arguments.size, scratch), arguments, scratch)


if __name__ == '__main__':
    ceiling(*map(int, sys.argv[2:])) if sys.argv[1:2] == ['ceiling'] else main()
