import json
import shutil
from pathlib import Path

import pytest
import torch
from mmengine import Config
from mmengine.hooks import Hook
from mmengine.optim import OptimWrapper
from mmengine.runner import Runner
from support import CONFIG, small_config, stock, voc_xml, weights, write_files

import mmhybrid
from mmhybrid.core.images import read_image
from mmhybrid.engine import plan, results
from mmhybrid.engine.model_file import read_checkpoint
from mmhybrid.engine.schedule import WarmupDecayLR


def rate_of(work_dir):
    checkpoint = read_checkpoint(results.epoch_checkpoints(Path(work_dir))[-1])
    return checkpoint['optimizer']['param_groups'][0]['initial_lr']


def test_a_run_learns_and_leaves_its_pictures(trained):
    history = json.loads((trained / results.HISTORY).read_text())
    assert history[-1]['loss'] < 0.7 * history[0]['loss']
    assert history[-1]['voc/mAP'] > 0.25
    score = mmhybrid.test(trained / results.FINAL, trained / 'data')
    assert score.value == pytest.approx(history[-1]['voc/mAP'], abs=1e-4)
    for name in (results.CURVES, results.PRECISION_RECALL, results.PREDICTIONS):
        assert read_image(trained / name).std() > 5
    assert not (trained / results.BEST).exists()  # It would have been chosen on the test split.


def test_the_final_weights_are_the_moving_average(shapes, tmp_path):
    cfg = Config.fromfile(small_config(tmp_path, shapes))
    cfg.work_dir, cfg.default_hooks.average.window = str(tmp_path), 0.5
    runner, name, seen = Runner.from_cfg(cfg), 'bbox_head.predictors.0.bias', []

    class Watch(Hook):
        def after_train_iter(self, runner, **_):
            seen.append(runner.model.state_dict()[name].clone())

    runner.register_hook(Watch())
    runner.train()
    average = seen[0]
    for step, value in enumerate(seen):
        average = average + (value - average) / (1 + 0.5 * step)
    torch.testing.assert_close(weights(tmp_path / 'final.pth')[name], average)
    assert not torch.allclose(average, seen[-1])


def test_the_stock_flags_and_accumulation(shapes, tmp_path):
    config = small_config(tmp_path, shapes)
    stock('train.py', config, '--work-dir', tmp_path / 'a', '--amp', '--auto-scale-lr')
    assert rate_of(tmp_path / 'a') == pytest.approx(0.002 * 4 / 64)
    options = 'optim_wrapper.accumulative_counts=2', 'optim_wrapper.optimizer.lr=0.0123'
    stock('train.py', config, '--work-dir', tmp_path / 'a', '--cfg-options', *options)
    assert rate_of(tmp_path / 'a') == 0.0123
    assert read_checkpoint(tmp_path / 'a' / 'epoch_2.pth')['optimizer']['state'][0]['step'] == 4
    (earlier,) = tmp_path.glob('a/before_*')  # The second run moved the first aside.
    assert rate_of(earlier) == pytest.approx(0.002 * 4 / 64)


def test_bf16_trains(shapes, tmp_path):
    config, options = small_config(tmp_path, shapes), {'train_dataloader.dataset.indices': 4}
    finals = [
        mmhybrid.train(
            config, None, tmp_path / p, cfg_options=options | {'optim_wrapper.precision': p}
        )
        for p in ('fp32', 'bf16')
    ]
    full, half = (json.loads((f.parent / 'history.json').read_text())[0]['loss'] for f in finals)
    assert half != full
    assert half == pytest.approx(full, rel=0.05)


def test_an_ordinary_pipeline_is_used_and_not_augmented_again(shapes, tmp_path, monkeypatch):
    monkeypatch.setattr('mmhybrid.data.augment.BatchAugment.forward', None)
    pipeline = """
train_dataloader['dataset']['pipeline'] = [
    dict(type='LoadImageFromFile'),
    dict(type='LoadAnnotations', with_bbox=True),
    dict(type='RandomResize', scale=[(50, 50), (80, 80)], keep_ratio=True),
    dict(type='RandomFlip', prob=0.5),
    dict(type='Pad', size_divisor=2),
    dict(type='PackDetInputs'),
]"""
    final = mmhybrid.train(small_config(tmp_path, shapes, pipeline), work_dir=tmp_path, epochs=4)
    history = json.loads((final.parent / 'history.json').read_text())
    assert history[-1]['loss'] < history[0]['loss']


def test_07_plus_12_joins_the_years_under_darknets_recipe(run, shapes, tmp_path):
    for year in ('VOC2007', 'VOC2012'):
        shutil.copytree(shapes, tmp_path / 'devkit' / year)
    (tmp_path / 'devkit/VOC2012/ImageSets/Main/test.txt').unlink()
    output = run(
        'train', 'yolov3-tiny_b-cat_darknet_voc0712', '--data=devkit', '--epochs=1', '--size=32'
    )
    assert '32 images, 1 steps of 1 x 64' in output
    assert '7 images of the test split' in output


