"""The data preprocessor of our detector."""

import random
from collections.abc import Sequence
from typing import Any

import torch
from mmdet.models import DetDataPreprocessor
from mmengine.logging import MessageHub
from torch import Tensor

from mmhybrid.core.errors import InputError
from mmhybrid.registry import MODELS

from .augment import BatchAugment
from .batches import Targets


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
        grow_from: The input grows from this multiple of the stored size, over four fifths of the
            run. Early steps then cost less, and learn about as much.
        options: Those of ``DetDataPreprocessor``.
    """

    def __init__(
        self,
        augment: dict[str, Any] | None = None,
        mosaic_until: float | None = None,
        size_factors: Sequence[float] | None = None,
        grow_from: float = 1.0,
        **options: Any,
    ) -> None:
        super().__init__(**options)
        self.augment = BatchAugment(**(augment or {}))
        self.mosaic_until, self.size_factors = mosaic_until, size_factors
        self.grow_from = grow_from
        self.size_varies = size_factors is not None or grow_from != 1
        # A compiled step sets this to the most objects in an image. No shape changes after that.
        self.most_objects: int | None = None

    def _size(self, width: int, height: int, step: int, steps: int) -> tuple[int, int]:
        # Seeded by the step, so that all processes agree and a resumed run repeats.
        factor = random.Random(step // 10).uniform(*self.size_factors or (1, 1))
        factor *= 1 - (1 - self.grow_from) * max(0, 1 - step / (0.8 * steps))
        if factor == 1:
            return width, height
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
        step, steps = hub.get_info('iter', 0), hub.get_info('max_iters', 1)
        mosaic: Any = step < self._mosaic_steps(steps, hub.get_info('fine_tuning'))
        size = self._size(images.shape[2], images.shape[1], step, steps)
        if self.most_objects is not None:
            targets = targets.widened(self.most_objects)
            mosaic = torch.full((), mosaic, device=images.device)
        inputs, targets = self.augmented(images, targets, size, mosaic)
        return dict(inputs=inputs, data_samples=targets)

    def augmented(
        self, images: Tensor, targets: Targets, size: tuple[int, int], mosaic: bool | Tensor
    ) -> tuple[Tensor, Targets]:
        with torch.autocast(images.device.type, enabled=False):
            inputs, targets = self.augment(images, targets, size, mosaic)
        if self._channel_conversion:
            inputs = inputs.flip(1)
        if self._enable_normalize:
            inputs = inputs.sub_(self.mean).div_(self.std)
        return inputs, targets
