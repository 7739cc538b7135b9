"""Scoring VOC2007 test from a cold start, with the same weights in our detector and in stock parts.

Then the metric alone, on the detections of that run, against MMDetection's ``eval_map``.
"""

import argparse
import pickle
import re
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock

CONFIG = 'yolov3-tiny_cat_voc07'


def command_keeping_detections(arguments: list[str]) -> None:
    from mmhybrid.apis import scoring
    from mmhybrid.cli import main

    with mock.patch.object(scoring, 'score_detections', wraps=scoring.score_detections) as spy:
        try:
            main(arguments)
        finally:
            Path('detections.pkl').write_bytes(pickle.dumps(spy.call_args.args))


def commands(coco: Path, data: Path, scratch: Path) -> dict[str, list[Any]]:
    """Each scores the COCO weights, cut down to VOC's classes."""
    from trainers import HERE

    from mmhybrid.apis.host_tools import host_tool
    from mmhybrid.deploy.building import build_model
    from mmhybrid.engine import model_file, settings, transfer

    ours, peer = map(settings.load_config, (CONFIG, HERE / 'stock_yolov3_tiny.py'))
    checkpoint, classes = model_file.read_checkpoint(coco), ours.test_dataloader.dataset.metainfo
    head = (model_file.description(checkpoint) or {})['model']['bbox_head']
    ours.model.bbox_head.update(anchors=head['anchors'], scale_xy=head['scale_xy'])
    ours.test_dataloader.dataset.data_root = peer.test_dataloader.dataset.data_root = str(data)
    peer.model.bbox_head.anchor_generator.base_sizes = head['anchors']
    model = build_model(model_file.model_config(ours, ()))
    transfer.load_fitting(model, checkpoint, classes.classes)
    weights = model.state_dict()
    renamed = {
        name.replace('.convs.', '.convs_bridge.').replace('.predictors.', '.convs_pred.'): tensor
        for name, tensor in weights.items()
    }
    for name, cfg, state in (('ours', ours, weights), ('stock', peer, renamed)):
        cfg.dump(scratch / f'{name}.py')
        model_file.save_model(scratch / f'{name}.pth', state, ours, classes.classes)
    test = sys.executable, host_tool('mmdet', 'test.py')
    command = sys.executable, HERE / 'scoring.py', 'test'
    return {
        'stock parts': [*test, 'stock.py', 'stock.pth'],
        'ours, test.py': [*test, 'ours.py', 'ours.pth'],
        'ours, mmhybrid test': [*command, 'ours.pth', '--data', data],
    }


def time_metric(found: Any, truths: Any, classes: Any) -> str:
    import numpy as np
    from mmdet.evaluation import eval_map
    from timing import interleaved

    from mmhybrid.core.metrics import score_detections

    labels = range(len(classes))
    results = [[np.c_[d.boxes, d.scores][d.labels == c] for c in labels] for d in found]
    annotations = [
        dict(bboxes=t.boxes[~t.difficult], labels=t.labels[~t.difficult])
        | dict(bboxes_ignore=t.boxes[t.difficult], labels_ignore=t.labels[t.difficult])
        for t in truths
    ]
    options = dict(eval_mode='11points', use_legacy_coordinate=True, logger='silent')
    jobs = dict(
        ours=lambda: score_detections(found, truths, classes),
        stock=lambda: eval_map(results, annotations, **options),
    )
    ours, stock = (milliseconds / 1000 for milliseconds in interleaved(jobs, 3).values())
    count = sum(len(d.scores) for d in found)
    return f'{count} detections: {ours:.2f} s, and eval_map {stock:.2f} s ({stock / ours:.1f}x)'


def main() -> None:
    from timing import hardware
    from trainers import finish

    from mmhybrid.evaluation.tables import table

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('coco', type=Path, help="darknet's COCO weights, imported")
    parser.add_argument('--data', type=Path, required=True, help='the VOCdevkit folder')
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        scratch, runs = Path(folder), {}
        for name, command in commands(arguments.coco, arguments.data.absolute(), scratch).items():
            began = time.perf_counter()
            output = finish(command, scratch)
            seconds = time.perf_counter() - began
            found = re.findall(r'voc/mAP: (\S+)', output) or re.findall(r'mAP .*(\d\.\d+)', output)
            runs[name] = seconds, found[0]
        metric = time_metric(*pickle.loads((scratch / 'detections.pkl').read_bytes()))
    stock = runs['stock parts'][0]
    rows = [(name, f'{s:.1f}', f'{stock / s:.2f}', score) for name, (s, score) in runs.items()]
    print(hardware(), table(('', 'seconds', 'times as fast', 'mAP'), *rows), metric, sep='\n')


if __name__ == '__main__':
    command_keeping_detections(sys.argv[1:]) if sys.argv[1:2] == ['test'] else main()
