"""Interruptions, full disks, several processes and hostile checkpoints."""

import errno
import gc
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
import torch
from support import logged_scores, python, small_config, stock, weights

import mmhybrid
from mmhybrid import InputError
from mmhybrid.data.store import ImageStore
from mmhybrid.engine import model_file
from mmhybrid.engine.hooks import ConsoleHook

TOOLS = Path(__file__).parents[2] / 'tools'


@pytest.fixture(scope='module')
def unbroken(shapes, tmp_path_factory):
    """The config, and the folder of a four-epoch run with nothing in its way."""
    folder = tmp_path_factory.mktemp('unbroken')
    config = small_config(folder, shapes, "train_cfg['max_epochs'] = 4")
    return config, mmhybrid.train(config, work_dir=folder / 'run').parent


def assert_same_run(folder, other):
    torch.testing.assert_close(
        *(weights(Path(f, 'final.pth')) for f in (folder, other)), rtol=0, atol=0
    )


def test_a_finished_run_gives_its_images_back(unbroken, tmp_path):
    def stores():
        return sum(type(thing) is ImageStore for thing in gc.get_objects())

    gc.collect()
    before = stores()
    mmhybrid.train(unbroken[0], work_dir=tmp_path, epochs=1)
    assert stores() == before


def test_a_seed_decides_the_result(unbroken, tmp_path):
    other = weights(mmhybrid.train(unbroken[0], work_dir=tmp_path, seed=1))
    assert not torch.equal(
        *(w['neck.reduce.conv.weight'] for w in (other, weights(unbroken[1] / 'final.pth')))
    )


def test_ctrl_c_then_resume_in_a_moved_folder_equals_an_unbroken_run(run, unbroken, monkeypatch):
    def interrupt(self, runner, *args, **kwargs):
        if runner.iter == 9:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(ConsoleHook, 'after_train_iter', interrupt)
        assert '--resume' in run('train', unbroken[0], '--work-dir=a', status=130)
    assert 'holds an earlier run' in run('train', unbroken[0], '--work-dir=a', status=1)
    Path('a').rename('b')
    assert 'epoch 2/4  loss' not in run('train', unbroken[0], '--work-dir=b', '--resume')
    assert_same_run('b', unbroken[1])
    losses = [
        [row['loss'] for row in json.loads(Path(f, 'history.json').read_text())]
        for f in ('b', unbroken[1])
    ]
    assert losses[0] == losses[1]


def test_a_kill_while_saving_loses_nothing(unbroken, tmp_path):
    command = [sys.executable, '-m', 'mmhybrid', 'train', unbroken[0], '--work-dir', tmp_path]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None and not (tmp_path / '.epoch_2.pth.partial').exists():
            time.sleep(0.001)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    mmhybrid.train(unbroken[0], work_dir=tmp_path, resume=True)
    assert_same_run(tmp_path, unbroken[1])


def test_a_full_disk_loses_no_earlier_checkpoint(run, unbroken, monkeypatch):
    real = os.fsync

    def fail_in_epoch_three(descriptor):
        if Path('a/.epoch_3.pth.partial').exists():
            os.ftruncate(descriptor, 1000)
            raise OSError(errno.ENOSPC, 'No space left on device')
        real(descriptor)

    arguments = (
        'train',
        unbroken[0],
        '--work-dir=a',
        '--cfg-options',
        'default_hooks.checkpoint.max_keep_ckpts=1',
    )
    with monkeypatch.context() as patch:
        patch.setattr(os, 'fsync', fail_in_epoch_three)
        assert 'No space left' in run(*arguments, status=1)
    assert [path.name for path in Path('a').rglob('*.pth')] == ['epoch_2.pth']
    run(*arguments, '--resume')
    assert_same_run('a', unbroken[1])


def test_a_loss_that_is_not_finite_stops_the_run(run, unbroken):
    options = '--work-dir=a', '--cfg-options', 'optim_wrapper.optimizer.lr=1e30'
    assert 'finite' in run('train', unbroken[0], *options, status=1)
    assert not list(Path('a').rglob('*.pth'))


IN_STEP = """
from mmengine.dist import all_gather
from mmengine.hooks import Hook
from mmengine.registry import HOOKS

@HOOKS.register_module()
class InStep(Hook):
    def after_train_epoch(self, runner):
        assert runner.world_size == 2
        for parameter in runner.model.parameters():
            first, second = all_gather(parameter.detach().contiguous())
            assert first.equal(second)
        assert len(runner.train_dataloader) == 2  # 15 images, shared out in fours.
"""


