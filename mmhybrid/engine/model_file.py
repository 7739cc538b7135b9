"""Checkpoints as data: nothing in one is unpickled freely or executed.

A checkpoint is MMEngine's dict of ``state_dict`` and ``meta``. Under ``meta['mmhybrid']`` it has a
JSON text with the format version, the classes, the model's config and the test pipeline. A
safetensors file has that ``meta`` as its metadata.
"""

import io
import json
import pickle
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from mmengine import Config

from mmhybrid.compat.safe_pickle import checkpoint_types
from mmhybrid.core.card import FORMAT_VERSION, check_version
from mmhybrid.core.errors import InputError
from mmhybrid.core.files import about, write_bytes

from .settings import innermost

KEY = 'mmhybrid'


def _tagged(value: Any) -> Any:
    """JSON has no tuples, and some host components insist on them."""
    if isinstance(value, Mapping):
        return {key: _tagged(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return {'__tuple__': list(map(_tagged, value))}
    return list(map(_tagged, value)) if isinstance(value, list) else value


def model_config(cfg: Config, classes: Sequence[str]) -> dict[str, Any]:
    """The part of a config that is needed to run its model."""
    loader = cfg.get('test_dataloader') or cfg.get('val_dataloader') or dict(dataset={})
    model = dict(cfg.model)
    if cfg.get('data_preprocessor'):  # MMPreTrain's configs keep it beside the model.
        model.setdefault('data_preprocessor', cfg.data_preprocessor)
    return dict(
        format_version=FORMAT_VERSION,
        classes=list(classes),
        scope=cfg.get('default_scope', 'mmdet'),
        model=model,
        test_pipeline=innermost(loader['dataset']).get('pipeline', []),
    )


def describe(cfg: Config, classes: Sequence[str]) -> dict[str, str]:
    return {KEY: json.dumps(_tagged(model_config(cfg, classes)), default=str)}


def description(checkpoint: Mapping[str, Any]) -> dict[str, Any] | None:
    """What :func:`describe` wrote, or None for a checkpoint that is not ours."""
    if KEY not in checkpoint.get('meta', {}):
        return None
    try:
        content = json.loads(
            checkpoint['meta'][KEY],
            object_hook=lambda item: tuple(item['__tuple__']) if '__tuple__' in item else item,
        )
        check_version(content['format_version'])
    except (json.JSONDecodeError, TypeError, KeyError, RecursionError) as error:
        raise InputError('its mmhybrid description is damaged') from error
    return content


def classes_of(checkpoint: Mapping[str, Any]) -> tuple[str, ...]:
    meta = checkpoint.get('meta', {})
    found = description(checkpoint) or meta.get('dataset_meta') or {}
    return tuple(found.get('classes') or found.get('CLASSES') or meta.get('CLASSES') or ())


def save_model(
    path: Path, state_dict: Mapping[str, Any], cfg: Config, classes: Sequence[str], **meta: Any
) -> None:
    """Write weights with their description, and with what MMDetection's own loaders look for."""
    meta |= describe(cfg, classes)
    meta |= dict(cfg=cfg.pretty_text, dataset_meta=dict(classes=tuple(classes)))
    weights = {name: tensor.detach().cpu() for name, tensor in state_dict.items()}
    write_checkpoint(path, dict(meta=meta, state_dict=weights))


def write_checkpoint(path: Path, checkpoint: Mapping[str, Any]) -> None:
    torch.save(checkpoint, buffer := io.BytesIO())
    write_bytes(path, buffer.getbuffer())


def write_safetensors(path: Path, checkpoint: Mapping[str, Any]) -> None:
    """Kernels become fp16. Vectors stay as they are: a BN variance can be out of fp16's range."""
    weights = {
        name: (tensor.half() if tensor.ndim > 1 else tensor).contiguous()
        for name, tensor in checkpoint['state_dict'].items()
    }
    write_bytes(path, safetensors.torch.save(weights, {KEY: checkpoint['meta'][KEY]}))


def _load(path: Path) -> Any:
    if path.suffix == '.safetensors':
        with safetensors.safe_open(path, 'pt') as file:
            return dict(meta=file.metadata() or {}, state_dict=safetensors.torch.load_file(path))
    with checkpoint_types():
        return torch.load(path, 'cpu', weights_only=True)


def read_checkpoint(path: Path) -> dict[str, Any]:
    """Any checkpoint of tensors and plain values, as a dict with a ``state_dict``."""
    with about(path):
        if not path.is_file():
            raise InputError('no such file')
        try:
            content = _load(path)
        except Exception as error:  # A damaged file can raise nearly anything.
            named = re.search(r'(?:GLOBAL|Unsupported class) (\S+)', str(error))
            if named and isinstance(error, pickle.UnpicklingError):
                raise InputError(
                    f'refused: it holds a pickled object ({named[1]}), which could run code'
                ) from error
            raise InputError('not a PyTorch checkpoint of plain data, or a damaged one') from error
        if isinstance(content, dict) and 'state_dict' not in content:
            content = dict(state_dict=content)
        weights = content['state_dict'] if isinstance(content, dict) else None
        if not isinstance(weights, dict) or not any(map(torch.is_tensor, weights.values())):
            raise InputError('it holds no weights')
        content['state_dict'] = {
            name.removeprefix('module.'): tensor
            for name, tensor in weights.items()
            if torch.is_tensor(tensor)
        }
        description(content)
        return content
