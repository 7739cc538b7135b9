"""A moving average of the weights."""

from typing import Any

import torch
from mmengine.dist import broadcast
from mmengine.hooks import Hook

from mmhybrid.registry import HOOKS


@HOOKS.register_module()
class WeightAverageHook(Hook):
    """Validation and checkpoints use the average. ``raw_state_dict`` keeps the rest for resuming.

    Args:
        window: The average spans about this fraction of the steps so far,
        max_steps: but never more than this many.
    """

    def __init__(self, window: float = 0.05, max_steps: int = 5000) -> None:
        self.window, self.max_steps = window, max_steps
        self._live: dict[str, torch.Tensor] = {}
        self._average: dict[str, torch.Tensor] = {}
        self._resumed: dict[str, torch.Tensor] = {}

    def after_load_checkpoint(self, runner: Any, checkpoint: dict[str, Any]) -> None:
        if runner.resuming and 'raw_state_dict' in checkpoint:
            self._resumed = checkpoint['state_dict']
            checkpoint['state_dict'] = {**self._resumed, **checkpoint['raw_state_dict']}

    def before_train(self, runner: Any) -> None:
        state = runner.bare_model.state_dict()
        self._live = {name: tensor for name, tensor in state.items() if tensor.is_floating_point()}
        self._average = {
            name: tensor.clone().copy_(self._resumed.pop(name, tensor))
            for name, tensor in self._live.items()
        }

    def after_train_iter(self, runner: Any, *args: Any, **kwargs: Any) -> None:
        steps = min(1 + self.window * runner.iter, self.max_steps)
        torch._foreach_lerp_(list(self._average.values()), list(self._live.values()), 1 / steps)

    def before_val_epoch(self, runner: Any) -> None:
        # Each process has BN statistics of its own, and the first one's are saved.
        for tensor in self._average.values():
            broadcast(tensor)
        self._swap()

    def after_val_epoch(self, runner: Any, metrics: Any = None) -> None:
        self._swap()

    before_test_epoch, after_test_epoch = before_val_epoch, after_val_epoch

    def _swap(self) -> None:
        for name, live in self._live.items():
            average, self._average[name] = self._average[name], live.clone()
            live.copy_(average)

    def before_save_checkpoint(self, runner: Any, checkpoint: dict[str, Any]) -> None:
        state = checkpoint['state_dict']
        checkpoint['raw_state_dict'] = {name: state[name] for name in self._average}
        state.update({name: tensor.cpu() for name, tensor in self._average.items()})
