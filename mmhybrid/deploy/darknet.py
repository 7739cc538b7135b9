"""Darknet's weights files for YOLOv3-Tiny.

A file is three int32 (major, minor, revision), the images seen, and then float32 for each
convolution in cfg order: beta, gamma, mean, variance and kernel, or else bias and kernel.
"""

import hashlib
import re
import struct
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmcv.cnn import ConvModule
from mmdet.datasets import CocoDataset
from mmengine import Config
from torch import Tensor, nn

from mmhybrid.core.card import Card
from mmhybrid.core.errors import InputError
from mmhybrid.core.files import MB, about, read_bytes, read_lines, read_text
from mmhybrid.core.postprocess import Suppression
from mmhybrid.engine import model_file, settings
from mmhybrid.models.backbones import DarknetTiny
from mmhybrid.models.detector import YOLODetector
from mmhybrid.models.necks import YOLOv3TinyNeck

from . import darknet_cfg
from .building import build_model
from .darknet_cfg import PUBLIC_ANCHORS, Spec

PUBLIC_SHA256 = 'dccea06f59b781ec1234ddf8d1e94b9519a97f4245748a7d4db75d5b7080a42c'
_FLOATS_WITHOUT_CLASSES = 8_673_934  # With three anchors a level, in the Cat network.
_CARD_COMMENT = '# mmhybrid '
_FLOATS_PER_CLASS = 3 * (513 + 257)
_DARKNET_SPELLINGS = {
    'motorcycle': 'motorbike',
    'airplane': 'aeroplane',
    'couch': 'sofa',
    'potted plant': 'pottedplant',
    'dining table': 'diningtable',
    'tv': 'tvmonitor',
}


def is_weights(path: Path) -> bool:
    return bool(re.search(r'\.(weights|backup|conv\.\d+)$', path.name.lower()))


def _layers(model: Any) -> list[list[Tensor]]:
    """Each convolution's tensors, in the file's order."""
    head, neck = model.bbox_head, model.neck
    convs = [module for module in model.backbone.modules() if isinstance(module, ConvModule)]
    convs += [neck.reduce, head.convs[1], head.predictors[1]]
    convs += [neck.laterals[0], head.convs[0], head.predictors[0]]
    return [
        [c.bn.bias, c.bn.weight, c.bn.running_mean, c.bn.running_var, c.conv.weight]
        if isinstance(c, ConvModule)
        else [c.bias, c.weight]
        for c in convs
    ]


def _floats(content: bytes) -> np.ndarray:
    major, minor, _ = struct.unpack('<3i', content[:12].ljust(12, b'\xff'))
    start = 20 if major * 10 + minor >= 2 else 16
    if not (0 <= major < 1000 and 0 <= minor < 1000) or len(content) <= start or len(content) % 4:
        raise InputError('not a darknet weights file, or a truncated one')
    values = np.frombuffer(content, '<f4', offset=start)
    if not np.isfinite(values).all():
        raise InputError('it holds weights that are not finite')
    return values


@dataclass
class Imported:
    """``state_dict`` lacks the later layers if the file was a prefix, such as ``.conv.15``."""

    model: nn.Module
    cfg: Config
    classes: tuple[str, ...]
    state_dict: dict[str, Tensor]
    notes: list[str] = field(default_factory=list)

    @property
    def complete(self) -> bool:
        return 'bbox_head.predictors.0.weight' in self.state_dict


def _config(spec: Spec, classes: tuple[str, ...]) -> Config:
    cfg = settings.load_config(f'yolov3-tiny_{spec.fusion}_darknet_voc07')
    settings.set_size(cfg, spec.size)
    settings.set_classes(cfg, classes)
    cfg.model.bbox_head.update(anchors=spec.anchors, scale_xy=spec.scale_xy)
    return cfg


def _spec(count: int, cfg: Path | None, public: bool, notes: list[str]) -> Spec:
    anchors: Any = [list(PUBLIC_ANCHORS[:3]), list(PUBLIC_ANCHORS[3:])]
    if cfg is not None:
        with about(cfg):
            spec = darknet_cfg.read(read_text(cfg, MB))
    else:
        classes, rest = divmod(count - _FLOATS_WITHOUT_CLASSES, _FLOATS_PER_CLASS)
        spec = Spec(classes if classes > 0 and not rest else 80, anchors)
        if not public and classes > 0:
            notes.append("No cfg was given: 416 pixels and the public cfg's anchors are assumed.")
    if public and spec.anchors == anchors:
        notes.append(
            'These are the public COCO weights. They were trained with mask 1,2,3 on the fine '
            "head, which is used here, and not with the 0,1,2 of today's public cfg."
        )
        return replace(spec, anchors=[list(PUBLIC_ANCHORS[1:4]), anchors[1]])
    return spec


