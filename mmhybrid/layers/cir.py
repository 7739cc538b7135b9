"""CIRBlock, the cheap inverted residual (Yu, Lyu, Wang, Li, Wang and Li)."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmhybrid.core.errors import InputError

from .common import NormCfg, SqueezeExcitation, conv_norm


def _channels_last(x: Tensor) -> bool:
    return not torch.jit.is_tracing() and x.stride(1) == 1


def _first_channels(x: Tensor, count: int) -> Tensor:
    if _channels_last(x):  # A slice's gradient is laid out in the order of its dimensions.
        return x.movedim(1, 3)[..., :count].movedim(3, 1)
    return x[:, :count]


def shuffle_halves(x: Tensor) -> Tensor:
    """ShuffleNet's channel shuffle with two groups."""
    _, channels, height, width = x.shape
    if _channels_last(x):
        # The usual form below, which exporters recognise, would lose the channels-last layout.
        return torch.stack(x.permute(0, 2, 3, 1).chunk(2, 3), 4).flatten(3).permute(0, 3, 1, 2)
    halves = x.reshape(-1, 2, channels // 2, height, width)
    return halves.transpose(1, 2).reshape(-1, channels, height, width)


class CheapExpansion(nn.Module):
    """The paper's C(.): a 1x1 depthwise convolution from C to ``ratio`` x C channels, and ReLU.

    That is one multiply and add per output. BN's kernel with fixed statistics does just this, in
    one pass each way and faster than a grouped convolution. Copies of a channel start with
    alternating signs, so that the ReLU loses neither half of it.
    """

    EPS = 2**-10  # BN wants one. The variance below makes up for it.
    mean: Tensor
    variance: Tensor

    def __init__(self, channels: int, ratio: int) -> None:
        super().__init__()
        self.ratio = ratio
        wide = ratio * channels
        self.weight = nn.Parameter(1.0 - 2 * (torch.arange(wide) // channels % 2))
        self.bias = nn.Parameter(torch.empty(wide).uniform_(-0.5, 0.5))
        self.register_buffer('mean', torch.zeros(wide), persistent=False)
        self.register_buffer('variance', torch.full((wide,), 1 - self.EPS), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        x = torch.cat([x] * self.ratio, 1)
        x = F.batch_norm(x, self.mean, self.variance, self.weight, self.bias, eps=self.EPS)
        return x.relu_()


class CIRBlock(nn.Module):
    """The paper's figure 3: (N, in, H, W) to (N, out, ceil(H / stride), ceil(W / stride)).

    Args:
        expansion: The paper's s.
        se_reduction: How many times narrower SE's squeeze is than the expanded map.
    """

    replaces_norm = True

    def __init__(
        self,
        in_channels: int,
        out_channels: int,
        stride: int = 1,
        *,
        expansion: int = 3,
        se_reduction: int = 48,
        norm_cfg: NormCfg = None,
    ) -> None:
        super().__init__()
        self.bypassed = min(in_channels, out_channels // 2) if stride == 1 else in_channels
        if out_channels % 2 or out_channels <= self.bypassed:
            raise InputError(
                'a CIRBlock needs an even number of output channels, and with a stride more '
                f'outputs than inputs; got {in_channels} to {out_channels} at stride {stride}'
            )
        wide = in_channels * expansion
        self.residual = stride == 1 and in_channels == out_channels
        self.fuse = conv_norm(in_channels, in_channels, norm_cfg=norm_cfg)
        self.expand = CheapExpansion(in_channels, expansion)
        self.extract = conv_norm(wide, wide, 3, stride, groups=wide, act='ReLU', norm_cfg=norm_cfg)
        self.attend = SqueezeExcitation(wide, max(4, wide // se_reduction))
        self.project = conv_norm(wide, out_channels - self.bypassed, norm_cfg=norm_cfg)
        self.downsamples = stride > 1
        if self.downsamples:
            self.bypass = conv_norm(
                in_channels, in_channels, 3, stride, groups=in_channels, norm_cfg=norm_cfg
            )
            self.expand_bypass = CheapExpansion(in_channels, expansion)

    def forward(self, x: Tensor) -> Tensor:
        fused = self.fuse(x)
        main = self.extract(self.expand(fused))
        if self.downsamples:
            bypass = self.bypass(fused)
            main = main + self.expand_bypass(bypass)
        else:
            bypass = _first_channels(fused, self.bypassed)
        main = self.project(self.attend(main))
        if main.requires_grad and _channels_last(main):
            main = main * 1  # This makes its gradient dense, for which BN's kernel is 4x as fast.
        out = shuffle_halves(torch.cat([bypass, main], 1))
        return out + x if self.residual else out
