"""A checkpoint as a plain network from normalised images to scores, with its card."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import torch
from mmcv.transforms import Compose
from mmengine import DefaultScope
from torch import Tensor, nn

from mmhybrid.core.card import Card, Preprocess
from mmhybrid.core.errors import InputError
from mmhybrid.core.postprocess import Detections, Suppression
from mmhybrid.models.detector import YOLODetector

from .building import sanitised

_NEUTRAL = ('LoadImageFromFile', 'LoadAnnotations', 'PackDetInputs', 'PackInputs')


def _pair(value: int | Sequence[int]) -> tuple[int, int]:
    return (value, value) if isinstance(value, int) else (value[0], value[1])


def _name(step: dict[str, Any]) -> str:
    return step['type'].rpartition('.')[2]


def _geometry(pipeline: Sequence[dict[str, Any]]) -> dict[str, Any] | None:
    """The test pipeline's size and crop, if it is one that the core does exactly."""
    steps = [step for step in pipeline if _name(step) not in _NEUTRAL]
    usual = dict(keep_ratio=False, backend='cv2', interpolation='bilinear', edge='short')
    usual |= dict(color_type='color', channel_order='bgr')
    if any(step.get(key, value) != value for step in pipeline for key, value in usual.items()):
        return None
    names = list(map(_name, steps))
    if names == ['Resize'] and steps[0].get('scale'):
        return dict(size=_pair(steps[0]['scale']))
    if names == ['ResizeEdge', 'CenterCrop']:
        return dict(size=_pair(steps[1]['crop_size']), short_edge=steps[0]['scale'])
    return None


def card_of(model: Any, description: dict[str, Any], size: tuple[int, int] | None = None) -> Card:
    ours, detects = isinstance(model, YOLODetector), description['scope'] != 'mmpretrain'
    geometry = _geometry(description['test_pipeline']) if ours or not detects else None
    stage, preprocess = model.data_preprocessor, None
    divisor = getattr(stage, 'pad_size_divisor', 1)
    if geometry and not any(side % divisor for side in geometry['size']):
        mean, std = (
            tuple(getattr(stage, name, torch.tensor(default)).flatten().expand(3).tolist())
            for name, default in (('mean', 0.0), ('std', 1.0))
        )
        rgb = bool(getattr(stage, 'to_rgb', False) or getattr(stage, '_channel_conversion', False))
        preprocess = Preprocess(mean=mean, std=std, rgb=rgb, **geometry)
    if size is not None:
        if preprocess is None:
            raise InputError("the size of this model's input is set by its own test pipeline")
        edge = preprocess.short_edge and preprocess.short_edge * min(size) // min(preprocess.size)
        preprocess = replace(preprocess, size=size, short_edge=edge)
    suppression = model.bbox_head.suppression if ours else Suppression() if detects else None
    return Card(tuple(description['classes']), preprocess, suppression)


class Network(nn.Module):
    """(B, 3, H, W) to a detector's boxes (B, P, 4) and scores (B, P, C), or to probabilities."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.training = False

    def forward(self, images: Tensor) -> tuple[Tensor, ...]:
        outputs = self.model(images, mode='tensor')
        if isinstance(self.model, YOLODetector):
            return self.model.bbox_head.decode(outputs)
        return (outputs.softmax(1),)

    @torch.inference_mode()
    def run(self, batch: np.ndarray) -> list[np.ndarray]:
        images = torch.from_numpy(batch).to(self.model.data_preprocessor.device)
        return [output.cpu().numpy() for output in self(images)]


class HostPipeline:
    """Runs a stock detector, or a model with an unusual test pipeline, as its host would."""

    def __init__(self, model: Any, description: dict[str, Any]) -> None:
        self.model, scope = model, description['scope']
        steps = sanitised(description['test_pipeline'], scope, ('TRANSFORMS',))
        steps = [step for step in steps if not _name(step).startswith('Load')]
        if not steps:
            raise InputError('the model has no test pipeline')
        steps[-1].pop('meta_keys', None)  # The defaults do not insist on a path.
        with DefaultScope.overwrite_default_scope(scope):
            self.pipeline = Compose(steps)

    @torch.inference_mode()
    def __call__(self, image: np.ndarray) -> Detections | np.ndarray:
        data = self.pipeline(dict(img=image, img_shape=image.shape[:2], ori_shape=image.shape[:2]))
        (result,) = self.model.test_step({key: [value] for key, value in data.items()})
        if 'pred_instances' not in result:
            return result.pred_score.cpu().numpy()
        found = result.pred_instances.cpu().numpy()
        order = np.argsort(-found.scores, kind='stable')
        return Detections(found.bboxes[order], found.scores[order], found.labels[order])
