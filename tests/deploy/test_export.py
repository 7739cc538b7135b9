import json
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import torch
from support import python

import mmhybrid
from mmhybrid import InputError
from mmhybrid.data.shapes import sample_images
from mmhybrid.deploy import onnx_graph, runtimes
from mmhybrid.deploy.building import build_model
from mmhybrid.deploy.network import card_of
from mmhybrid.engine import model_file, settings
from mmhybrid.layers.fusion import FUSIONS
from mmhybrid.models.backbones.base import Backbone
from mmhybrid.registry import MODELS

RUNTIMES = dict(onnx='onnxruntime', openvino='nncf', ncnn='pnnx')


def need(format):
    if not find_spec(RUNTIMES[format]):
        pytest.skip(f'{RUNTIMES[format]} is not installed')


def zoo_cases():
    """Each fusion, and the first classifier and detector for each of our backbones and blocks."""
    cases = {fusion: f'yolov3-tiny_{fusion}_voc07' for fusion in FUSIONS}
    for name in (
        'fusenet-t*',
        'fct_*',
        'cirnet-small*',
        'b2se-mobilenet-v1*',
        'vgg16-cir*',
        'bsconv-s*',
    ):
        for match in mmhybrid.list_models(name)[::-1]:
            if not match.endswith('_coco'):  # Those are stock detectors.
                cases[name, 'yolo' in match] = match
    return list(cases.values())


def random_checkpoint(name, path):
    cfg = settings.load_config(name)
    classes = tuple('abcde')
    settings.set_classes(cfg, classes)
    torch.manual_seed(0)
    model = build_model(description := model_file.model_config(cfg, classes))
    for parameter in model.parameters():  # Gates and residual branches start at zero.
        parameter.data += 0.02 * torch.randn_like(parameter)
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum, module.eps = (
                1,
                0.01,
            )  # Or a nearly constant channel amplifies rounding.
    with torch.no_grad():
        images = card_of(model, description, (112, 72)).preprocess(sample_images(8))
        model.train()(torch.from_numpy(images))
    for module in model.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.running_var += module.eps
    model_file.save_model(path, model.state_dict(), cfg, classes)
    return path


def test_the_cases_cover_every_registered_backbone():
    registered = {
        f'mmhybrid.{n}' for n, kind in MODELS.module_dict.items() if issubclass(kind, Backbone)
    }
    assert len(registered) >= 5
    used = {
        p.get('type') for n in zoo_cases() for p in settings.dicts_in(settings.load_config(n).model)
    }
    assert registered - used == set()


@pytest.mark.parametrize('name', zoo_cases())
def test_each_family_and_fusion_exports_to_onnx_at_another_size(name, tmp_path):
    need('onnx')
    checkpoint = random_checkpoint(name, tmp_path / 'm.pth')
    path = mmhybrid.export(checkpoint, tmp_path / 'm.onnx', size=(112, 72)).path
    want, have = mmhybrid.load(checkpoint, size=(112, 72)), mmhybrid.load(path)
    batch = want.card.preprocess(sample_images(3))
    expected = want.run(batch)
    assert expected[-1].std(0).max() > 1e-5  # The outputs depend on the image.
    for theirs, ours in zip(have.run(batch), expected, strict=True):
        np.testing.assert_allclose(
            theirs, ours, rtol=5e-3, atol=1e-2 if ours.shape[-1] == 4 else 1e-5
        )
    graph = runtimes.require('onnx').load(path).graph
    assert {node.domain for node in graph.node} == {''}
    convolved = {node.output[0] for node in graph.node if node.op_type == 'Conv'}
    assert not convolved & {n.input[0] for n in graph.node if n.op_type == 'BatchNormalization'}


@pytest.mark.parametrize(
    ('format', 'options', 'tolerance'),
    [
        ('onnx', [], 1e-3),
        ('onnx', ['--nms'], 1e-3),
        ('onnx', ['--int8'], 0.05),
        ('openvino', [], 1e-3),
        ('openvino', ['--int8'], 0.05),
        ('ncnn', [], 1e-3),
    ],
)
def test_an_export_scores_as_its_checkpoint(run, trained, format, options, tolerance):
    need('openvino' if '--int8' in options else format)
    model, data = trained / 'final.pth', trained / 'data'
    output = run('export', model, '--format', format, '--data', data, '-o', 'out', *options)
    expected = mmhybrid.test(model, data).value
    assert f'mAP {expected:.4f} before' in output
    assert mmhybrid.test('out', data, batch_size=3).value == pytest.approx(expected, abs=tolerance)
    size = sum(path.stat().st_size for path in Path('out').iterdir())
    assert (size < 12e6) == ('--int8' in options)

    code = 'import sys, mmhybrid; mmhybrid.test(*sys.argv[1:]); print(*sys.modules)'
    modules = python('-c', code, 'out', data)[0].split()
    assert not {'torch', 'mmengine', 'mmdet', 'openvino_telemetry.main'} & set(modules)


