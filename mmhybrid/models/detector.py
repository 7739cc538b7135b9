"""Our single-stage detector."""

from typing import Any

import torch
from mmdet.models import BaseDetector, SingleStageDetector
from torch import Tensor, nn

from mmhybrid.core.errors import InputError
from mmhybrid.registry import MODELS


def _channels_by_stride(backbone: nn.Module) -> list[tuple[int, int]]:
    """Each output's stride and width. Our backbones state them; another is tried on a blank."""
    if hasattr(backbone, 'out_strides'):
        return list(zip(backbone.out_strides, backbone.out_channels))  # type: ignore[arg-type]
    side = 256
    backbone.train(False)
    with torch.no_grad():
        outputs = backbone(torch.zeros(1, 3, side, side))
    backbone.train()
    return [(round(side / x.shape[-1]), x.shape[1]) for x in outputs]


@MODELS.register_module()
class YOLODetector(SingleStageDetector):
    """Takes the backbone's outputs at the head's strides, and sizes the neck and head to fit."""

    def __init__(
        self,
        backbone: dict[str, Any],
        neck: dict[str, Any],
        bbox_head: dict[str, Any],
        test_cfg: dict[str, Any] | None = None,
        data_preprocessor: dict[str, Any] | None = None,
        init_cfg: Any = None,
    ) -> None:
        # The parent's constructor builds the neck before the backbone can be asked.
        BaseDetector.__init__(self, data_preprocessor, init_cfg)
        self.train_cfg, self.test_cfg = None, test_cfg
        self.backbone = MODELS.build(backbone)
        outputs = _channels_by_stride(self.backbone)
        positions = {stride: index for index, (stride, _) in enumerate(outputs)}
        strides = bbox_head.get('strides', (16, 32))
        if not positions.keys() >= set(strides):
            raise InputError(
                f'the head needs maps at strides {list(strides)}, and the backbone gives '
                f'{list(positions)}. Change backbone.out_indices or bbox_head.strides.'
            )
        self.levels = [positions[stride] for stride in strides]
        self.neck = MODELS.build({'in_channels': [outputs[i][1] for i in self.levels], **neck})
        widths = self.neck.out_channels
        widths = [widths] * len(strides) if isinstance(widths, int) else widths
        self.bbox_head = MODELS.build({'in_channels': widths, 'test_cfg': test_cfg, **bbox_head})
        for part in (self.backbone, self.neck, self.bbox_head):
            part.to(memory_format=torch.channels_last)

    def extract_feat(self, inputs: Tensor) -> tuple[Tensor, ...]:
        if not torch.jit.is_tracing():  # A memory layout means nothing to an export.
            inputs = inputs.contiguous(memory_format=torch.channels_last)
        features = self.backbone(inputs)
        return self.neck([features[level] for level in self.levels])