@pytest.mark.parametrize('count', [1, 2, 21])
def test_any_number_of_oddly_named_classes(run, tmp_path, count):
    names = ['$\\frac{{x}}$ &lt;b&gt;', "=1+1 猫's {{fileDirname}}", *(f'_{i}' for i in range(19))][
        :count
    ]
    files = {f'{i}.xml': voc_xml(*((name, 5, 5, 30, 25) for name in names)) for i in range(5)}
    data = write_files(tmp_path / 'my data', files | {f'{i}.png': None for i in range(5)})
    shown = sorted(name.replace('&lt;b&gt;', '<b>') for name in names)
    assert 'held out' in run('new', '--data', data, '-o', 'mine.py')
    assert Config.fromfile('mine.py').train_dataloader.dataset.metainfo.classes == tuple(shown)
    small = small_config(tmp_path, 'elsewhere')
    output = run('train', small, '--data', data, '--epochs=1', '--work-dir=run')
    run('test', 'run/final.pth', '--data', data, '--json', 'score.json')
    assert list(json.loads(Path('score.json').read_text())['AP']) == shown
    assert all(name in output for name in shown)


def test_a_new_config_runs_under_stock_train(run, shapes, tmp_path):
    run('new', '--data', shapes, '-o', 'mine.py')
    assert 'exists' in run('new', '--data', shapes, '-o', 'mine.py', status=1)
    assert len(Path('mine.py').read_text().splitlines()) < 30
    anchors = torch.tensor(Config.fromfile('mine.py').model.bbox_head.anchors)
    assert 0.1 * 416 < anchors.min() < anchors.max() < 0.6 * 416  # The shapes span 0.2 to 0.42.
    options = [
        'train_cfg.max_epochs=1',
        'train_dataloader.dataset.size=32',
        'val_dataloader.dataset.indices=1',
    ]
    stock('train.py', 'mine.py', '--cfg-options', *options)
    assert mmhybrid.load('work_dirs/mine/final.pth').classes == ('circle', 'square', 'triangle')


def test_the_best_checkpoint_needs_a_validation_split_of_its_own(shapes, tmp_path):
    lists = shutil.copytree(shapes, tmp_path / 'data') / 'ImageSets' / 'Main'
    names = (lists / 'trainval.txt').read_text().split()
    (lists / 'trainval.txt').unlink()
    write_files(lists, {'train.txt': '\n'.join(names[:12]), 'val.txt': '\n'.join(names[12:])})
    mmhybrid.train(small_config(tmp_path, tmp_path / 'data'), work_dir=tmp_path, epochs=10)
    scores = [row.get('voc/mAP', 0) for row in json.loads((tmp_path / 'history.json').read_text())]
    best = mmhybrid.test(tmp_path / 'best.pth', tmp_path / 'data', 'val').value
    assert best == pytest.approx(max(scores), abs=1e-5)
    assert best > 0


def test_fine_tuning_keeps_what_fits_and_says_so(run, trained, tmp_path):
    files = {
        f'{i}.xml': voc_xml(('Triangle', 5, 5, 20, 20), ('zebra', 9, 9, 30, 30)) for i in range(5)
    }
    data = write_files(tmp_path / 'data', files | {f'{i}.png': None for i in range(5)})
    arguments = ['--data', data, '--epochs=1', '--size=32', '--load', trained / 'final.pth']
    arguments += ['--work-dir=run', '--cfg-options', 'optim_wrapper.optimizer.lr=0']
    output = run('train', 'yolov3-tiny_a-add_voc07', *arguments)
    assert read_checkpoint(Path('run/epoch_1.pth'))['message_hub']['runtime_info']['fine_tuning']
    assert '1 of 2 classes, matched by name' in output
    assert 'start afresh: neck.laterals.0.conv' in output
    old, new = weights(trained / 'final.pth'), weights('run/final.pth')
    assert torch.equal(*(state['backbone.stem.0.conv.weight'] for state in (old, new)))
    old, new = (
        state['bbox_head.predictors.1.weight'].unflatten(0, (3, -1)) for state in (old, new)
    )
    assert torch.equal(new[:, :6], old[:, [0, 1, 2, 3, 4, 7]])


def test_stock_test_refuses_a_checkpoint_of_another_model(trained, tmp_path):
    changes = {
        'model.neck.fusion=cat': 'does not fit',
        'model.bbox_head.scale_xy=1.0': 'other anchors',
        'test_dataloader.dataset.metainfo.classes=(square,circle,triangle)': 'has the classes',
    }
    for change, cause in changes.items():
        arguments = trained / f'{CONFIG}.py', trained / 'final.pth', '--work-dir', tmp_path
        with pytest.raises(mmhybrid.InputError, match=cause):
            stock('test.py', *arguments, '--cfg-options', change)


def rates(epochs, **options):
    optimizer = OptimWrapper(torch.optim.SGD([torch.zeros(1, requires_grad=True)], 0.001))
    scheduler, values = WarmupDecayLR(optimizer, epochs, 100, **options), []
    for _ in range(epochs * 100):
        values.append(optimizer.get_lr()['lr'][0])
        optimizer.step()
        scheduler.step()
    return values


def test_darknets_schedule():
    values = rates(100, shape='steps', milestones=(0.8, 0.9), warmup_iters=1000, warmup_power=4)
    picked = [values[step] for step in (499, 999, 7999, 8000, 9000)]
    assert picked == pytest.approx([0.001 * 0.5**4, 0.001, 0.001, 0.0001, 0.00001])


def test_short_runs_and_small_sets_adapt():
    values = rates(2, warmup_epochs=3)
    assert values.index(max(values)) == 19
    assert values[100] == pytest.approx(0.0005)
    cases = [
        (292, 'cpu', 1),
        (5011, 'cpu', 1),
        (292, 'cuda', 1),
        (5011, 'cuda', 1),
        (5011, 'cuda', 4),
    ]
    assert [plan.batch_size(*case) for case in cases] == [8, 16, 8, 64, 16]
