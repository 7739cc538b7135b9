"""The hosts of the B2SE paper that MMPreTrain lacks."""

from typing import Any

from torch import nn

from mmhybrid.core.errors import InputError
from mmhybrid.layers.common import NormCfg, conv_norm, norm
from mmhybrid.layers.residual import BasicBlock, PreActivationBlock
from mmhybrid.registry import MODELS

from .base import StagedBackbone


@MODELS.register_module()
class CIFARResNet(StagedBackbone):
    """ResNet-20, -56 or -110 (He et al.); with ``preactivation``, PreResNet."""

    prefers_channels_last = True

    def __init__(
        self,
        *,
        depth: int = 20,
        preactivation: bool = False,
        norm_cfg: NormCfg = None,
        **options: Any,
    ) -> None:
        if depth < 8 or depth % 6 != 2:
            raise InputError(f'depth must be 6n + 2, such as 20, 56 or 110; got {depth}')
        block = PreActivationBlock if preactivation else BasicBlock
        stages = [
            nn.Sequential(
                block(before, width, width // before, norm_cfg),
                *(block(width, width, 1, norm_cfg) for _ in range(depth // 6 - 1)),
            )
            for before, width in ((16, 16), (16, 32), (32, 64))
        ]
        stem: nn.Module = conv_norm(3, 16, 3, act='ReLU', norm_cfg=norm_cfg)
        if preactivation:
            stem = nn.Conv2d(3, 16, 3, padding=1, bias=False)
            stages[-1].append(nn.Sequential(norm(64, norm_cfg), nn.ReLU(inplace=True)))
        super().__init__(stem, stages, (16, 32, 64), (1, 2, 4), **options)


@MODELS.register_module()
class MobileNetV1(StagedBackbone):
    """Thirteen depthwise separable convolutions (Howard et al.), at strides 4 to 32."""

    prefers_channels_last = True

    def __init__(
        self, *, widen_factor: float = 1.0, norm_cfg: NormCfg = None, **options: Any
    ) -> None:
        def separable(before: int, width: int, stride: int = 1) -> nn.Module:
            return nn.Sequential(
                conv_norm(before, before, 3, stride, groups=before, act='ReLU', norm_cfg=norm_cfg),
                conv_norm(before, width, act='ReLU', norm_cfg=norm_cfg),
            )

        first, *widths = (int(32 * 2**index * widen_factor) for index in range(6))
        if first < 1:
            raise InputError(f'widen_factor must be at least 1/32; got {widen_factor}')
        stem = nn.Sequential(
            conv_norm(3, first, 3, 2, act='ReLU', norm_cfg=norm_cfg), separable(first, widths[0])
        )
        stages = [
            nn.Sequential(separable(before, width, 2), *(separable(width, width) for _ in range(n)))
            for before, width, n in zip(widths, widths[1:], (1, 1, 5, 1))
        ]
        super().__init__(stem, stages, widths[1:], (4, 8, 16, 32), **options)
