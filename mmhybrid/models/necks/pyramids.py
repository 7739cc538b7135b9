"""FPN and PAFPN, which add."""

from collections.abc import Sequence

import torch.nn.functional as F
from mmdet.models.necks import FPN, PAFPN
from torch import Tensor

from mmhybrid.registry import MODELS

from .merging import Merging
from .shapes import check_channels


@MODELS.register_module()
class FusionFPN(Merging, FPN):
    """MMDetection's ``FPN``, with ``fusion`` and ``gate``."""

    stock_fusion = 'add'

    def merges(self) -> list[tuple[int, int]]:
        return [(self.out_channels, self.out_channels)] * (len(self.lateral_convs) - 1)

    def forward(self, inputs: Sequence[Tensor]) -> tuple[Tensor, ...]:
        used = slice(self.start_level, self.backbone_end_level)
        check_channels(self, self.in_channels, inputs, used)
        laterals = [conv(x) for conv, x in zip(self.lateral_convs, inputs[used])]
        for index, level in enumerate(reversed(range(len(laterals) - 1))):
            size = None if 'scale_factor' in self.upsample_cfg else laterals[level].shape[2:]
            upsampled = F.interpolate(laterals[level + 1], size, **self.upsample_cfg)
            laterals[level] = self.merge(index, upsampled, laterals[level])
        outputs = self.bottom_up([conv(x) for conv, x in zip(self.fpn_convs, laterals)])

        sources = dict(on_input=inputs[used][-1], on_lateral=laterals[-1], on_output=outputs[-1])
        for level in range(len(laterals), self.num_outs):
            if not self.add_extra_convs:
                outputs.append(F.max_pool2d(outputs[-1], 1, stride=2))
            elif level == len(laterals):
                outputs.append(self.fpn_convs[level](sources[self.add_extra_convs]))
            else:
                x = F.relu(outputs[-1]) if self.relu_before_extra_convs else outputs[-1]
                outputs.append(self.fpn_convs[level](x))
        return tuple(outputs)

    def bottom_up(self, maps: list[Tensor]) -> list[Tensor]:
        return maps


@MODELS.register_module()
class FusionPAFPN(FusionFPN, PAFPN):
    """MMDetection's ``PAFPN``, with ``fusion`` and ``gate``."""

    def merges(self) -> list[tuple[int, int]]:
        return super().merges() * 2

    def bottom_up(self, maps: list[Tensor]) -> list[Tensor]:
        for level, downsample in enumerate(self.downsample_convs):
            index = len(self.downsample_convs) + level
            maps[level + 1] = self.merge(index, downsample(maps[level]), maps[level + 1])
        return [maps[0], *(conv(x) for conv, x in zip(self.pafpn_convs, maps[1:]))]
