"""What every backbone shares: outputs, freezing, and loading a classifier's weights."""

from collections.abc import Sequence
from typing import Any

import torch
from mmengine.logging import print_log
from mmengine.model import BaseModule
from mmengine.runner import CheckpointLoader
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

from mmhybrid.core.errors import InputError


def load_backbone(backbone: nn.Module, checkpoint: str, prefix: str | None = None) -> None:
    """Load the backbone's tensors from a classifier's, a detector's or its own checkpoint."""
    try:
        content = CheckpointLoader.load_checkpoint(checkpoint, map_location='cpu')
    except FileNotFoundError as error:
        raise InputError(f"the backbone's init_cfg names {checkpoint}, which is missing") from error
    prefix = f'{(prefix or "backbone").rstrip(".")}.'
    offered = {k.removeprefix(prefix): v for k, v in content.get('state_dict', content).items()}
    own = backbone.state_dict()
    fitting = {k: offered[k] for k in own if k in offered and offered[k].shape == own[k].shape}
    name = type(backbone).__name__
    if not any(tensor.ndim for tensor in fitting.values()):
        raise InputError(f'none of the {len(offered)} tensors in {checkpoint} fits {name}')
    backbone.load_state_dict(fitting, strict=False)
    print_log(f'{name}: loaded {len(fitting)} of {len(own)} tensors from {checkpoint}', 'current')


class Backbone(BaseModule):
    """States its outputs' shapes, keeps BN fixed on request, and loads a classifier's weights."""

    out_channels: tuple[int, ...]
    out_strides: tuple[int, ...]
    # Depthwise and narrow convolutions are faster on a CPU in this layout.
    prefers_channels_last = False

    def __init__(self, *, norm_eval: bool = False, init_cfg: Any = None) -> None:
        super().__init__(init_cfg)
        self.norm_eval = norm_eval

    def init_layers(self) -> None:
        """The start without a checkpoint."""
        super().init_weights()

    def init_weights(self) -> None:
        if isinstance(self.init_cfg, dict) and self.init_cfg.get('type') == 'Pretrained':
            load_backbone(self, self.init_cfg['checkpoint'], self.init_cfg.get('prefix'))
            self._is_init = True
        else:
            self.init_layers()

    def train(self, mode: bool = True) -> 'Backbone':
        super().train(mode)
        if self.norm_eval:
            for module in self.modules():
                if isinstance(module, _BatchNorm):
                    module.eval()
        return self

    def maps(self, x: Tensor) -> tuple[Tensor, ...]:
        raise NotImplementedError

    def forward(self, x: Tensor) -> tuple[Tensor, ...]:
        if torch.jit.is_tracing() or not x.is_contiguous():
            return self.maps(x)
        if self.prefers_channels_last and x.is_cpu:
            x = x.contiguous(memory_format=torch.channels_last)
        # The caller gets back the layout that it gave: stock heads may call ``view``.
        return tuple(output.contiguous() for output in self.maps(x))


class StagedBackbone(Backbone):
    """A stem and a list of stages, which returns a tuple of NCHW maps.

    Args:
        stem, stages: The modules, in order.
        channels, strides: Those of each stage's output.
        out_indices: The stages to return; all by default. Later stages are dropped, so that every
            parameter gets a gradient. ``out_channels`` and ``out_strides`` describe the outputs.
        frozen_stages: -1 freezes nothing, 0 the stem, and n the stem and the first n stages.
        norm_eval: Keep BN's statistics fixed in training.
        init_cfg: ``dict(type='Pretrained', checkpoint=...)`` needs no prefix.
    """

    def __init__(
        self,
        stem: nn.Module,
        stages: Sequence[nn.Module],
        channels: Sequence[int],
        strides: Sequence[int],
        *,
        out_indices: Sequence[int] | None = None,
        frozen_stages: int = -1,
        norm_eval: bool = False,
        init_cfg: Any = None,
    ) -> None:
        super().__init__(norm_eval=norm_eval, init_cfg=init_cfg)
        count = len(stages)
        indices = range(count) if out_indices is None else out_indices
        if not indices or not all(-count <= index < count for index in indices):
            raise InputError(f'out_indices must be among 0 to {count - 1}; got {out_indices}')
        if not -1 <= frozen_stages <= count:
            raise InputError(f'frozen_stages must be from -1 to {count}; got {frozen_stages}')
        self.out_indices = tuple(sorted({index % count for index in indices}))
        self.out_channels = tuple(channels[index] for index in self.out_indices)
        self.out_strides = tuple(strides[index] for index in self.out_indices)
        self.frozen_stages = frozen_stages
        self.stem = stem
        self.stages = nn.ModuleList(stages[: self.out_indices[-1] + 1])
        self.train()

    def train(self, mode: bool = True) -> 'StagedBackbone':
        super().train(mode)
        for part in [self.stem, *self.stages][: self.frozen_stages + 1]:
            part.eval().requires_grad_(False)
        return self

    def maps(self, x: Tensor) -> tuple[Tensor, ...]:
        x = self.stem(x)
        outputs = []
        for index, stage in enumerate(self.stages):
            x = stage(x)
            if index in self.out_indices:
                outputs.append(x)
        return tuple(outputs)
