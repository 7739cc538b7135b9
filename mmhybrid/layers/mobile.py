"""The inverted residual (Sandler et al.) and the Ghost module (Han et al.)."""

import torch
from torch import Tensor, nn

from .common import NormCfg, SqueezeExcitation, conv_norm


class MBConv(nn.Sequential):
    """A 1x1 that expands, a depthwise 3x3, SE if ``squeezed`` is given, and a linear 1x1."""

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        stride: int,
        *,
        expansion: int,
        act: str,
        squeezed: int | None = None,
        norm_cfg: NormCfg = None,
    ) -> None:
        wide = in_channels * expansion
        super().__init__(
            conv_norm(in_channels, wide, act=act, norm_cfg=norm_cfg),
            conv_norm(wide, wide, 3, stride, groups=wide, act=act, norm_cfg=norm_cfg),
            SqueezeExcitation(wide, squeezed) if squeezed else nn.Identity(),
            conv_norm(wide, out_channels, norm_cfg=norm_cfg),
        )


class InvertedResidual(nn.Module):
    """MobileNetV2's block (IRB). The default expansion is CIRBlock's; MobileNetV2's own is 6."""

    replaces_norm = True

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        stride: int = 1,
        *,
        expansion: int = 3,
        norm_cfg: NormCfg = None,
    ) -> None:
        super().__init__()
        self.residual = stride == 1 and in_channels == out_channels
        self.branch = MBConv(
            in_channels, out_channels, stride, expansion=expansion, act='ReLU6', norm_cfg=norm_cfg
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.branch(x) if self.residual else self.branch(x)


class GhostModule(nn.Module):
    """Half the maps come from a standard 3x3, and the rest from those by a depthwise 3x3."""

    replaces_norm = True

    def __init__(
        self, in_channels: int, out_channels: int, stride: int = 1, *, norm_cfg: NormCfg = None
    ) -> None:
        super().__init__()
        self.out_channels = out_channels
        half = (out_channels + 1) // 2
        self.primary = conv_norm(in_channels, half, 3, stride, act='ReLU', norm_cfg=norm_cfg)
        self.cheap = conv_norm(half, half, 3, groups=half, act='ReLU', norm_cfg=norm_cfg)

    def forward(self, x: Tensor) -> Tensor:
        x = self.primary(x)
        return torch.cat([x, self.cheap(x)], 1)[:, : self.out_channels]
