"""A learning-rate schedule that follows the run's length."""

import math
from collections.abc import Sequence
from typing import Any

from mmengine.optim import _ParamScheduler

from mmhybrid.core.errors import InputError
from mmhybrid.registry import PARAM_SCHEDULERS

SHAPES = ('linear', 'cosine', 'steps', 'constant')


@PARAM_SCHEDULERS.register_module()
class WarmupDecayLR(_ParamScheduler):
    """Warms up, then decays to the run's end, step by step. Only ``max_epochs`` needs changing.

    Set ``convert_to_iter_based=True``, by which MMEngine tells a scheduler the epoch's length.

    Args:
        shape: One of :data:`SHAPES`.
        warmup_epochs, warmup_iters: The warm-up lasts the longer of the two,
        max_warmup: but at most this fraction of the run.
        warmup_power: Darknet's is 4.
        milestones, gamma: For ``'steps'``, the fractions of the run at which to multiply by gamma.
        floor: For ``'linear'`` and ``'cosine'``, the last rate as a fraction of the first.
    """

    def __init__(
        self,
        optimizer: Any,
        end: int,
        epoch_length: int | None = None,
        shape: str = 'linear',
        warmup_epochs: float = 0,
        warmup_iters: int = 0,
        max_warmup: float = 0.1,
        warmup_power: float = 1,
        milestones: Sequence[float] = (),
        gamma: float = 0.1,
        floor: float = 0.0,
    ) -> None:
        if epoch_length is None:
            raise InputError('WarmupDecayLR needs convert_to_iter_based=True')
        if shape not in SHAPES:
            raise InputError(f'shape must be one of {", ".join(SHAPES)}; got {shape!r}')
        steps = end * epoch_length  # The runner fills in ``end`` with max_epochs.
        self.warmup = min(max(warmup_epochs * epoch_length, warmup_iters), max_warmup * steps)
        self.shape, self.warmup_power, self.floor = shape, warmup_power, floor
        self.milestones, self.gamma = tuple(milestones), gamma
        super().__init__(optimizer, 'lr', end=steps, by_epoch=False)

    @classmethod
    def build_iter_from_epoch(cls, **options: Any) -> 'WarmupDecayLR':
        return cls(**options)

    def _factor(self, step: int) -> float:
        done = step / self.end
        if self.shape == 'steps':
            decay = self.gamma ** sum(done >= milestone for milestone in self.milestones)
        else:
            left = dict(linear=1 - done, cosine=(1 + math.cos(math.pi * done)) / 2, constant=1)
            decay = self.floor + (1 - self.floor) * left[self.shape]
        return decay * min(1, (step + 1) / max(self.warmup, 1)) ** self.warmup_power

    def _get_value(self) -> list[float]:
        return [base * self._factor(self._global_step) for base in self.base_values]

    def load_state_dict(self, state_dict: dict[str, Any]) -> None:
        """Go on from the runner's step, under this run's length and not the checkpoint's."""
        self.base_values = state_dict['base_values']
        self.seek(state_dict['_global_step'])

    def seek(self, step: int) -> None:
        self._global_step = self.last_step = step
        self._last_value = self._get_value()
        for group, rate in zip(self.optimizer.param_groups, self._last_value):
            group['lr'] = rate
