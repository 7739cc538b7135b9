import os

import numpy as np
import pytest
import torch
from mmcv import ops
from mmengine import Config
from mmengine.logging import HistoryBuffer
from mmengine.runner import CheckpointLoader, Runner
from support import logged_scores, python, small_config

import mmhybrid
from mmhybrid.apis.host_tools import host_tool
from mmhybrid.compat import mmcv_ops


def test_the_start_up_hook_imports_nothing():
    code = 'import sys; print(*sorted(m for m in sys.modules if m.lstrip("_").startswith("mm")))'
    assert python('-c', code, cwd='/')[0].split() == ['_mmhybrid_startup']


def test_stock_tools_train_resume_and_test_in_fresh_processes(shapes, tmp_path):
    config = small_config(tmp_path, shapes)
    train, test = (host_tool('mmdet', name) for name in ('train.py', 'test.py'))
    work = tmp_path / 'work_dirs' / 'small'
    runs = [
        python(train, config, cwd=tmp_path, env=os.environ | dict(PATH='')),  # No compiler.
        python(train, config, '--resume', '--cfg-options', 'train_cfg.max_epochs=12', cwd=tmp_path),
        python(test, config, work / 'epoch_12.pth', '--show-dir', 'shown', cwd=tmp_path),
    ]
    assert 'resumed epoch: 2, iter: 8' in runs[1][0]
    for stdout, stderr in runs[::2]:
        assert ([line for line in stdout.splitlines() if 'WARNING' in line], stderr) == ([], '')
    score = mmhybrid.test(work / 'final.pth', shapes).value
    assert logged_scores(work)['voc/mAP'] == pytest.approx(score, abs=1e-6)
    assert score > 0
    assert len(list(work.glob('*/shown/*'))) == 7


def test_a_child_of_our_config_keeps_the_default_scope_and_runner(shapes, tmp_path):
    cfg = Config.fromfile(small_config(tmp_path, shapes))
    assert '_scope_' not in cfg.model
    cfg.work_dir = str(tmp_path)
    assert type(Runner.from_cfg(cfg)).__module__ == 'mmhybrid.engine.runner'


def test_mmengines_own_checkpoints_load(tmp_path):
    history = HistoryBuffer([1.0, 3.0], [1, 1])
    torch.save(dict(history=history, score=np.float64(0.5), palette=np.ones(3)), tmp_path / 'a.pth')
    loaded = CheckpointLoader.load_checkpoint(str(tmp_path / 'a.pth'))
    assert (loaded['history'].mean(), loaded['score']) == (2, 0.5)


@pytest.mark.parametrize(('offset', 'kept'), [(0, [0, 1]), (1, [0])])
def test_nms_honours_the_offset(offset, kept):
    boxes = torch.tensor([[0.0, 0, 2, 2], [1, 0, 3, 2]])  # IoU 1/3, or 1/2 with both edges.
    assert ops.nms(boxes, torch.tensor([0.9, 0.8]), 0.4, offset)[1].tolist() == kept


def plain_roi_align(feature, roi, size, scale, ratio, aligned):
    """mmcv's definition: the mean of a grid of bilinear samples in each bin."""
    start = roi[:2] * scale - 0.5 * aligned
    extent = ((roi[2:] - roi[:2]) * scale).clamp(min=0 if aligned else 1)
    counts = [ratio or int((side / size).ceil()) for side in extent]
    shares = []
    for origin, side, count, pixels in zip(start, extent, counts, feature.shape[:0:-1]):
        at = origin + (torch.arange(size * count) + 0.5) * side / (size * count)
        taps = (1 - (at.clamp(0, pixels - 1)[:, None] - torch.arange(pixels)).abs()).clamp(min=0)
        shares.append((taps * ((at >= -1) & (at <= pixels))[:, None]).view(size, count, -1).mean(1))
    return shares[1] @ feature @ shares[0].T


@pytest.mark.parametrize('aligned', [True, False])
@pytest.mark.parametrize('ratio', [0, 2])
def test_roi_align_and_its_gradient_follow_mmcvs_definition(ratio, aligned):
    torch.manual_seed(0)
    features = torch.randn(2, 3, 10, 12, requires_grad=True)
    rois = torch.tensor([[1, 2.5, 3, 19, 15.5], [0, -6, -5, 30, 26], [0, 4, 4, 5, 5]])
    have = ops.RoIAlign(3, 0.5, ratio, aligned=aligned)(features, rois)
    want = torch.stack(
        [plain_roi_align(features[int(r[0])], r[1:], 3, 0.5, ratio, aligned) for r in rois]
    )
    torch.testing.assert_close(have, want, atol=1e-5, rtol=0)
    noise = torch.randn_like(want)
    gradients = [torch.autograd.grad(output, features, noise) for output in (have, want)]
    torch.testing.assert_close(*gradients, atol=1e-5, rtol=0)


def test_another_op_is_compiled_or_says_how_to_get_it():
    box = torch.tensor([[1.0, 1, 2, 2, 0]])
    if mmcv_ops.are_compiled():
        assert ops.box_iou_rotated(box, box).item() == pytest.approx(1)
    else:
        with pytest.raises(NotImplementedError, match=r'box_iou_rotated.*conda install'):
            ops.box_iou_rotated(box, box)
