"""FuseNet (Tian, Wang and Yin, 2023; doi 10.19734/j.issn.1001-3695.2022.05.0230)."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmhybrid.core.errors import InputError
from mmhybrid.layers.common import NormCfg, conv_norm, depthwise
from mmhybrid.layers.mobile import MBConv
from mmhybrid.layers.transformer import TransformerBlock
from mmhybrid.registry import MODELS

from .arch import pick_arch
from .base import StagedBackbone


class Arch(NamedTuple):
    stem: int
    widths: tuple[int, ...]
    repeats: tuple[int, ...]  # The blocks after each stage's EFD.
    heads: tuple[int, ...]


VARIANTS = {
    't': Arch(stem=16, widths=(16, 24, 24, 48), repeats=(2, 6, 9, 1), heads=(1, 1, 1, 2)),
    's': Arch(stem=24, widths=(32, 32, 48, 64), repeats=(2, 6, 9, 1), heads=(1, 1, 2, 2)),
    'b': Arch(stem=32, widths=(48, 48, 80, 104), repeats=(2, 6, 9, 1), heads=(1, 2, 2, 2)),
}
STRIDES = (4, 8, 16, 32)
TABLE_INPUT_SIZE = 224


class EF(MBConv):
    """Extract feature: an MBConv with SE and no shortcut."""

    def __init__(
        self, in_channels: int, out_channels: int, stride: int = 1, norm_cfg: NormCfg = None
    ) -> None:
        settings: dict[str, Any] = dict(expansion=4, act='SiLU', squeezed=max(4, in_channels // 4))
        super().__init__(in_channels, out_channels, stride, norm_cfg=norm_cfg, **settings)


class EFD(nn.Module):
    """Extract feature with downsampling: EF at stride 2, beside a max-pool and a 1x1."""

    def __init__(self, in_channels: int, out_channels: int, norm_cfg: NormCfg = None) -> None:
        super().__init__()
        self.branch = EF(in_channels, out_channels, 2, norm_cfg)
        self.shortcut = nn.Sequential(
            nn.MaxPool2d(3, 2, padding=1), nn.Conv2d(in_channels, out_channels, 1)
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.branch(x) + self.shortcut(x)


class MovablePosition(nn.Module):
    """Equation 2: add a depthwise and a pointwise convolution of the map to the map."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.encode = nn.Sequential(depthwise(channels), nn.Conv2d(channels, channels, 1))

    def forward(self, x: Tensor) -> Tensor:
        return x + self.encode(x)


class LearnedPosition(nn.Module):
    """The ablation: add ViT's table, resized where the map is not ``side`` x ``side``."""

    def __init__(self, channels: int, side: int) -> None:
        super().__init__()
        self.table = nn.Parameter(0.02 * torch.randn(1, channels, side, side))

    def forward(self, x: Tensor) -> Tensor:
        table: Tensor = self.table
        if table.shape[2:] != x.shape[2:]:
            table = F.interpolate(table, x.shape[2:], mode='bilinear')
        return x + table.to(x.dtype)


class FuseNetBlock(nn.Module):
    """Equations 7 to 9: a local and a global path, concatenated and projected from 2C to C."""

    def __init__(
        self,
        channels: int,
        heads: int,
        position: nn.Module,
        *,
        modulate_keys: bool = True,
        shortcut: bool = True,
        depthwise_local: bool = False,
        norm_cfg: NormCfg = None,
    ) -> None:
        super().__init__()
        wide = 4 * channels
        groups = wide if depthwise_local else 1
        self.shortcut = shortcut
        self.local_path = nn.Sequential(
            conv_norm(channels, wide, act='SiLU', norm_cfg=norm_cfg),
            conv_norm(wide, wide, 3, groups=groups, act='SiLU', norm_cfg=norm_cfg),
            nn.Conv2d(wide, channels, 1, bias=False),
        )
        self.global_path = nn.Sequential(
            position,
            TransformerBlock(channels, heads, modulate_keys=modulate_keys),
            nn.Conv2d(channels, channels, 1, bias=False),
        )
        self.project = conv_norm(2 * channels, channels, norm_cfg=norm_cfg)
        if shortcut:  # A stack of nine starts close to the identity.
            nn.init.constant_(self.project.norm.weight, 0.1)

    def forward(self, x: Tensor) -> Tensor:
        fused = self.project(torch.cat([self.local_path(x), self.global_path(x)], 1))
        return x + fused if self.shortcut else fused


@MODELS.register_module()
class FuseNet(StagedBackbone):
    """A stem and four stages at strides 4 to 32. For ``options``, see :class:`StagedBackbone`.

    Args:
        arch: ``'t'``, ``'s'``, ``'b'`` or a dict of :class:`Arch`'s fields.
        layout: Each stage's block after its EFD: E for EF, F for the FuseNet block.
        position: ``'movable'``, or ``'learned'`` for a table in each block.
        modulate_keys: Equation 6; off gives the plain attention of equation 5.
        shortcut: A shortcut around each FuseNet block; off is the letter of equation 9.
        depthwise_local: A depthwise 3x3 in the local path, where the paper has a standard one.
        final_channels: The width of the widening layer that a classifier puts before its pooling.
    """

    prefers_channels_last = True

    def __init__(
        self,
        *,
        arch: str | Mapping[str, Any] = 's',
        layout: str = 'EFFF',
        position: str = 'movable',
        modulate_keys: bool = True,
        shortcut: bool = True,
        depthwise_local: bool = False,
        final_channels: int | None = None,
        norm_cfg: NormCfg = None,
        **options: Any,
    ) -> None:
        sizes = pick_arch(arch, VARIANTS)
        kinds = layout.upper().replace('-', '')
        if len(kinds) != 4 or set(kinds) - set('EF'):
            raise InputError(f'layout must be four letters, each E or F; got {layout!r}')
        if position not in ('movable', 'learned'):
            raise InputError(f'position must be movable or learned; got {position!r}')

        def block(stage: int) -> nn.Module:
            width, side = sizes.widths[stage], TABLE_INPUT_SIZE // STRIDES[stage]
            if kinds[stage] == 'E':
                return EF(width, width, norm_cfg=norm_cfg)
            return FuseNetBlock(
                width,
                sizes.heads[stage],
                MovablePosition(width) if position == 'movable' else LearnedPosition(width, side),
                modulate_keys=modulate_keys,
                shortcut=shortcut,
                depthwise_local=depthwise_local,
                norm_cfg=norm_cfg,
            )

        stem = nn.Sequential(
            conv_norm(3, sizes.stem, 3, 2, act='SiLU', norm_cfg=norm_cfg),
            conv_norm(sizes.stem, sizes.stem, 3, act='SiLU', norm_cfg=norm_cfg),
        )
        widths = [sizes.stem, *sizes.widths]
        stages = [
            nn.Sequential(EFD(widths[i], widths[i + 1], norm_cfg), *(block(i) for _ in range(n)))
            for i, n in enumerate(sizes.repeats)
        ]
        if final_channels:
            stages[-1].append(conv_norm(widths[-1], final_channels, act='SiLU', norm_cfg=norm_cfg))
            widths[-1] = final_channels
        super().__init__(stem, stages, widths[1:], STRIDES, **options)
