"""MMPreTrain's own train.py and test.py run a config of each family on real images."""

import json
import math
import runpy
import sys
from pathlib import Path

import mmpretrain
import pytest
from mmengine import Config
from mmengine.registry import DefaultScope

from mmhybrid.apis.classifier_data import use_class_folders
from mmhybrid.core.zoo import find_config

TOOLS = Path(mmpretrain.__file__).parent / '.mim' / 'tools'


@pytest.mark.parametrize(
    'name',
    [
        'fusenet-t_in1k',
        'fct_fuse1_flowers102',
        'cirnet-tiny_mini-imagenet',
        'b2se-resnet20_cifar10',
    ],
)
def test_train_then_test(name, shared_data, tmp_path, monkeypatch):
    cfg = Config.fromfile(find_config(name))
    use_class_folders(cfg, shared_data / 'imagenette-sample')
    for key in ('train_dataloader', 'val_dataloader', 'test_dataloader'):
        cfg[key].update(batch_size=2, num_workers=0)
        cfg[key].dataset.indices = 4
        cfg[key].dataset.pipeline.insert(-1, dict(type='Resize', scale=(40, 40)))
    cfg.train_cfg.max_epochs = 1
    cfg.default_hooks.logger.interval = 1
    cfg.work_dir = str(tmp_path)
    cfg.dump(config := str(tmp_path / 'child.py'))

    def run(tool, *arguments):
        monkeypatch.setattr(sys, 'argv', [tool, config, *map(str, arguments)])
        monkeypatch.setenv('LOCAL_RANK', '0')  # The tool would set it for good.
        with DefaultScope.overwrite_default_scope('mmpretrain'):
            runpy.run_path(str(TOOLS / tool), run_name='__main__')

    run('train.py')
    (scalars,) = tmp_path.glob('*/vis_data/scalars.json')
    first, *_, validation = map(json.loads, scalars.read_text().splitlines())
    assert math.isfinite(first['loss'])
    assert ('loss_orthonormal' in first) == name.startswith('b2se')
    run('test.py', tmp_path / 'final.pth', '--out', tmp_path / 'out.json', '--out-item', 'metrics')
    scores = json.loads((tmp_path / 'out.json').read_text())
    assert scores == {key: validation[key] for key in ('accuracy/top1', 'accuracy/top5')}
