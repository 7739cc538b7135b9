"""Losses reach the host once per log line, and not at every step."""

import math
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.hooks import LoggerHook, RuntimeInfoHook
from mmengine.runner import set_random_seed

from mmhybrid.core.errors import InputError
from mmhybrid.registry import HOOKS


@HOOKS.register_module()
class RunInfoHook(RuntimeInfoHook):
    """MMEngine's RuntimeInfoHook without its wait for the device. Stops on a non-finite loss."""

    def before_train(self, runner: Any) -> None:
        super().before_train(runner)
        self._pending: list[dict[str, torch.Tensor]] = []
        self._bad_steps = 0
        self._intervals = [hook.interval for hook in runner.hooks if isinstance(hook, LoggerHook)]
        wrapper = runner.optim_wrapper
        precision = 'bf16' if getattr(wrapper, 'bf16', False) else 'fp32'
        precision = 'mixed precision' if hasattr(wrapper, 'loss_scaler') else precision
        rate = wrapper.param_groups[0].get('initial_lr', wrapper.param_groups[0]['lr'])
        runner.logger.info(
            f'Training on {get_device()} in {precision}: {len(runner.train_dataloader.dataset)} '
            f'images, {runner.max_iters} steps of {runner.world_size} x {runner.batch_size}, '
            f'peak rate {rate:.3g}'
        )

    def before_train_epoch(self, runner: Any) -> None:
        super().before_train_epoch(runner)
        # An epoch's randomness depends on its number alone, so a resumed run repeats it.
        set_random_seed(hash((runner.seed, runner.epoch, runner.rank)) % 2**31)

    def after_train_iter(
        self, runner: Any, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        self._pending.append({name: value.detach() for name, value in (outputs or {}).items()})
        logs = any(self.every_n_inner_iters(batch_idx, n) for n in self._intervals or [50])
        last = self.end_of_epoch(runner.train_dataloader, batch_idx) or self.is_last_train_iter(
            runner
        )
        if logs or last or get_device() == 'cpu':
            self._flush(runner)

    def _flush(self, runner: Any) -> None:
        names = [name for step in self._pending for name in step]
        values = [value.float() for step in self._pending for value in step.values()]
        self._pending.clear()
        for name, value in zip(names, torch.stack(values).tolist() if values else ()):
            runner.message_hub.update_scalar(f'train/{name}', value)
            if name == 'loss':
                self._bad_steps = 0 if math.isfinite(value) else self._bad_steps + 1
        # Under fp16 the loss scaler skips a step that overflows, so a few do no harm.
        if self._bad_steps >= 5:
            raise InputError(
                f'the loss has not been finite for {self._bad_steps} steps, at step '
                f'{runner.iter + 1}. Lower optim_wrapper.optimizer.lr. Saved checkpoints are sound.'
            )
