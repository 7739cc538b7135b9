import json
from pathlib import Path

import pytest
import torch
from support import build, logged_scores, stock, weights

import mmhybrid
from mmhybrid.analysis.cost import count_macs, count_parameters
from mmhybrid.core.zoo import find_config, find_weights
from mmhybrid.engine import model_file

NAME = 'hybrid-nano'


def test_it_keeps_to_its_budget_and_its_config_takes_the_shipped_weights():
    model = build(NAME)
    model.load_state_dict(weights(find_weights(NAME)))
    assert count_parameters(model) <= 1.5e6
    assert 2 * count_macs(model, torch.zeros(1, 3, 416, 416)) <= 1.5e9  # It ships at 256.
    assert find_weights(NAME).stat().st_size < 4e6


def test_it_finds_objects_in_real_photos_by_name_and_through_stock_tools(shared_data, tmp_path):
    data = shared_data / 'voc2007-sample' / 'VOCdevkit'
    score = mmhybrid.test(NAME, data).value
    assert score > 0.3
    root = f'test_dataloader.dataset.data_root={data}'
    stock('test.py', find_config(NAME), NAME, '--work-dir', tmp_path, '--cfg-options', root)
    assert logged_scores(tmp_path)['voc/mAP'] == pytest.approx(score, abs=2e-3)


def test_fine_tuning_starts_from_all_of_it(run, shapes):
    output = run('train', NAME, '--load', NAME, '--data', shapes, '--epochs=1', '--size=64')
    count = len(weights(find_weights(NAME)))
    assert f'Loaded {count} of {count} tensors' in output
    run('predict', 'work_dirs/hybrid-nano/final.pth', shapes / 'JPEGImages', '--json=found.json')
    assert len(json.loads(Path('found.json').read_text())) == 23


def test_a_users_own_file_of_that_name_comes_first(run, shapes):
    Path(NAME).write_text('not weights')
    assert 'not a PyTorch checkpoint' in run('test', NAME, '--data', shapes, status=1)


def test_safetensors_keep_the_description_and_large_variances(trained, tmp_path):
    checkpoint, path = model_file.read_checkpoint(trained / 'final.pth'), tmp_path / 'a.safetensors'
    checkpoint['state_dict']['neck.reduce.bn.running_var'][0] = 1e6
    model_file.write_safetensors(path, checkpoint)
    read = model_file.read_checkpoint(path)
    assert model_file.description(read) == model_file.description(checkpoint)
    options = dict(check_dtype=False, rtol=1e-3, atol=1e-7)
    torch.testing.assert_close(read['state_dict'], checkpoint['state_dict'], **options)
    path.write_bytes(path.read_bytes()[:5000])
    with pytest.raises(mmhybrid.InputError, match='damaged'):
        mmhybrid.load(path)
