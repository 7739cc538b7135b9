"""The latency of stock detectors with the stock neck and with ours: python necks.py [ROUNDS]

A whole detector's time varies by more than the gates cost, so the two necks are timed on their own,
and their difference is set against the stock detector's time. NMS is left out, which can only make
the share larger.
"""

import sys
from copy import deepcopy
from functools import partial
from typing import Any

import torch
from timing import hardware, interleaved

from mmhybrid.core.zoo import CONFIGS
from mmhybrid.deploy.building import build_model
from mmhybrid.engine import model_file, settings
from mmhybrid.engine.hardware import keep_freed_memory
from mmhybrid.evaluation.tables import table

# Each example, at the size at which its stock config tests a 4:3 image.
CASES = {
    'retinanet_r50_b-add_coco': (800, 1088),
    'faster-rcnn_r50_b-add_coco': (800, 1088),
    'yolov3_mobilenet-v2_b-cat_coco': (320, 416),
    'yolox_s_b-cat_coco': (640, 640),
    'rtmdet_tiny_b-cat_coco': (640, 640),
}


def measure(name: str, size: tuple[int, int], rounds: int) -> tuple[str, ...]:
    from mmdet.structures import DetDataSample

    ours = model_file.model_config(settings.load_config(CONFIGS / 'drop_in' / f'{name}.py'), ())
    plain, after = deepcopy(ours), deepcopy(ours)
    plain['model']['neck']['type'] = ours['model']['neck']['type'].removeprefix('mmhybrid.Fusion')
    after['model']['neck']['fusion'] = 'a' + plain['model']['neck'].pop('fusion')[1:]
    stock: Any = build_model(plain)
    images, samples = torch.rand(1, 3, *size), [DetDataSample(metainfo=dict(img_shape=size))]
    necks: dict[str, Any] = dict(
        stock=stock.neck, A=build_model(after).neck, B=build_model(ours).neck
    )
    features = stock.backbone(images)
    whole = interleaved({'': partial(stock, images, samples, mode='tensor')}, 3)['']
    # A pyramid at this size is slow, and needs fewer rounds for the same relative error.
    times = interleaved(
        {key: partial(neck, features) for key, neck in necks.items()},
        rounds if whole > 1000 else 5 * rounds,
    )
    added = [f'{(times[key] - times["stock"]) / whole:+.1%}' for key in 'AB']
    return name, f'{whole:.0f}', *(f'{value:.1f}' for value in times.values()), *added


if __name__ == '__main__':
    keep_freed_memory()
    with torch.inference_mode():
        rows = [measure(*case, int([*sys.argv, '9'][1])) for case in CASES.items()]
    print(f'{hardware()}, torch {torch.__version__}, batch 1, milliseconds')
    print(table(('', 'detector', 'stock neck', 'A neck', 'B neck', 'A adds', 'B adds'), *rows))
