"""Do the four families learn? Each trains briefly beside its paper's baseline.

A pair shares its images, schedule and seed. Nothing is tuned, and the last weights are scored once.
Speed is taken from this process's CPU time, so run it on one thread.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

import torch
from mmengine import Config
from mmengine.runner import Runner

from mmhybrid.analysis.cost import count_macs, count_parameters
from mmhybrid.apis.classifier_data import use_class_folders
from mmhybrid.core.annotations.splits import seeded_order
from mmhybrid.core.class_folders import read_class_folders
from mmhybrid.core.files import write_json
from mmhybrid.core.zoo import find_config
from mmhybrid.engine.hardware import keep_freed_memory

BATCH_SIZE = 32
SCORED_IMAGES = 4000
SGD = dict(type='SGD', lr=0.05, momentum=0.9, weight_decay=1e-4)


class Pair(NamedTuple):
    models: tuple[str, str]
    data: str
    size: int
    images: int
    epochs: int
    optimizer: dict[str, Any]


PAIRS = {
    'cirnet': Pair(
        ('cirnet-small_cifar10', 'mobilenet-v2_cirnet-recipe_cifar10'), 'cifar10', 32, 24000, 1, SGD
    ),
    'b2se': Pair(
        ('b2se-resnet20_cifar10', 'resnet20_b2se-recipe_cifar10'), 'cifar10', 32, 50000, 1, SGD
    ),
    'fusenet': Pair(
        ('fusenet-t_in1k', 'mobilenet-v2_fusenet-recipe_in1k'),
        *('imagenette', 64, 9469, 3, dict(type='AdamW', lr=1e-3, weight_decay=0.01)),
    ),
    'fct': Pair(
        ('fct_flowers102', 'resnet18_fct-recipe_flowers102'),
        *('imagenette', 64, 9469, 2, dict(type='AdamW', lr=3e-4, weight_decay=0.01)),
    ),
}


def subset(root: Path, role: str, count: int) -> list[int]:
    names = [f'{p.parent.name}/{p.name}' for p in read_class_folders(root, role, check=False).paths]
    return seeded_order(range(len(names)), names)[:count]


def short_config(name: str, pair: Pair, root: Path, seed: int) -> Config:
    cfg = Config.fromfile(find_config(name))
    use_class_folders(cfg, root)
    training, scored = cfg.train_dataloader.dataset, cfg.test_dataloader.dataset
    if pair.data == 'imagenette':
        load, pack = dict(type='LoadImageFromFile'), dict(type='PackInputs')
        crop = dict(type='RandomResizedCrop', scale=pair.size, crop_ratio_range=(0.5, 1))
        training.pipeline = [load, crop, dict(type='RandomFlip', prob=0.5), pack]
        resize = dict(type='ResizeEdge', scale=pair.size * 8 // 7)
        scored.pipeline = [load, resize, dict(type='CenterCrop', crop_size=pair.size), pack]
    training.indices = subset(root, 'training', pair.images)
    scored.indices = subset(root, 'testing', SCORED_IMAGES)
    in_process = dict(batch_size=BATCH_SIZE, num_workers=0, persistent_workers=False)
    schedule = dict(shape='cosine', warmup_epochs=1, max_warmup=0.1, convert_to_iter_based=True)
    return Config(
        dict(
            default_scope='mmpretrain',
            model=cfg.model,
            train_dataloader=dict(cfg.train_dataloader, **in_process),
            test_dataloader=dict(cfg.test_dataloader, **in_process),
            test_evaluator=cfg.test_evaluator,
            train_cfg=dict(by_epoch=True, max_epochs=pair.epochs),
            test_cfg={},
            optim_wrapper=dict(optimizer=pair.optimizer),
            param_scheduler=dict(type='mmhybrid.WarmupDecayLR', **schedule),
            default_hooks=dict(checkpoint=None, logger=dict(type='LoggerHook', interval=100)),
            log_processor=dict(window_size=100),
            randomness=dict(seed=seed),
        )
    )


def measure(name: str, pair: Pair, root: Path, seed: int) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as work_dir:
        cfg = short_config(name, pair, root, seed)
        cfg.work_dir = work_dir
        runner = Runner.from_cfg(cfg)
        # The baselines get the layout that our backbones choose for themselves.
        runner.model.to(memory_format=torch.channels_last)
        images = len(runner.train_dataloader.dataset)
        start = time.process_time()
        runner.train()
        seconds = time.process_time() - start
        return dict(
            data=pair.data,
            size=pair.size,
            images=images,
            epochs=pair.epochs,
            seed=seed,
            top1=runner.test()['accuracy/top1'],
            scored_images=len(runner.test_dataloader.dataset),
            parameters=count_parameters(runner.model),
            macs=count_macs(runner.model, torch.zeros(1, 3, pair.size, pair.size)),
            images_per_second=images * pair.epochs / seconds,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--cifar10', type=Path, required=True, help='train/ and test/ folders')
    parser.add_argument('--imagenette', type=Path, required=True, help='train/ and val/ folders')
    parser.add_argument('--families', nargs='+', choices=PAIRS, default=list(PAIRS))
    parser.add_argument('--seed', type=int, default=0)
    parser.add_argument('--out', type=Path, default=Path('docs/results/backbone_learning.json'))
    args = parser.parse_args()
    keep_freed_memory()
    for family in args.families:
        pair = PAIRS[family]
        runs = {n: measure(n, pair, getattr(args, pair.data), args.seed) for n in pair.models}
        earlier = json.loads(args.out.read_text()) if args.out.exists() else {}
        write_json(args.out, {**earlier, family: runs})


if __name__ == '__main__':
    main()
