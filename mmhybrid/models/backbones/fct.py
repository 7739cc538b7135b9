"""FCT, a fusion of CNN and transformer (He, Zhu, Li, Tang and Sun)."""

from typing import Any

import torch.nn.functional as F
from torch import Tensor, nn

from mmhybrid.core.errors import InputError
from mmhybrid.layers.common import NormCfg, conv_norm, depthwise
from mmhybrid.layers.residual import BasicBlock
from mmhybrid.layers.transformer import MapLayerNorm, TransformerBlock
from mmhybrid.registry import MODELS

from .base import StagedBackbone

WIDTHS = (64, 128, 256, 512)
DEPTHS = (2, 2, 6, 2)
HEADS = (1, 2, 4, 8)
Branches = tuple[Tensor, Tensor]  # The CNN's map, and the tokens as a map of half its size.


class PatchEmbedding(nn.Module):
    """A linear layer on each 2x2 patch, and LayerNorm. On tokens, this is patch merging."""

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__()
        self.project = nn.Conv2d(in_channels, out_channels, 2, stride=2)
        self.norm = MapLayerNorm(out_channels)

    def forward(self, x: Tensor) -> Tensor:
        bottom, right = int(x.shape[2]) % 2, int(x.shape[3]) % 2
        return self.norm(self.project(F.pad(x, (0, right, 0, bottom)) if bottom or right else x))


class PositionGate(nn.Module):
    """Equation 4, from ResT: the map times the sigmoid of its own depthwise 3x3."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.conv = depthwise(channels)

    def forward(self, x: Tensor) -> Tensor:
        return x * self.conv(x).sigmoid()


def _bridge(channels: int) -> nn.Module:
    return nn.Sequential(PatchEmbedding(channels, channels), PositionGate(channels))


class FCTStem(nn.Module):
    """ResNet's stem. Its patch embedding stands for the previous tokens in the first stage."""

    def __init__(self, norm_cfg: NormCfg = None) -> None:
        super().__init__()
        self.conv = conv_norm(3, WIDTHS[0], 7, 2, act='ReLU', norm_cfg=norm_cfg)
        self.pool = nn.MaxPool2d(3, 2, padding=1)
        self.bridge = _bridge(WIDTHS[0])

    def forward(self, x: Tensor) -> Branches:
        x = self.pool(self.conv(x))
        return x, self.bridge(x)


class FCTStage(nn.Module):
    """Equations 5 and 6: tokens = T(PM(previous tokens) + Pos(PE(this stage's CNN map)))."""

    def __init__(self, index: int, fused: bool, norm_cfg: NormCfg = None) -> None:
        super().__init__()
        before, width = WIDTHS[max(index - 1, 0)], WIDTHS[index]
        self.fused = fused
        self.merge = PatchEmbedding(before, width) if index else nn.Identity()
        if fused:
            self.cnn = nn.Sequential(
                BasicBlock(before, width, 2 if index else 1, norm_cfg),
                BasicBlock(width, width, 1, norm_cfg),
            )
            self.bridge = _bridge(width)
        self.transformer = nn.Sequential(
            *(
                TransformerBlock(width, HEADS[index], second_gelu=True)
                for _ in range(DEPTHS[index])
            ),
            MapLayerNorm(width),
        )

    def forward(self, branches: Branches) -> Branches:
        x, tokens = branches
        tokens = self.merge(tokens)
        if self.fused:
            x = self.cnn(x)
            tokens = tokens + self.bridge(x)
        return x, self.transformer(tokens)


@MODELS.register_module()
class FCT(StagedBackbone):
    """ResNet-18 feeding a transformer. It returns the tokens, as maps at strides 8 to 64.

    Args:
        fused_stages: How many stages, from the first, take in the CNN's map. Later CNN stages are
            not built, and 0 leaves the stem and the transformer alone.
        options: See :class:`StagedBackbone`.
    """

    prefers_channels_last = True

    def __init__(self, *, fused_stages: int = 4, norm_cfg: NormCfg = None, **options: Any) -> None:
        if fused_stages not in range(5):
            raise InputError(f'fused_stages must be from 0 to 4; got {fused_stages!r}')
        stages = [FCTStage(index, index < fused_stages, norm_cfg) for index in range(4)]
        super().__init__(FCTStem(norm_cfg), stages, WIDTHS, (8, 16, 32, 64), **options)

    def maps(self, x: Tensor) -> tuple[Tensor, ...]:
        return tuple(tokens for _, tokens in super().maps(x))
