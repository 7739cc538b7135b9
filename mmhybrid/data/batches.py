"""A batch's objects as padded tensors, so that nothing after this loops over images."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from mmengine.dataset import pseudo_collate
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from mmhybrid.registry import FUNCTIONS

PADDING = -1
IGNORED = -2  # A difficult object, a crowd or a sliver: neither an object nor background.


class Targets(NamedTuple):
    """Boxes (B, N, 4) in input pixels, and labels (B, N): a class, PADDING or IGNORED."""

    boxes: Tensor
    labels: Tensor

    @classmethod
    def pad(cls, boxes: Sequence[Tensor], labels: Sequence[Tensor]) -> 'Targets':
        """N follows the fullest image, so no object is lost."""
        padded = cls(pad_sequence(list(boxes), True), pad_sequence(list(labels), True, PADDING))
        return padded.widened(padded.labels.shape[1])

    def widened(self, objects: int) -> 'Targets':
        """With room for this many objects, in steps of 8 to keep shapes few."""
        more = max(0, 8 * (objects // 8 + 1) - self.labels.shape[1])
        return Targets(
            F.pad(self.boxes, (0, 0, 0, more)), F.pad(self.labels, (0, more), value=PADDING)
        )

    @classmethod
    def from_samples(cls, samples: Sequence[Any]) -> 'Targets':
        """From the ``DetDataSample``s of an ordinary MMDetection pipeline."""
        boxes, labels = [], []
        for sample in samples:
            objects = sample.gt_instances
            ignored = getattr(sample.get('ignored_instances'), 'bboxes', objects.bboxes[:0])
            boxes.append(torch.cat([objects.bboxes, ignored]))
            marks = objects.labels.new_full((len(ignored),), IGNORED)
            labels.append(torch.cat([objects.labels, marks]))
        return cls.pad(boxes, labels)


class StoredSample(NamedTuple):
    """A (H, W, 3) uint8 BGR image from the store, with its boxes (N, 4) and labels (N,)."""

    image: Tensor
    boxes: Tensor
    labels: Tensor


@FUNCTIONS.register_module()
def collate(samples: Sequence[Any]) -> Any:
    """Stack stored samples. Those of an ordinary pipeline are collated as MMEngine does."""
    if not isinstance(samples[0], StoredSample):
        return pseudo_collate(samples)
    images, boxes, labels = zip(*samples)
    return dict(images=torch.stack(images), targets=Targets.pad(boxes, labels))
