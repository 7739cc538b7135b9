"""The data preprocessor of our detector."""

import random
from collections.abc import Sequence
from typing import Any

import torch
from mmdet.models import DetDataPreprocessor
from mmengine.logging import MessageHub

from mmhybrid.core.errors import InputError
from mmhybrid.registry import MODELS

from .augment import BatchAugment


@MODELS.register_module()
class AugmentingPreprocessor(DetDataPreprocessor):
    """Augments the fast path's batches. Those of a ``pipeline`` pass as in MMDetection.

    Args:
        augment: The arguments of :class:`~mmhybrid.data.augment.BatchAugment`.
        mosaic_until: The fraction of the run after which mosaic stops. By default that is 0.9, and
            fine-tuning also leaves it out of its last 1,000 steps: weights that are already good
            gain little from it, and need time to get used to whole objects.
        size_factors: With a range, a new input size in it is drawn every 10 steps, as a multiple
            of the stored size rounded to 32.
        options: Those of ``DetDataPreprocessor``.
    """

    def __init__(
        self,
        augment: dict[str, Any] | None = None,
        mosaic_until: float | None = None,
        size_factors: Sequence[float] | None = None,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.augment = BatchAugment(**(augment or {}))
        self.mosaic_until, self.size_factors = mosaic_until, size_factors

    def _size(self, width: int, height: int, step: int) -> tuple[int, int]:
        if self.size_factors is None:
            return width, height
        # Seeded by the step, so that all processes agree and a resumed run repeats.
        factor = random.Random(step // 10).uniform(*self.size_factors)
        return 32 * max(1, round(width * factor / 32)), 32 * max(1, round(height * factor / 32))

    def _mosaic_steps(self, steps: int, fine_tuning: bool | None) -> float:
        if self.mosaic_until is not None:
            return self.mosaic_until * steps
        return min(0.9 * steps, steps - 1000) if fine_tuning else 0.9 * steps

    def forward(self, data: dict[str, Any], training: bool = False) -> dict[str, Any]:
        if 'images' not in data:
            return super().forward(data, training)
        if self.batch_augments:
            raise InputError('batch_augments need a training data set with a pipeline')
        images, targets = self.cast_data((data['images'], data['targets']))
        hub = MessageHub.get_current_instance()
        step = hub.get_info('iter', 0)
        mosaic = step < self._mosaic_steps(
            hub.get_info('max_iters', 1), hub.get_info('fine_tuning')
        )
        size = self._size(images.shape[2], images.shape[1], step)
        with torch.autocast(images.device.type, enabled=False):
            inputs, targets = self.augment(images, targets, size, mosaic)
        if self._channel_conversion:
            inputs = inputs.flip(1)
        if self._enable_normalize:
            inputs = inputs.sub_(self.mean).div_(self.std)
        return dict(inputs=inputs, data_samples=targets)
