"""Writing a network in each runtime's format."""

import logging
import subprocess
import sys
import warnings
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch

from mmhybrid.core.card import Card
from mmhybrid.core.errors import InputError

from . import onnx_graph
from .network import Network
from .runtimes import KEY, ncnn_files, require

# Decoding runs outside any module's forward, so its nodes' names have no folder.
_DECODING = r'^(/[^/]+|boxes|scores)$'


def _quantised(model: Any, batches: Sequence[np.ndarray], as_input: Any) -> Any:
    nncf = require('nncf')
    nncf.set_log_level(logging.ERROR)
    with redirect_stdout(sys.stderr), warnings.catch_warnings():
        warnings.simplefilter('ignore')
        return nncf.quantize(
            model,
            nncf.Dataset(batches, as_input),
            preset=nncf.QuantizationPreset.MIXED,
            subset_size=len(batches),
            ignored_scope=nncf.IgnoredScope(patterns=[_DECODING], validate=False),
        )


def write_onnx(
    network: Network, card: Card, path: Path, calibration: Sequence[np.ndarray], nms: bool
) -> None:
    graph = onnx_graph.trace(network, card)
    if calibration:
        graph = _quantised(graph, calibration, lambda batch: {'images': batch})
    if nms and card.suppression:
        onnx_graph.append_nms(graph, card.suppression)
    path.write_bytes(graph.SerializeToString())


def write_openvino(
    network: Network, card: Card, path: Path, calibration: Sequence[np.ndarray]
) -> None:
    openvino = require('openvino')
    model = openvino.Core().read_model(onnx_graph.trace(network, card).SerializeToString())
    if calibration:
        model = _quantised(model, calibration, None)
    model.set_rt_info(card.to_json(), KEY)
    openvino.save_model(model, path, compress_to_fp16=False)


def write_ncnn(network: Network, card: Card, path: Path) -> None:
    converter = require('pnnx').EXEC_PATH
    example = onnx_graph.example_input(card)
    description, weights = ncnn_files(path)
    with TemporaryDirectory() as scratch, warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter('ignore')
        if hasattr(torch.jit, 'trace'):  # Only from a trace does pnnx fuse attention.
            source = Path(scratch, 'model.pt')
            torch.jit.trace(network, example, check_trace=False).save(str(source))
        else:  # As in torch 2.16.
            source = Path(scratch, 'model.onnx')
            source.write_bytes(onnx_graph.trace(network, card).SerializeToString())
        shape = ','.join(map(str, example.shape))
        command = [converter, source.name, f'inputshape=[{shape}]', 'fp16=0']
        result = subprocess.run(command, cwd=scratch, capture_output=True, text=True)
        if result.returncode:
            raise InputError(f'pnnx cannot convert this model: {result.stderr[-300:]}')
        path.write_bytes(Path(scratch, 'model.ncnn.param').read_bytes())
        weights.write_bytes(Path(scratch, 'model.ncnn.bin').read_bytes())
    description.write_text(card.to_json(), 'utf-8')
