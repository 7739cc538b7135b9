"""The GPU's step, as far as a CPU can show it. Tracing is real; no kernels are generated."""

import json
from functools import partial

import pytest
import torch
from support import build, small_config, weights, write_files
from torch.utils._python_dispatch import TorchDispatchMode

import mmhybrid
from mmhybrid.data.batches import Targets
from mmhybrid.engine import settings
from mmhybrid.engine.hooks import checkpoint, info
from mmhybrid.engine.hooks import compile as hook
from mmhybrid.engine.runner import Runner

pytestmark = pytest.mark.skipif(torch.__version__ < '2.4', reason='older versions trace too little')

NANO = dict(type='mmhybrid.CIRNet', arch=dict(stem=8, widths=(12, 16, 20, 24), depths=(1,) * 4))
# Batches of 6, 6 and 4. Mosaic stops half way, and a validation comes between the epochs.
RUN = f"""
model['backbone'] = dict({NANO}, _delete_=True)
model['data_preprocessor'] = dict(mosaic_until=0.5, augment=dict(mixup=0.5))
train_dataloader['batch_size'] = 6
train_cfg['val_interval'] = 1
optim_wrapper = dict(precision='fp32', optimizer=dict(type='SGD', lr=0.001))
"""
FORCED = {'default_hooks.compile.kernels': True}


@pytest.fixture
def compiler(monkeypatch):
    """Gives torch.compile a backend that lists its graphs and calls, and allows no graph break."""
    real = torch.compile

    class Backend:
        def __init__(self):
            self.graphs, self.calls, self.spoil = [], 0, lambda outputs: outputs

        def __call__(self, graph, inputs):
            self.graphs.append(graph)

            def run(*arguments):
                self.calls += 1
                return self.spoil(graph(*arguments))

            return run

    backend = Backend()
    options = dict(backend=backend, fullgraph=True, dynamic=False)
    monkeypatch.setattr(torch, 'compile', lambda function, **_: real(function, **options))
    yield backend
    torch._dynamo.reset()


def train(tmp_path, shapes, name, options=None):
    config = small_config(tmp_path, shapes, RUN)
    final = mmhybrid.train(config, work_dir=tmp_path / name, cfg_options=options)
    return final, next(final.parent.glob('2*/*.log')).read_text()


def test_a_whole_run_takes_two_unbroken_graphs_and_stays_the_plain_run(tmp_path, shapes, compiler):
    plain, _ = train(tmp_path, shapes, 'plain')
    assert not compiler.graphs
    tuned, log = train(tmp_path, shapes, 'tuned', FORCED)
    assert 'Going on without' not in log
    assert len(compiler.graphs) == 2  # The augmentation, and the network with its loss.
    assert compiler.calls == 2 * (1 + 4)  # The check, and each full batch.
    # Once mosaic stops, the plain path draws fewer random numbers.
    first, second = (json.loads((p.parent / 'history.json').read_text())[0] for p in (plain, tuned))
    assert second == pytest.approx(first, rel=1e-4)


def test_an_earlier_run_does_not_use_up_the_next_ones_compilations(tmp_path, shapes, compiler):
    with torch._dynamo.config.patch(cache_size_limit=1):
        for fusion in ('cat', 'a-cat'):
            options = {'model.neck.fusion': fusion, 'train_cfg.max_epochs': 1}
            assert 'Going on without' not in train(tmp_path, shapes, fusion, FORCED | options)[1]
    assert len(compiler.graphs) == 4


@pytest.mark.parametrize('fault', ['loss', 'gradient', 'error'])
def test_a_step_that_is_wrong_or_fails_is_dropped_without_a_trace(
    tmp_path, shapes, compiler, fault
):
    def spoil(outputs):
        if fault == 'error':
            raise RuntimeError('no C compiler')
        change = (lambda x: x.detach() / 2) if fault == 'loss' else (lambda x: x - x.detach())
        return [x + change(x) if x.requires_grad else x for x in outputs]

    compiler.spoil = spoil
    tuned, log = train(tmp_path, shapes, 'tuned', FORCED)
    said = dict(loss='the loss differs', gradient='the gradient of', error='no C compiler')[fault]
    assert 'Going on without fused kernels' in log
    assert said in log
    plain, _ = train(tmp_path, shapes, 'plain')
    torch.testing.assert_close(weights(tuned), weights(plain), atol=0, rtol=0)


