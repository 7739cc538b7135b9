"""CIRNet (Yu, Lyu, Wang, Li, Wang and Li; doi 10.3778/j.issn.1002-8331.2206-0371)."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from torch import nn

from mmhybrid.layers.cir import CIRBlock
from mmhybrid.layers.common import NormCfg, conv_norm
from mmhybrid.registry import MODELS

from .arch import pick_arch
from .base import StagedBackbone


class Arch(NamedTuple):
    stem: int
    widths: tuple[int, ...]
    depths: tuple[int, ...]


VARIANTS = {
    'tiny': Arch(stem=16, widths=(24, 48, 96, 192), depths=(2, 2, 2, 2)),
    'small': Arch(stem=24, widths=(40, 56, 112, 216), depths=(2, 2, 4, 2)),
    'base': Arch(stem=32, widths=(56, 96, 176, 352), depths=(2, 2, 4, 2)),
    'large': Arch(stem=32, widths=(64, 120, 240, 480), depths=(2, 2, 4, 2)),
}


@MODELS.register_module()
class CIRNet(StagedBackbone):
    """A stem and four CIR layers at strides 4 to 32. For ``options``, see :class:`StagedBackbone`.

    Args:
        arch: ``'tiny'``, ``'small'``, ``'base'``, ``'large'`` or a dict of :class:`Arch`'s fields.
        small_input: The form for 32-pixel images: the stem and the first layer have stride 1.
        deep_stem: Not in the paper: a second 3x3 takes over the first layer's stride. On a CPU the
            block that it spares is a third of a training step.
        expansion: The paper's s.
        final_channels: The width of a last 1x1, which a classifier puts before its pooling.
    """

    prefers_channels_last = True

    def __init__(
        self,
        *,
        arch: str | Mapping[str, Any] = 'small',
        small_input: bool = False,
        deep_stem: bool = False,
        expansion: int = 3,
        final_channels: int | None = None,
        norm_cfg: NormCfg = None,
        **options: Any,
    ) -> None:
        sizes = pick_arch(arch, VARIANTS)
        first = 1 if small_input else 2
        stem: nn.Module = conv_norm(3, sizes.stem, 3, first, act='ReLU', norm_cfg=norm_cfg)
        widths = [sizes.widths[0] if deep_stem else sizes.stem, *sizes.widths]
        if deep_stem:
            second = conv_norm(sizes.stem, widths[0], 3, first, act='ReLU', norm_cfg=norm_cfg)
            stem = nn.Sequential(stem, second)
        settings: dict[str, Any] = dict(expansion=expansion, norm_cfg=norm_cfg)
        layers = [
            nn.Sequential(
                CIRBlock(before, width, stride, **settings),
                *(CIRBlock(width, width, **settings) for _ in range(depth - 1)),
            )
            for before, width, depth, stride in zip(
                widths, sizes.widths, sizes.depths, (1 if deep_stem else first, 2, 2, 2)
            )
        ]
        if final_channels:
            layers[-1].append(conv_norm(widths[-1], final_channels, act='ReLU', norm_cfg=norm_cfg))
            widths[-1] = final_channels
        strides = [first * first * 2**index for index in range(4)]
        super().__init__(stem, layers, widths[1:], strides, **options)
