"""Darknet's YOLO head."""

import math
from collections.abc import Sequence
from typing import Any

import torch
from mmengine.model import BaseModule
from mmengine.structures import InstanceData
from torch import Tensor, nn

from mmhybrid.core.card import suppression_of
from mmhybrid.core.errors import InputError
from mmhybrid.data.batches import Targets
from mmhybrid.layers.common import conv_norm
from mmhybrid.layers.darknet import darknet_conv
from mmhybrid.registry import MODELS

from .priors import Priors, make_priors

MAX_LOG_SIZE = 8.0  # Far past any image, and short of overflow.


def _separable(
    in_channels: int, channels: int, pairs: int, norm_cfg: dict[str, Any] | None
) -> nn.Sequential:
    layers = []
    for width in [in_channels, *[channels] * (pairs - 1)]:
        layers.append(conv_norm(width, width, 3, groups=width, norm_cfg=norm_cfg))
        layers.append(darknet_conv(width, channels, 1, norm_cfg))
    return nn.Sequential(*layers)


@MODELS.register_module()
class YOLOHead(BaseModule):
    """A 3x3 convolution and a linear predictor for each level, from fine to coarse.

    Channels are grouped by anchor: x, y, w, h, objectness, classes.

    Args:
        anchors: For each level, its anchors' (width, height) in input pixels.
        in_channels: Our detector fills this in from its neck.
        channels: The width of each level's 3x3 convolution.
        depthwise: Replace each 3x3 convolution with this many pairs of a depthwise 3x3 and a 1x1.
        scale_xy: Darknet's ``scale_x_y``: the centre ranges over this many cells.
        loss: ``mmhybrid.NearCentreLoss`` (the default) or ``mmhybrid.DarknetLoss``.
        test_cfg: ``score_thr``, ``nms.iou_threshold``, ``nms_pre`` and ``max_per_img``.
    """

    def __init__(
        self,
        num_classes: int,
        anchors: Sequence[Sequence[Sequence[float]]],
        in_channels: Sequence[int] = (384, 256),
        channels: Sequence[int] = (256, 512),
        strides: Sequence[int] = (16, 32),
        scale_xy: float = 2.0,
        loss: dict[str, Any] | None = None,
        norm_cfg: dict[str, Any] | None = None,
        test_cfg: dict[str, Any] | None = None,
        init_cfg: Any = None,
        depthwise: int = 0,
    ) -> None:
        super().__init__(init_cfg)
        if not len(anchors) == len(in_channels) == len(channels) == len(strides):
            raise InputError('anchors, in_channels, channels and strides need one entry a level')
        self.num_classes, self.scale_xy, self.strides = num_classes, scale_xy, tuple(strides)
        self.anchors = tuple(tuple((w, h) for w, h in level) for level in anchors)
        self._priors: dict[Any, Priors] = {}  # torch.compile would look through an lru_cache.
        self.suppression = suppression_of(test_cfg)
        self.criterion = MODELS.build(loss or dict(type='mmhybrid.NearCentreLoss'))
        self.convs = nn.ModuleList(
            _separable(*widths, depthwise, norm_cfg)
            if depthwise
            else darknet_conv(*widths, 3, norm_cfg)
            for widths in zip(in_channels, channels)
        )
        self.predictors = nn.ModuleList(
            self._predictor(width, len(level)) for width, level in zip(channels, anchors)
        )

    def _predictor(self, channels: int, anchors: int) -> nn.Conv2d:
        """Starts with rare objects and equally likely classes, so the first steps are calm."""
        conv = nn.Conv2d(channels, anchors * (5 + self.num_classes), 1)
        nn.init.normal_(conv.weight, std=0.01)
        start = [0.0] * 4 + [-5.0] + [-math.log(max(self.num_classes - 1, 0.1))] * self.num_classes
        conv.bias = nn.Parameter(torch.tensor(start * anchors))
        return conv

    def forward(self, features: Sequence[Tensor]) -> tuple[Tensor, ...]:
        levels = zip(features, self.convs, self.predictors, strict=True)
        return tuple(predictor(conv(x)) for x, conv, predictor in levels)

    def _flatten(self, maps: Sequence[Tensor]) -> tuple[Tensor, Priors]:
        """The maps as fp32 logits (B, P, 5 + C), with their priors."""
        shapes = tuple((int(x.shape[2]), int(x.shape[3])) for x in maps)
        rows = [
            x.permute(0, 2, 3, 1).reshape(-1, height * width * len(level), 5 + self.num_classes)
            for x, (height, width), level in zip(maps, shapes, self.anchors)
        ]
        if (key := (shapes, maps[0].device)) not in self._priors:
            self._priors[key] = make_priors(shapes, self.anchors, self.strides, maps[0].device)
        return torch.cat(rows, 1).float(), self._priors[key]

    def _boxes(self, raw: Tensor, priors: Priors) -> Tensor:
        offsets = raw[..., :2].sigmoid() * self.scale_xy - (self.scale_xy - 1) / 2
        centres = (offsets + priors.cells) * priors.strides
        halves = raw[..., 2:4].clamp(-MAX_LOG_SIZE, MAX_LOG_SIZE).exp() * priors.sizes / 2
        return torch.cat([centres - halves, centres + halves], 2)

    def decode(self, maps: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """Boxes (B, P, 4) in input pixels, and scores (B, P, C): objectness times class."""
        raw, priors = self._flatten(maps)
        return self._boxes(raw, priors), raw[..., 4:5].sigmoid() * raw[..., 5:].sigmoid()

    def loss_by_feat(self, maps: Sequence[Tensor], targets: Targets) -> dict[str, Tensor]:
        with torch.autocast(maps[0].device.type, enabled=False):
            raw, priors = self._flatten(maps)
            return self.criterion(raw, self._boxes(raw, priors), priors, targets, self.scale_xy)

    def loss(self, features: Sequence[Tensor], samples: Any) -> dict[str, Tensor]:
        targets = samples if isinstance(samples, Targets) else Targets.from_samples(samples)
        return self.loss_by_feat(self(features), targets)

    def predict(
        self, features: Sequence[Tensor], samples: Sequence[Any], rescale: bool = False
    ) -> list[InstanceData]:
        boxes, scores = (part.detach().cpu().numpy() for part in self.decode(self(features)))
        results = []
        for sample, found in zip(samples, map(self.suppression, boxes, scores)):
            factors = sample.get('scale_factor', (1, 1)) if rescale else (1, 1)
            height, width = sample.get('ori_shape' if rescale else 'img_shape')[:2]
            found = found.rescaled(factors, (width, height))
            fields = dict(bboxes=found.boxes, scores=found.scores, labels=found.labels)
            results.append(InstanceData(**fields).to_tensor())
        return results
