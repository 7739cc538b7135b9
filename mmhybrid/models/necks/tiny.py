"""The neck of YOLOv3-Tiny, with the fusion of one's choice where darknet concatenates."""

from collections.abc import Sequence
from typing import Any

import torch.nn.functional as F
from mmengine.model import BaseModule
from torch import Tensor, nn

from mmhybrid.layers.darknet import darknet_conv
from mmhybrid.layers.fusion import Fusion, is_add
from mmhybrid.registry import MODELS

from .shapes import check_channels, fit_to


@MODELS.register_module()
class YOLOv3TinyNeck(BaseModule):
    """Reduces the coarsest map, then upsamples it and fuses it into each finer one.

    Inputs and outputs run from fine to coarse. Add needs equal widths, so there the lateral 1x1 is
    as wide as the map that it joins.

    Args:
        in_channels: The inputs' widths. Our detector fills this in from its backbone.
        fusion, gate: See :class:`~mmhybrid.layers.fusion.Fusion`.
        channels: The width of the coarsest output. Each Cat lateral has half the one before.
    """

    def __init__(
        self,
        in_channels: Sequence[int] = (256, 1024),
        fusion: str = 'cat',
        gate: str = '2sigmoid',
        channels: int = 256,
        norm_cfg: dict[str, Any] | None = None,
        init_cfg: Any = None,
    ) -> None:
        super().__init__(init_cfg)
        self.in_channels = tuple(in_channels)
        self.reduce = darknet_conv(in_channels[-1], channels, 1, norm_cfg)
        self.laterals = nn.ModuleList()
        self.fusions = nn.ModuleList()
        self.out_channels = [channels]
        for level, finer in enumerate(reversed(in_channels[:-1]), 1):
            width = finer if is_add(fusion) else channels >> level
            self.laterals.append(darknet_conv(self.out_channels[0], width, 1, norm_cfg))
            self.fusions.append(merge := Fusion((width, finer), fusion, gate))
            self.out_channels.insert(0, merge.out_channels)

    def forward(self, inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
        check_channels(self, self.in_channels, inputs)
        outputs = [self.reduce(inputs[-1])]
        for lateral, fuse, finer in zip(self.laterals, self.fusions, reversed(inputs[:-1])):
            upsampled = F.interpolate(lateral(outputs[0]), scale_factor=2.0)
            outputs.insert(0, fuse(fit_to(upsampled, finer), finer))
        return tuple(outputs)
