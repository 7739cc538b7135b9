"""Opening exports. Nothing here imports torch or a host library."""

from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from mmhybrid.compat import telemetry
from mmhybrid.core.card import Card
from mmhybrid.core.errors import InputError
from mmhybrid.core.files import read_text
from mmhybrid.core.progress import compute_threads
from mmhybrid.core.zoo import find_weights

KEY = 'mmhybrid'
SUFFIXES = dict(onnx='.onnx', openvino='.xml', ncnn='.param', darknet='.weights')
Opened = tuple[Card, Callable[[np.ndarray], Sequence[np.ndarray]]]
_INSTALL = {
    'onnx': 'onnx onnxruntime',
    'onnxruntime': 'onnx onnxruntime',
    'openvino': 'onnx openvino nncf',
    'nncf': 'onnx openvino nncf',
    'ncnn': 'ncnn pnnx',
    'pnnx': 'ncnn pnnx',
    'pytorch_grad_cam': 'grad-cam',
}


def require(module: str) -> Any:
    """Import an optional library with its usage reports off, or say how to install it."""
    telemetry.switch_off()
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        raise InputError(f'{module} is not installed: pip install {_INSTALL[module]}') from error


def _card(text: str | None) -> Card:
    if not text:
        raise InputError('it was not exported by mmhybrid, so it has no classes or preprocessing')
    return Card.from_json(text)


def open_onnx(path: Path) -> Opened:
    runtime = require('onnxruntime')
    runtime.disable_telemetry_events()
    options = runtime.SessionOptions()
    options.intra_op_num_threads = compute_threads()
    options.log_severity_level = 3
    try:
        session = runtime.InferenceSession(str(path), options, providers=['CPUExecutionProvider'])
    except Exception as error:  # Its errors share no base class.
        raise InputError('not an ONNX model, or a damaged one') from error
    card = _card(session.get_modelmeta().custom_metadata_map.get(KEY))
    return card, lambda batch: session.run(None, {'images': batch})


def open_openvino(path: Path) -> Opened:
    core = require('openvino').Core()
    try:
        model = core.read_model(path)
    except RuntimeError as error:
        raise InputError('not an OpenVINO model with its .bin beside it') from error
    card = _card(model.get_rt_info(KEY).astype(str) if model.has_rt_info(KEY) else None)
    # A fixed shape is faster. OpenVINO would also drop to bf16 unasked where the CPU has it.
    model.reshape([1, *(side.get_length() for side in list(model.input().partial_shape)[1:])])
    settings: dict[str, Any] = {'PERFORMANCE_HINT': 'LATENCY', 'INFERENCE_PRECISION_HINT': 'f32'}
    settings['INFERENCE_NUM_THREADS'] = compute_threads()
    request = core.compile_model(model, 'CPU', settings).create_infer_request()
    return card, _one_by_one(lambda image: request.infer(image[None], share_inputs=True).to_tuple())


def ncnn_files(path: Path) -> tuple[Path, Path]:
    """The card and the weights. A plain ``.bin`` would collide with an OpenVINO export's."""
    stem = path.stem.removesuffix('.ncnn')
    return path.with_name(f'{stem}.ncnn.json'), path.with_name(f'{stem}.ncnn.bin')


def open_ncnn(path: Path) -> Opened:
    ncnn = require('ncnn')
    description, weights = ncnn_files(path)
    card = _card(read_text(description) if description.exists() else None)
    net = ncnn.Net()
    net.opt.num_threads = compute_threads()
    for option in ('fp16_packed', 'fp16_storage', 'fp16_arithmetic', 'bf16_storage'):
        setattr(net.opt, f'use_{option}', False)
    if not weights.exists() or net.load_param(str(path)) or net.load_model(str(weights)):
        raise InputError('not an ncnn model with its .bin beside it')

    def run(image: np.ndarray) -> list[np.ndarray]:
        with net.create_extractor() as extractor:
            extractor.input('in0', ncnn.Mat(image).clone())
            return [np.array(extractor.extract(n)[1])[None] for n in sorted(net.output_names())]

    return card, _one_by_one(run)


def _one_by_one(
    run: Callable[[np.ndarray], Sequence[np.ndarray]],
) -> Callable[[np.ndarray], Sequence[np.ndarray]]:
    def run_batch(batch: np.ndarray) -> Sequence[np.ndarray]:
        results = list(map(run, batch))
        return results[0] if len(results) == 1 else list(map(np.concatenate, zip(*results)))

    return run_batch


_BY_SUFFIX = {'.onnx': open_onnx, '.xml': open_openvino, '.param': open_ncnn}


def main_file(model: str | Path) -> Path:
    """The file itself, the shipped weights of that name, or the one export in a folder."""
    path = find_weights(model)
    if not path.is_dir():
        if not path.is_file():
            raise InputError(f'{model}: no such file')
        return path
    found = [file for file in path.iterdir() if file.suffix in SUFFIXES.values()]
    if len(found) != 1:
        raise InputError(f'{model} is a folder with {len(found)} exports; name a model file')
    return found[0]


def runtime_for(path: Path) -> Callable[[Path], Opened] | None:
    return _BY_SUFFIX.get(path.suffix.lower())