@pytest.mark.parametrize('format', ['openvino', 'ncnn'])
@pytest.mark.parametrize('name', ['cirnet-small_cifar10', 'fusenet-t_in1k'])
def test_a_classifier_exports_to_the_other_formats(name, format, tmp_path):
    need(format)
    checkpoint = random_checkpoint(name, tmp_path / 'm.pth')
    path = mmhybrid.export(checkpoint, tmp_path / 'out', format, size=64).path
    want, have = (mmhybrid.load(file, size=64)(sample_images(1)[0]) for file in (checkpoint, path))
    np.testing.assert_allclose(have.scores, want.scores, atol=1e-3)


def test_ncnn_needs_no_torch_jit_trace(tmp_path, monkeypatch):
    need('ncnn')
    monkeypatch.delattr(torch.jit, 'trace', raising=False)
    checkpoint = random_checkpoint('fusenet-t_in1k', tmp_path / 'm.pth')
    path = mmhybrid.export(checkpoint, tmp_path / 'out', 'ncnn', size=64).path
    want, have = (mmhybrid.load(file, size=64)(sample_images(1)[0]) for file in (checkpoint, path))
    np.testing.assert_allclose(have.scores, want.scores, atol=1e-3)


def test_a_mismatch_is_an_error_and_keeps_the_earlier_export(run, trained, monkeypatch):
    need('onnx')
    run('export', trained / 'final.pth', '-o', 'm.onnx')
    earlier, real = Path('m.onnx').read_bytes(), onnx_graph.trace

    def spoiled(network, card):
        graph = real(network, card)
        next(node for node in graph.graph.node if node.op_type == 'LeakyRelu').op_type = 'Elu'
        return graph

    monkeypatch.setattr(onnx_graph, 'trace', spoiled)
    for options in ([], ['--nms']):
        assert 'does not match' in run(
            'export', trained / 'final.pth', '-o', 'm.onnx', *options, status=1
        )
    assert [path.name for path in Path().iterdir()] == ['m.onnx']
    assert Path('m.onnx').read_bytes() == earlier


def test_an_int8_export_that_has_collapsed_is_caught(trained, tmp_path, monkeypatch):
    need('openvino')
    blank = [np.zeros((1, 3, 64, 64), np.float32) + 1e-4]
    monkeypatch.setattr('mmhybrid.apis.exporting._Batches', lambda *_: blank)
    with pytest.raises(InputError, match='Nothing was written'):
        mmhybrid.export(trained / 'final.pth', tmp_path / 'm.xml', int8=True, data=trained / 'data')
    assert not list(tmp_path.iterdir())


def test_other_peoples_files_are_neither_overwritten_nor_run(run, trained):
    need('onnx')
    Path('m.onnx').write_text('mine')
    assert 'not an export of ours' in run('export', trained / 'final.pth', '-o', 'm.onnx', status=1)
    assert 'not an ONNX model' in run('predict', 'm.onnx', '.', status=1)
    assert Path('m.onnx').read_text() == 'mine'


def test_a_missing_runtime_gets_its_install_line(run, trained, monkeypatch):
    monkeypatch.setitem(sys.modules, 'pnnx', None)
    assert 'pip install ncnn pnnx' in run(
        'export', trained / 'final.pth', '-o', 'm.param', status=1
    )


def test_profile_compares_the_formats(run, trained):
    for format in RUNTIMES:
        need(format)
    arguments = 'yolov3-tiny_cat_voc07', trained / 'final.pth', '--formats', '--json=p.json'
    assert '8,713,766' in run('profile', *arguments, '--data', trained / 'data')
    _, checkpoint, *exports = json.loads(Path('p.json').read_text())
    assert [row['name'].split()[-1] for row in exports] == ['onnx', 'openvino', 'ncnn', 'int8']
    assert [row['score'] for row in exports] == pytest.approx([checkpoint['score']] * 4, abs=0.05)