def _classes(count: int, names: Path | None, public: bool, notes: list[str]) -> tuple[str, ...]:
    if names is not None:
        with about(names):
            if len(listed := read_lines(names)) != count:
                raise InputError(f'it lists {len(listed)} names, and the network has {count}')
        return tuple(listed)
    if public:
        return tuple(_DARKNET_SPELLINGS.get(n, n) for n in CocoDataset.METAINFO['classes'])[:count]
    notes.append('No names were given: the classes are named by their numbers.')
    return tuple(map(str, range(count)))


def read(weights: Path, cfg: Path | None = None, names: Path | None = None) -> Imported:
    """A .cfg and a .names file with the weights' own name are used unless others are given."""
    cfg, names = (
        given or (beside if (beside := weights.with_suffix(suffix)).is_file() else None)
        for given, suffix in ((cfg, '.cfg'), (names, '.names'))
    )
    with about(weights):
        content = read_bytes(weights, 256 * MB)
        values = _floats(content)
    public = hashlib.sha256(content).hexdigest() == PUBLIC_SHA256
    notes: list[str] = []
    spec = _spec(len(values), cfg, public, notes)
    classes = _classes(spec.classes, names, public, notes)
    config = _config(spec, classes)
    if cfg is not None and (first := read_lines(cfg)[0]).startswith(_CARD_COMMENT):
        with about(cfg):
            card = Card.from_json(first.removeprefix(_CARD_COMMENT))
        config.model.test_cfg = asdict(card.suppression or Suppression())
    model = build_model(model_file.model_config(config, classes))
    layers = _layers(model)
    ends = np.cumsum([sum(tensor.numel() for tensor in layer) for layer in layers]).tolist()
    if len(values) not in ends:
        raise InputError(
            f'{weights}: it holds {len(values):,} numbers, and a YOLOv3-Tiny with {spec.classes} '
            f'classes has {ends[-1]:,}. It is truncated, or for another network or cfg.'
        )
    tensors = [tensor for layer in layers[: ends.index(len(values)) + 1] for tensor in layer]
    for tensor, part in zip(tensors, torch.tensor(values).split([t.numel() for t in tensors])):
        tensor.data.copy_(part.view(tensor.shape))
    filled = set(map(id, tensors))
    state = {
        name: tensor.detach()
        for name, tensor in model.state_dict(keep_vars=True).items()
        if id(tensor) in filled or not tensor.ndim
    }
    return Imported(model, config, classes, state, notes)


def load_model(path: Path) -> tuple[nn.Module, dict[str, Any]]:
    imported = read(path)
    if not imported.complete:
        raise InputError(f'{path} holds only the first layers; fine-tune it with train --load')
    if any(note.startswith('No cfg') for note in imported.notes):
        raise InputError(f'{path} has no .cfg beside it; use mmhybrid import-darknet')
    return imported.model, model_file.model_config(imported.cfg, imported.classes)


def _expressible(model: Any, card: Card) -> Spec:
    refusal = (
        'darknet can express only YOLOv3-Tiny with the plain Cat or Add, on RGB input in 0..1 at '
        'a multiple of 32 pixels. Export this model as onnx, openvino or ncnn.'
    )
    if not isinstance(model, YOLODetector) or (preprocess := card.preprocess) is None:
        raise InputError(refusal)
    head, neck = model.bbox_head, model.neck
    fusion = str(neck.fusions[0].fusion) if type(neck) is YOLOv3TinyNeck else ''
    if not (
        type(model.backbone) is DarknetTiny
        and fusion in ('cat', 'add')
        and (neck.in_channels, neck.out_channels[-1]) == ((256, 1024), 256)
        and [conv.out_channels for conv in head.convs] == [256, 512]
        and all(
            isinstance(module.norm, nn.BatchNorm2d) and module.norm.eps == 1e-5
            for module in model.modules()
            if isinstance(module, ConvModule)
        )
        and (preprocess.mean, preprocess.std, preprocess.rgb) == ((0,) * 3, (255,) * 3, True)
        and not any(side % 32 for side in preprocess.size)
    ):
        raise InputError(refusal)
    anchors = list(map(list, head.anchors))
    return Spec(head.num_classes, anchors, preprocess.size, head.scale_xy, fusion)


def write(model: nn.Module, card: Card, path: Path) -> None:
    """Write the weights to ``path``, with a .cfg and a .names file beside them."""
    text = darknet_cfg.write(_expressible(model, card))
    values = torch.cat([tensor.detach().flatten() for layer in _layers(model) for tensor in layer])
    path.write_bytes(struct.pack('<3iq', 0, 2, 0, 0) + values.numpy().astype('<f4').tobytes())
    path.with_suffix('.cfg').write_text(f'{_CARD_COMMENT}{card.to_json()}\n{text}', 'utf-8')
    path.with_suffix('.names').write_text('\n'.join([*card.classes, '']), 'utf-8')