@pytest.mark.parametrize('config', ['yolov3-tiny_b-cat_voc07', 'yolov3-tiny_a-add_darknet_voc07'])
def test_both_recipes_trace_whole_and_give_the_plain_loss(config, compiler):
    model, images = build(config).train(), torch.rand(2, 3, 64, 64)
    targets = Targets.pad([torch.tensor([[10.0, 20, 50, 60]])] * 2, [torch.tensor([3])] * 2)
    plain = model.loss(images, targets)
    torch.testing.assert_close(torch.compile(model.loss)(images, targets), plain)


def test_a_classifiers_backbone_is_one_graph_and_its_run_is_the_plain_run(tmp_path, compiler):
    pytest.importorskip('mmpretrain')
    files = dict.fromkeys(f'{name}/{index}.png' for name in 'ab' for index in range(10))
    data = write_files(tmp_path / 'data', files)
    small = {'model.backbone.arch': dict(NANO['arch'], _delete_=True)}
    train = partial(mmhybrid.train, 'cirnet-small_cifar10', data, epochs=1, batch_size=8)
    plain = train(tmp_path / 'plain', cfg_options=small)
    tuned = train(tmp_path / 'tuned', cfg_options=small | FORCED)
    assert (len(compiler.graphs), compiler.calls) == (1, 1 + 2)
    torch.testing.assert_close(weights(tuned), weights(plain))


class HostReads(TorchDispatchMode):
    """Lists the operations that wait for a GPU: their values or shapes come from the data."""

    def __init__(self):
        super().__init__()
        self.found = []

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        by_mask = op is torch.ops.aten.index.Tensor and any(
            index is not None and index.dtype == torch.bool for index in args[1]
        )
        waits = {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape} & set(op.tags)
        if by_mask or (waits and op is not torch.ops.aten.index.Tensor):
            self.found.append(str(op))
        return op(*args, **(kwargs or {}))


@pytest.mark.parametrize('optimizer', ['AdamW', 'mmhybrid.Muon'])
def test_nothing_is_read_to_the_host_between_log_lines(tmp_path, shapes, monkeypatch, optimizer):
    monkeypatch.setattr(info, 'get_device', lambda: 'cuda')
    cfg = settings.load_config(small_config(tmp_path, shapes))
    cfg.merge_from_dict({'work_dir': str(tmp_path), 'optim_wrapper.optimizer.type': optimizer})
    runner, reads = Runner.from_cfg(cfg), HostReads()
    runner.train()
    runner.call_hook('before_train')
    runner.train_loop._iter = 0
    batch = next(iter(runner.train_dataloader))
    runner.model.train()
    monkeypatch.setattr(torch.Tensor, 'tolist', lambda _: reads.found.append('tolist'))
    with reads:
        runner.train_loop.run_iter(0, batch)
        assert not reads.found
        torch.ones(1).item()
    assert reads.found


@pytest.mark.parametrize(
    ('epochs', 'options', 'expected'),
    [
        (2000, {}, ['fused kernels in CUDA graphs', 'fused kernels', 'CUDA graphs']),
        (300, {}, ['CUDA graphs']),
        (20, {}, []),
        (2000, {'optim_wrapper.accumulative_counts': 2}, ['fused kernels']),
        (2000, {'model.data_preprocessor.size_factors': (1, 2)}, []),
    ],
)
def test_a_gpu_compiles_only_what_the_run_repays(
    tmp_path, shapes, monkeypatch, epochs, options, expected
):
    cfg = settings.load_config(small_config(tmp_path, shapes))
    cfg.merge_from_dict({'work_dir': str(tmp_path), 'train_cfg.max_epochs': epochs, **options})
    runner = Runner.from_cfg(cfg)
    runner.optim_wrapper = runner.build_optim_wrapper(runner.optim_wrapper)
    monkeypatch.setattr(hook, 'get_device', lambda: 'cuda')
    assert [name for name, *_ in hook.CompileHook()._attempts(runner)] == expected


def test_a_gpu_saves_its_first_and_last_epoch_but_not_each_quick_one(tmp_path, shapes, monkeypatch):
    monkeypatch.setattr(checkpoint, 'get_device', lambda: 'cuda')
    final, _ = train(tmp_path, shapes, 'run', {'train_cfg.max_epochs': 3})
    assert sorted(path.stem for path in final.parent.glob('epoch_*')) == ['epoch_1', 'epoch_3']
