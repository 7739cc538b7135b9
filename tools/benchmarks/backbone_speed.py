"""Our classifiers beside timm's of about the same cost, in one run.

Every model has 1000 classes and gets channels-last input, and the models take turns, so that a
change in the machine's load falls on all alike. Times are CPU time: run it on one thread.
"""

import argparse
import time
from pathlib import Path
from typing import Any

import timm
import torch
from mmengine import Config
from mmengine.registry import MODELS, init_default_scope
from torch import nn

from mmhybrid.analysis.cost import count_macs, count_parameters, latency
from mmhybrid.core.files import write_json
from mmhybrid.core.zoo import find_config
from mmhybrid.engine.hardware import keep_freed_memory

ROUNDS = 3
MODELS_TO_TIME = (
    *('cirnet-small_mini-imagenet', 'timm/mobilenetv2_050', 'timm/ghostnet_100'),
    *('cirnet-large_mini-imagenet', 'b2se-mobilenet-v2_in1k', 'timm/mobilenetv2_100'),
    *('timm/ghostnet_130', 'fusenet-t_in1k', 'timm/mobilevit_xs'),
    *('fusenet-s_in1k', 'timm/mobilevit_s', 'fct_flowers102', 'timm/resnet34'),
)


def build(name: str) -> nn.Module:
    if name.startswith('timm/'):
        return timm.create_model(name.removeprefix('timm/'))
    cfg = Config.fromfile(find_config(name))
    cfg.model.head.num_classes = 1000
    return MODELS.build(cfg.model)


def time_once(model: nn.Module, batch: torch.Tensor) -> tuple[float, float]:
    """The seconds to infer one image, and for a forward and backward pass of each image."""
    settings: dict[str, Any] = dict(warmup=1, clock=time.process_time)
    model.eval()
    with torch.no_grad():
        inference = latency(lambda: model(batch[:1]), repeats=5, **settings)
    model.train()
    step = latency(lambda: model(batch).square().mean().backward(), repeats=1, **settings)
    return inference, step / len(batch)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--out', type=Path, default=Path('docs/results/backbone_speed.json'))
    parser.add_argument('--size', type=int, default=224)
    parser.add_argument('--batch-size', type=int, default=4, help='for training')
    args = parser.parse_args()
    keep_freed_memory()
    init_default_scope('mmpretrain')
    layout: dict[str, Any] = dict(memory_format=torch.channels_last)
    models = {name: build(name).to(**layout) for name in MODELS_TO_TIME}
    batch = torch.randn(args.batch_size, 3, args.size, args.size).to(**layout)
    rounds = torch.tensor([[time_once(m, batch) for m in models.values()] for _ in range(ROUNDS)])
    results = {
        name: dict(
            parameters=count_parameters(model),
            macs=count_macs(model, batch[:1]),
            inference_ms=1000 * inference,
            training_images_per_second=1 / training,
        )
        for (name, model), (inference, training) in zip(
            models.items(), rounds.median(0).values.tolist()
        )
    }
    versions = dict(torch=torch.__version__, timm=timm.__version__)
    write_json(args.out, dict(versions, threads=torch.get_num_threads(), models=results))


if __name__ == '__main__':
    main()
