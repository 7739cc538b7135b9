"""The backbone of YOLOv3-Tiny (Redmon and Farhadi): layers 0 to 12 of darknet's cfg."""

from typing import Any

from torch import nn

from mmhybrid.layers.darknet import SameSizeMaxPool, darknet_conv
from mmhybrid.registry import MODELS

from .base import StagedBackbone


@MODELS.register_module()
class DarknetTiny(StagedBackbone):
    """Seven 3x3 convolutions between max-pools. For ``options``, see :class:`StagedBackbone`."""

    def __init__(self, *, norm_cfg: dict[str, Any] | None = None, **options: Any) -> None:
        def conv(in_channels: int, out_channels: int) -> nn.Module:
            return darknet_conv(in_channels, out_channels, 3, norm_cfg)

        def halve(channels: int) -> list[nn.Module]:
            return [nn.MaxPool2d(2, ceil_mode=True), conv(channels, 2 * channels)]

        stem = nn.Sequential(conv(3, 16), *halve(16))
        stages = [nn.Sequential(*halve(channels)) for channels in (32, 64, 128)]
        stages.append(nn.Sequential(*halve(256), SameSizeMaxPool(), conv(512, 1024)))
        super().__init__(stem, stages, (64, 128, 256, 1024), (4, 8, 16, 32), **options)
