"""The necks of YOLOv3, YOLOX and RTMDet, which concatenate."""

from collections.abc import Sequence
from typing import Any

import torch.nn.functional as F
from mmdet.models.necks import YOLOXPAFPN, CSPNeXtPAFPN, YOLOV3Neck
from torch import Tensor

from mmhybrid.registry import MODELS

from .merging import Merging
from .shapes import check_channels


@MODELS.register_module()
class FusionYOLOV3Neck(Merging, YOLOV3Neck):
    """MMDetection's ``YOLOV3Neck``, with ``fusion`` and ``gate``."""

    stock_fusion = 'cat'

    def merges(self) -> list[tuple[int, int]]:
        return list(zip(self.out_channels[1:], self.in_channels[1:]))

    def forward(self, inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
        coarsest, *finer = inputs = inputs[::-1]  # As its in_channels and its outputs run.
        check_channels(self, self.in_channels, inputs)
        outputs = [self.detect1(coarsest)]
        for index, x in enumerate(finer):
            lateral = self.get_submodule(f'conv{index + 1}')(outputs[-1])
            merged = self.merge(index, F.interpolate(lateral, scale_factor=2.0), x)
            outputs.append(self.get_submodule(f'detect{index + 2}')(merged))
        return tuple(outputs)


class _PathAggregation(Merging):
    """The two stock necks below differ in their blocks, and not in how they connect them."""

    stock_fusion = 'cat'

    def merges(self: Any) -> list[tuple[int, int]]:
        widths = self.in_channels[:-1]
        return [(width, width) for width in (*reversed(widths), *widths)]

    def forward(self: Any, inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
        check_channels(self, self.in_channels, inputs)
        maps, last = list(inputs), len(inputs) - 1
        for index, (reduce, block) in enumerate(zip(self.reduce_layers, self.top_down_blocks)):
            level = last - index
            maps[level] = reduce(maps[level])
            maps[level - 1] = block(self.merge(index, self.upsample(maps[level]), maps[level - 1]))
        for level, (downsample, block) in enumerate(zip(self.downsamples, self.bottom_up_blocks)):
            merged = self.merge(last + level, downsample(maps[level]), maps[level + 1])
            maps[level + 1] = block(merged)
        return tuple(conv(x) for conv, x in zip(self.out_convs, maps))


@MODELS.register_module()
class FusionYOLOXPAFPN(_PathAggregation, YOLOXPAFPN):
    """MMDetection's ``YOLOXPAFPN``, with ``fusion`` and ``gate``."""


@MODELS.register_module()
class FusionCSPNeXtPAFPN(_PathAggregation, CSPNeXtPAFPN):
    """MMDetection's ``CSPNeXtPAFPN``, with ``fusion`` and ``gate``."""
