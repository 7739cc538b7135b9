"""The example configs and the guide's snippets, through MMDetection's own tools."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
import torch
from mmengine import Config
from support import convert, logged_scores, stock, weights

import mmhybrid
from mmhybrid.core.zoo import CONFIGS
from mmhybrid.engine import settings

GUIDE = Path(__file__).parents[2] / 'docs' / 'drop_in.md'
SIZES = ('scale', 'img_scale', 'crop_size', 'size', 'border', 'random_size_range')


def make_small(cfg, data):
    """Two steps on a fifth of the image size, from scratch, on COCO-format data."""
    for part in list(settings.dicts_in(dict(cfg))):
        for key in part.keys() & SIZES:
            sizes = torch.tensor(part[key]).div(160).round().mul(32).int().tolist()
            part[key] = list(map(tuple, sizes)) if isinstance(sizes[0], list) else tuple(sizes)
        if (part.get('init_cfg') or {}).get('type') == 'Pretrained':
            part.update(init_cfg=None, norm_eval=False, frozen_stages=-1)
        for key in part.keys() & {'num', 'max_per_img'}:
            part[key] = 32
        if 'times' in part:
            part['times'] = 1
        if 'score_thr' in part:
            part.update({key: 0 for key in part.keys() & {'score_thr', 'conf_thr'}})
    categories = json.loads((data / 'annotations/instances_test.json').read_text())['categories']
    settings.set_classes(cfg, [category['name'] for category in categories])
    for role, dataset in settings.datasets(cfg):
        split = 'train' if role == 'training' else 'test'
        dataset.update(data_root=str(data), ann_file=f'annotations/instances_{split}.json')
        dataset.data_prefix = dict(img=f'images/{split}')
    for loader in settings.LOADERS:
        cfg[loader].update(batch_size=2, num_workers=0, persistent_workers=False)
    cfg.test_evaluator.ann_file = str(data / 'annotations/instances_test.json')
    cfg.val_cfg = cfg.val_dataloader = cfg.val_evaluator = None
    cfg.train_cfg.max_epochs = 1
    cfg.default_hooks.checkpoint.save_optimizer = False
    cfg.custom_hooks = [hook for hook in cfg.get('custom_hooks', ()) if 'Switch' not in hook.type]
    cfg.param_scheduler, cfg.optim_wrapper.optimizer.lr, cfg.randomness = None, 1e-4, dict(seed=0)
    for unused in cfg.keys() & {'tta_pipeline', 'train_pipeline', 'test_pipeline', 'train_dataset'}:
        cfg.pop(unused)
    del cfg.visualizer.name  # Under one name, runs in one process would share a log.


@pytest.mark.parametrize(
    'example', sorted(CONFIGS.glob('drop_in/*.py')), ids=lambda path: path.stem
)
def test_each_example_trains_and_is_scored(example, shared_data, tmp_path):
    cfg = Config.fromfile(example)
    make_small(cfg, convert(shared_data / 'voc2007-sample', tmp_path / 'data', 'coco', limit=4))
    cfg.dump(config := tmp_path / 'small.py')
    stock('train.py', config, '--work-dir', tmp_path / 'train')
    (log,) = tmp_path.glob('train/*/vis_data/scalars.json')
    losses = json.loads(log.read_text().splitlines()[-1])
    assert math.isfinite(losses['loss'])
    assert ('loss_orthonormal' in losses) == ('b2se' in example.stem)
    checkpoint = tmp_path / 'train' / 'epoch_1.pth'
    if torch.__version__ >= '2.6':  # An older one cannot read MMEngine's log history safely.
        assert any(tensor.any() for name, tensor in weights(checkpoint).items() if 'gates' in name)
        assert (
            mmhybrid.load(checkpoint, config=config)(np.zeros((40, 60), np.uint8), 0).boxes.ndim
            == 2
        )
    stock('test.py', config, checkpoint, '--work-dir', tmp_path / 'test')
    assert 0 <= logged_scores(tmp_path / 'test')['coco/bbox_mAP'] <= 1
    checkpoint.unlink()


def test_the_guides_snippets_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    snippets = re.findall(r'```python\n(.*?)```', GUIDE.read_text(), re.S)
    scope = {}
    for snippet in snippets:
        if named := re.match(r'# (\S+\.py)\n', snippet):
            Path(named[1]).write_text(snippet)
        else:
            exec(snippet, scope)
    assert scope['missing']
    assert all('gates' in name for name in scope['missing'])
    assert Path('gates.png').stat().st_size > 10_000
    other = scope['MODELS'].build(Config.fromfile('my_cirnet_yolox.py').model)
    assert len(other.extract_feat(torch.rand(2, 3, 72, 72))) == 3


def test_a_stock_detector_goes_through_our_commands(run, shapes):
    example = CONFIGS / 'drop_in' / 'yolov3_mobilenet-v2_b-cat_coco.py'
    options = [
        'model.backbone.init_cfg=None',
        'train_dataloader.dataset.times=1',
        'train_dataloader.dataset.dataset.indices=2',
        'val_dataloader.dataset.indices=1',
        *(f'{name}_dataloader.num_workers=0' for name in ('train', 'val')),
    ]
    run('train', example, '--data', shapes, '--epochs=1', '--work-dir=r', '--cfg-options', *options)
    assert 'triangle' in run('test', 'r/final.pth', '--data', shapes)
    run('gates', 'r/final.pth', shapes / 'JPEGImages' / '000000.jpg', '-o', 'gates.png')
    assert Path('gates.png').exists()
    assert 'only our detectors' in run('export', 'r/final.pth', '-o', 'm.onnx', status=1)
