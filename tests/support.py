"""Helpers that several test files share."""

import json
import runpy
import subprocess
import sys
from pathlib import Path
from unittest import mock

import cv2
import numpy as np

from mmhybrid.apis.host_tools import host_tool
from mmhybrid.core import annotations
from mmhybrid.deploy.building import build_model
from mmhybrid.engine import model_file, settings

CONFIG = 'yolov3-tiny_b-cat_voc07'

# The real neck, head and recipe on a backbone of a few thousand weights, for tests of the engine.
SMALL_CONFIG = """
_base_ = 'mmhybrid::yolov3_tiny/yolov3-tiny_b-cat_voc07.py'
__data = dict(data_root={root!r}, metainfo=dict(classes=('circle', 'square', 'triangle')))
train_dataloader = dict(batch_size=4, dataset=dict(__data, size=64))
__pipeline = _base_.test_dataloader.dataset.pipeline
__pipeline[1].scale = (64, 64)
val_dataloader = dict(dataset=dict(__data, pipeline=__pipeline))
test_dataloader = dict(dataset=dict(__data, pipeline=__pipeline))
model = dict(
    backbone=dict(
        type='mmdet.CSPDarknet', widen_factor=0.125, deepen_factor=0.1, out_indices=(3, 4),
        norm_cfg=dict(type='BN'),
    ),
    neck=dict(channels=16),
    test_cfg=dict(score_thr=0),  # So that a few steps give a score above zero.
    bbox_head=dict(
        num_classes=3, channels=(16, 16), anchors=[[(14, 14), (18, 18)], [(22, 22), (27, 27)]]
    ),
)
train_cfg = dict(max_epochs=2)
"""


def small_config(folder, data, extra=''):
    path = Path(folder, 'small.py')
    path.write_text(SMALL_CONFIG.format(root=str(data)) + extra)
    return path


def build(config=CONFIG, **options):
    cfg = settings.load_config(config)
    cfg.merge_from_dict(options)
    return build_model(model_file.model_config(cfg, ()))


def weights(path):
    return model_file.read_checkpoint(Path(path))['state_dict']


def python(*arguments, cwd=None, status=0, **options):
    """A fresh process. Returns its stdout and stderr."""
    command = [sys.executable, *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=600, **options)
    assert done.returncode == status, done.stdout[-3000:] + done.stderr[-3000:]
    return done.stdout, done.stderr


def stock(tool, *arguments):
    """MMDetection's own train.py or test.py, in this process."""
    path = str(host_tool('mmdet', tool))
    with (
        mock.patch.object(sys, 'argv', [path, *map(str, arguments)]),
        mock.patch.dict('os.environ'),
    ):
        runpy.run_path(path, run_name='__main__')


def logged_scores(work_dir):
    """What the last stock test.py into a folder scored."""
    return json.loads(sorted(Path(work_dir).glob('2*/2*.json'))[-1].read_text())


def voc_xml(*objects, size=(40, 30), extra=''):
    """Objects are (name, xmin, ymin, xmax, ymax), then any more XML."""
    text = '<annotation>{}<size><width>{}</width><height>{}</height></size>'.format(extra, *size)
    for name, xmin, ymin, xmax, ymax, *more in objects:
        text += (
            f'\n<object>{"".join(more)}<name>{name}</name><bndbox><xmin>{xmin}</xmin>'
            f'<ymin>{ymin}</ymin><xmax>{xmax}</xmax><ymax>{ymax}</ymax></bndbox></object>'
        )
    return text + '\n</annotation>'


def write_files(root, files):
    """Text, bytes or pixels under each name. None is a 40 x 30 image of noise."""
    for index, (name, content) in enumerate(files.items()):
        path = Path(root, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        if content is None:
            content = np.random.default_rng(index).integers(0, 256, (30, 40, 3), np.uint8)
        if isinstance(content, np.ndarray):
            content = cv2.imencode(path.suffix.lower(), content)[1].tobytes()
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return Path(root)


def convert(source, root, format, limit=None):
    """A VOC folder's trainval and test splits, as a COCO or a YOLO folder with train and test."""
    folder = annotations.open_folder(source)
    classes, files = folder.classes(), {}
    for split, name in (('trainval', 'train'), ('test', 'test')):
        categories = [dict(id=index + 1, name=name) for index, name in enumerate(classes)]
        coco = dict(info={}, images=[], annotations=[], categories=categories)
        for index, record in enumerate(folder.read(split)[0][:limit]):
            files[f'images/{name}/{record.image.name}'] = record.image.read_bytes()
            size = dict(width=record.width, height=record.height)
            coco['images'].append(dict(id=index, file_name=record.image.name, **size))
            lines = []
            for (x1, y1, x2, y2), label in zip(
                record.boxes.tolist(), map(classes.index, record.names)
            ):
                bbox = [x1, y1, x2 - x1, y2 - y1]
                ids = dict(id=len(coco['annotations']) + 1, image_id=index, category_id=label + 1)
                coco['annotations'].append(dict(ids, bbox=bbox, area=bbox[2] * bbox[3], iscrowd=0))
                values = np.divide([(x1 + x2) / 2, (y1 + y2) / 2, *bbox[2:]], [*size.values()] * 2)
                lines.append(' '.join([str(label), *(f'{value:.8f}' for value in values)]))
            if format == 'yolo':
                files[f'labels/{name}/{record.image.stem}.txt'] = '\n'.join(lines)
        if format == 'coco':
            files[f'annotations/instances_{name}.json'] = json.dumps(coco)
    if format == 'yolo':
        files['data.yaml'] = f'names: {json.dumps(classes)}'
    return write_files(root, files)
