"""Mixed precision and parameter groups."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.optim import DefaultOptimWrapperConstructor, OptimWrapper
from mmengine.registry import OPTIMIZERS
from torch import nn

from mmhybrid.core.errors import InputError
from mmhybrid.registry import OPTIM_WRAPPER_CONSTRUCTORS, OPTIM_WRAPPERS

from .hardware import has_fast_bf16

ADAPTIVE = ('Adam', 'AdamW', 'mmhybrid.Muon')


@OPTIM_WRAPPERS.register_module()
class AutoPrecisionWrapper(OptimWrapper):
    """``precision`` is ``'bf16'``, ``'fp32'`` or ``'auto'``: bf16 where the hardware gains."""

    def __init__(self, precision: str = 'auto', **options: Any) -> None:
        super().__init__(**options)
        if precision not in ('auto', 'bf16', 'fp32'):
            raise InputError(f'precision must be auto, bf16 or fp32; got {precision!r}')
        self.bf16 = has_fast_bf16(get_device()) if precision == 'auto' else precision == 'bf16'

    @contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        device = 'cuda' if get_device() == 'cuda' else 'cpu'
        dtype = torch.bfloat16 if self.bf16 else None
        with super().optim_context(model), torch.autocast(device, dtype, self.bf16):
            yield


@OPTIM_WRAPPER_CONSTRUCTORS.register_module()
class KernelDecayConstructor(DefaultOptimWrapperConstructor):
    """Decays kernels only, in two groups that a fused optimiser updates in one call each.

    A ``paramwise_cfg`` replaces this rule with MMEngine's, which makes a group per tensor.
    """

    def __call__(self, model: nn.Module) -> OptimWrapper:
        if self.paramwise_cfg:
            return super().__call__(model)
        trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
        groups = [
            dict(params=[p for p in trained if p.ndim > 1]),
            dict(params=[p for p in trained if p.ndim <= 1], weight_decay=0.0),
        ]
        options = dict(self.optimizer_cfg)
        fusable = options['type'] in ADAPTIVE and get_device() in ('cpu', 'cuda')
        if fusable and torch.__version__ >= '2.4' and 'foreach' not in options:
            options.setdefault('fused', True)
        optimizer = OPTIMIZERS.build(options, default_args=dict(params=groups))
        wrapper = {'type': 'OptimWrapper', **self.optim_wrapper_cfg}
        return OPTIM_WRAPPERS.build(wrapper, default_args=dict(optimizer=optimizer))
