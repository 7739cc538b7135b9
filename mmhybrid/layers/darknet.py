"""Darknet's convolution and pooling."""

from typing import Any

import torch.nn.functional as F
from mmcv.cnn import ConvModule
from torch import Tensor, nn

from .winograd import WinogradConv2d


def darknet_conv(
    in_channels: int, out_channels: int, kernel_size: int, norm_cfg: dict[str, Any] | None = None
) -> ConvModule:
    """A bias-free convolution, BN and a leaky ReLU of slope 0.1."""
    return ConvModule(
        in_channels,
        out_channels,
        kernel_size,
        padding=kernel_size // 2,
        conv_cfg=dict(type=WinogradConv2d) if kernel_size == 3 else None,
        norm_cfg=norm_cfg or dict(type='BN'),
        act_cfg=dict(type='LeakyReLU', negative_slope=0.1),
    )


class SameSizeMaxPool(nn.Module):
    """A 2x2 pool of stride 1, padded right and bottom with the lowest float and not with zero."""

    def forward(self, x: Tensor) -> Tensor:
        return F.max_pool2d(x, 2, stride=1, padding=1)[:, :, 1:, 1:]
