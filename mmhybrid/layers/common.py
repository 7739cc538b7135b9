"""Small parts that several families share."""

from typing import Any

import torch
from mmcv.cnn import ConvModule, build_norm_layer
from torch import Tensor, nn

from .depthwise import DepthwiseConv2d
from .winograd import WinogradConv2d

NormCfg = dict[str, Any] | None


def norm(channels: int, norm_cfg: NormCfg = None) -> nn.Module:
    return build_norm_layer(norm_cfg or dict(type='BN'), channels)[1]


def conv_norm(
    in_channels: int,
    out_channels: int,
    kernel_size: int = 1,
    stride: int = 1,
    *,
    groups: int = 1,
    act: str | None = None,
    norm_cfg: NormCfg = None,
) -> ConvModule:
    """A convolution padded to ``ceil(size / stride)``, BN, and the activation named by ``act``."""
    dense = WinogradConv2d if (kernel_size, stride, groups) == (3, 1, 1) else nn.Conv2d
    return ConvModule(
        in_channels,
        out_channels,
        kernel_size,
        stride,
        padding=kernel_size // 2,
        groups=groups,
        conv_cfg=dict(type=DepthwiseConv2d if groups == in_channels > 1 else dense),
        norm_cfg=norm_cfg or dict(type='BN'),
        act_cfg=dict(type=act) if act else None,
    )


def depthwise(channels: int, kernel_size: int = 3, stride: int = 1, bias: bool = True) -> nn.Conv2d:
    return DepthwiseConv2d(
        channels, channels, kernel_size, stride, kernel_size // 2, groups=channels, bias=bias
    )


def global_average(x: Tensor) -> Tensor:
    """(N, C, H, W) to (N, C, 1, 1)."""
    if x.requires_grad and not torch.jit.is_tracing():
        # A mean's gradient is written out at full size, and never channels-last; a sum's is a view.
        return x.sum((2, 3), keepdim=True) / (x.shape[2] * x.shape[3])
    return x.mean((2, 3), keepdim=True)


class SqueezeExcitation(nn.Module):
    """SENet's gate (Hu et al.): pool, squeeze, widen, and scale each channel by the sigmoid."""

    def __init__(self, channels: int, squeezed: int) -> None:
        super().__init__()
        self.squeeze = nn.Conv2d(channels, squeezed, 1)
        self.excite = nn.Conv2d(squeezed, channels, 1)

    def forward(self, x: Tensor) -> Tensor:
        return x * self.excite(self.squeeze(global_average(x)).relu()).sigmoid()