def test_two_processes_stay_in_step_and_score_as_one_does(shapes, tmp_path):
    (tmp_path / 'in_step.py').write_text(IN_STEP)
    extra = """
custom_imports = dict(imports=['in_step'])
custom_hooks = [dict(type='InStep')]
train_dataloader['dataset']['indices'] = 15
train_cfg = dict(max_epochs=20, val_interval=20)
default_hooks = dict(checkpoint=dict(interval=20))
"""
    config = small_config(tmp_path, shapes, extra)
    with socket.create_server(('127.0.0.1', 0)) as free:
        port = str(free.getsockname()[1])
    env = dict(os.environ, PYTHON=sys.executable, PORT=port, PYTHONPATH=str(tmp_path))
    command = [TOOLS / 'dist_train.sh', config, '2', '--work-dir', 'run']
    done = subprocess.run(
        command, cwd=tmp_path, env=env, capture_output=True, text=True, timeout=600
    )
    assert done.returncode == 0, done.stderr[-3000:]
    alone = mmhybrid.test(tmp_path / 'run' / 'final.pth', shapes).value  # 7 images.
    assert alone > 0
    assert json.loads((tmp_path / 'run' / 'history.json').read_text())[-1]['voc/mAP'] == alone
    launch = '-m', 'torch.distributed.run', '--nproc_per_node=2', f'--master_port={port}'
    arguments = config, 'run/final.pth', '--launcher=pytorch', '--work-dir=scored'
    python(*launch, TOOLS / 'test.py', *arguments, cwd=tmp_path, env=env)
    assert logged_scores(tmp_path / 'scored')['voc/mAP'] == alone


class Touch:
    def __reduce__(self):
        return open, ('ran', 'w')


def test_a_pickled_object_is_refused_everywhere(run, unbroken, shapes):
    torch.save(dict(state_dict={'a': torch.zeros(1)}, meta=Touch()), 'bad.pth')
    Path('resumed').mkdir()
    Path('resumed/epoch_1.pth').write_bytes(Path('bad.pth').read_bytes())
    assert 'refused' in run('test', 'bad.pth', '--data', shapes, status=1)
    assert 'refused' in run('train', unbroken[0], '--load=bad.pth', status=1)
    assert 'refused' in run('train', unbroken[0], '--work-dir=resumed', '--resume', status=1)
    pretrained = {'model.backbone.init_cfg': dict(type='Pretrained', checkpoint='bad.pth')}
    with pytest.raises(Exception, match=r'(?i)weights.only|pickled'):
        mmhybrid.train(unbroken[0], cfg_options=pretrained)
    assert not Path('ran').exists()


def test_a_config_text_in_a_checkpoint_is_never_executed(run, unbroken, shapes):
    checkpoint = model_file.read_checkpoint(unbroken[1] / 'epoch_3.pth')
    checkpoint['meta'].update(dict.fromkeys(('cfg', 'config'), 'open("ran", "w")'))
    model_file.write_checkpoint(Path('a/epoch_3.pth'), checkpoint)
    run('test', 'a/epoch_3.pth', '--data', shapes)
    run('train', unbroken[0], '--work-dir=a', '--resume')
    stock('train.py', unbroken[0], '--work-dir=b', '--resume', 'a/epoch_3.pth')
    assert not Path('ran').exists()
    assert_same_run('b', unbroken[1])


def altered(source, path, change):
    checkpoint = model_file.read_checkpoint(source / 'final.pth')
    description = json.loads(checkpoint['meta']['mmhybrid'])
    change(description)
    checkpoint['meta']['mmhybrid'] = json.dumps(description)
    model_file.write_checkpoint(path, checkpoint)
    return path


@pytest.mark.parametrize(
    ('change', 'cause'),
    [
        (
            lambda d: d['model'].update(backbone=dict(type='io.open', file='ran', mode='w')),
            'refused',
        ),
        (lambda d: d['model']['neck'].update(norm_cfg=dict(type='mmdet.os.system')), 'refused'),
        (lambda d: d['model'].update(type='KnowledgeDistillationSingleStageDetector'), 'refused'),
        (lambda d: d['model'].update(backbone=dict(type='CameraMotionCompensation')), 'refused'),
        (lambda d: d['model'].update(_scope_='this'), 'refused'),
        (lambda d: d.update(scope='this'), 'refused'),
        (
            lambda d: d['test_pipeline'].insert(1, dict(type='io.open', file='ran', mode='w')),
            'refused',
        ),
        (lambda d: d.update(format_version=2), 'upgrade mmhybrid'),
    ],
)
def test_only_registered_types_are_built(unbroken, tmp_path, monkeypatch, change, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match=cause):
        mmhybrid.load(altered(unbroken[1], tmp_path / 'a.pth', change))
    assert not Path('ran').exists()


def test_init_cfg_and_custom_imports_in_a_model_file_are_ignored(unbroken, tmp_path):
    def change(description):
        description['custom_imports'] = dict(imports=['no_such_module'])
        description['model']['backbone']['init_cfg'] = dict(type='io.open')

    assert len(mmhybrid.load(altered(unbroken[1], tmp_path / 'a.pth', change)).classes) == 3
