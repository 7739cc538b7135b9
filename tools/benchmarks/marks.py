"""A hook by which any MMEngine run tells a benchmark that some steps are done."""

from typing import Any

import torch
from mmengine.hooks import Hook
from mmengine.registry import HOOKS


def mark(loss: torch.Tensor) -> None:
    loss.item()  # Wait for the device.
    print('\nMARK', torch.cuda.max_memory_reserved(), flush=True)


@HOOKS.register_module()
class MarkHook(Hook):
    def __init__(self, every: int) -> None:
        self.every = every

    def after_train_iter(
        self, runner: Any, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        if self.every_n_train_iters(runner, self.every):
            mark(outputs['loss'])
