"""The two recipes' assignments and losses. Both are batched, with fixed shapes and no host read.

Each takes ``raw`` (B, P, 5 + C) logits, the ``boxes`` (B, P, 4) decoded from them, the priors and
the targets.
"""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmhybrid.core.anchors import MAX_SIDE_RATIO
from mmhybrid.data.batches import IGNORED, PADDING, Targets
from mmhybrid.registry import MODELS

from .priors import Priors

EPS = 1e-7


def _bce(logits: Tensor, targets: Tensor) -> Tensor:
    return F.binary_cross_entropy_with_logits(logits, targets, reduction='none')


def _centre_and_size(boxes: Tensor) -> tuple[Tensor, Tensor]:
    return (boxes[..., :2] + boxes[..., 2:]) / 2, (boxes[..., 2:] - boxes[..., :2]).clamp(min=EPS)


def _area(sides: Tensor) -> Tensor:
    return sides[..., 0] * sides[..., 1]


def _iou(a: Tensor, b: Tensor) -> Tensor:
    sides = torch.minimum(a[..., 2:], b[..., 2:]) - torch.maximum(a[..., :2], b[..., :2])
    shared = _area(sides.clamp(min=0))
    return shared / (_area(a[..., 2:] - a[..., :2]) + _area(b[..., 2:] - b[..., :2]) - shared + EPS)


def _complete_iou_loss(a: Tensor, b: Tensor, iou: Tensor) -> Tensor:
    """CIoU (Zheng et al.). torchvision's indexes by a mask, which reads from the device."""
    (centre_a, size_a), (centre_b, size_b) = _centre_and_size(a), _centre_and_size(b)
    hull = torch.maximum(a[..., 2:], b[..., 2:]) - torch.minimum(a[..., :2], b[..., :2])
    distance = (centre_a - centre_b).square().sum(-1) / (hull.square().sum(-1) + EPS)
    shape = (torch.atan2(*size_a.unbind(-1)) - torch.atan2(*size_b.unbind(-1))).square()
    shape = shape * (4 / math.pi**2)
    return 1 - iou + distance + shape * (shape / (1 - iou + shape + EPS)).detach()


class _Assigned(NamedTuple):
    """What each prior is to predict."""

    boxes: Tensor  # (B, P, 4)
    labels: Tensor  # (B, P); PADDING for background

    @classmethod
    def of(cls, owners: Tensor, targets: Targets) -> '_Assigned':
        rows = owners.clamp(min=0)
        labels = torch.where(owners < 0, PADDING, targets.labels.gather(1, rows))
        return cls(targets.boxes.gather(1, rows[..., None].expand(-1, -1, 4)), labels)

    def class_loss(self, logits: Tensor) -> Tensor:
        classes = torch.arange(logits.shape[-1], device=logits.device)
        one_hot = (self.labels[..., None] == classes).to(logits.dtype)
        # BCE without torch's log1p, which takes a CPU twelve times as long as log.
        size = logits.abs()
        losses = (logits + size) / 2 - logits * one_hot - size.sigmoid().log()
        return (losses.sum(-1) * (self.labels >= 0)).sum()


@MODELS.register_module()
class DarknetLoss(nn.Module):
    """Darknet's: each object takes the anchor that fits its shape best, in its centre's cell.

    Other priors are background, unless their decoded box overlaps an object by over ``ignore_iou``.
    """

    def __init__(self, ignore_iou: float = 0.7) -> None:
        super().__init__()
        self.ignore_iou = ignore_iou

    def forward(
        self, raw: Tensor, boxes: Tensor, priors: Priors, targets: Targets, scale_xy: float
    ) -> dict[str, Tensor]:
        centres, sizes = _centre_and_size(targets.boxes[:, :, None])
        shared = _area(torch.minimum(sizes, priors.anchor_sizes))
        fit = shared / (_area(sizes) + _area(priors.anchor_sizes) - shared)
        claims = priors.at(centres / priors.anchor_strides).gather(2, fit.argmax(2, True))
        real = targets.labels != PADDING
        ranks = torch.where(real, (targets.labels != IGNORED).long(), -1)
        assigned = _Assigned.of(priors.owners(claims, ranks[..., None]), targets)
        positive = assigned.labels >= 0

        overlaps = _iou(boxes.detach()[:, :, None], targets.boxes[:, None]) * real[:, None]
        background = (assigned.labels == PADDING) & (overlaps.amax(2) <= self.ignore_iou)
        centre, size = _centre_and_size(assigned.boxes)
        offset = (centre / priors.strides - priors.cells + (scale_xy - 1) / 2) / scale_xy
        input_area = _area(priors.anchor_grids[0] * priors.anchor_strides[0])
        weight = (positive * (2 - _area(size) / input_area))[..., None]
        losses = dict(
            loss_xy=(weight * _bce(raw[..., :2], offset.clamp(0, 1))).sum(),
            loss_wh=(weight * (raw[..., 2:4] - (size / priors.sizes).log()).square()).sum() / 2,
            loss_obj=(_bce(raw[..., 4], positive.to(raw.dtype)) * (positive | background)).sum(),
            loss_cls=assigned.class_loss(raw[..., 5:]),
        )
        return {name: loss / len(raw) for name, loss in losses.items()}


@MODELS.register_module()
class NearCentreLoss(nn.Module):
    """The default: CIoU for boxes, and the IoU as the target for objectness.

    An object claims its centre's cell and the nearer neighbour along each axis, at each anchor
    whose sides are within ``max_ratio`` of its own (or else at the closest anchor). A contested
    prior goes to the nearest centre. Sums are divided by the number of positives.
    """

    def __init__(self, box_weight: float = 5.0, max_ratio: float = MAX_SIDE_RATIO) -> None:
        super().__init__()
        self.box_weight, self.max_ratio = box_weight, max_ratio

    def _owners(self, priors: Priors, targets: Targets, scale_xy: float) -> Tensor:
        centres, sizes = _centre_and_size(targets.boxes[:, :, None, None])
        misfit = (sizes / priors.anchor_sizes).log().abs().amax(-1)
        fits = (misfit < math.log(self.max_ratio)) | (misfit == misfit.amin(-1, keepdim=True))
        position = centres / priors.anchor_strides  # (B, N, 1, K, 2)
        moves = torch.eye(3, device=position.device)[:, None, 1:]  # None, along x, along y.
        cells = position.floor() + moves * torch.where(position % 1 < 0.5, -1, 1)
        offset = position - cells - 0.5
        in_grid = ((cells >= 0) & (cells < priors.anchor_grids)).all(-1)
        in_reach = offset.abs().amax(-1) <= scale_xy / 2
        labels = targets.labels[:, :, None, None]
        ranks = ((2 - offset.square().sum(-1) + 2 * (labels != IGNORED)) * 2**16).long()
        ranks = torch.where(fits & in_grid & in_reach & (labels != PADDING), ranks, -1)
        return priors.owners(priors.at(cells).flatten(2), ranks.flatten(2))

    def forward(
        self, raw: Tensor, boxes: Tensor, priors: Priors, targets: Targets, scale_xy: float
    ) -> dict[str, Tensor]:
        assigned = _Assigned.of(self._owners(priors, targets, scale_xy), targets)
        positive = assigned.labels >= 0
        iou = _iou(boxes, assigned.boxes)
        box_loss = _complete_iou_loss(boxes, assigned.boxes, iou)
        objectness = _bce(raw[..., 4], iou.detach() * positive)
        losses = dict(
            loss_box=self.box_weight * (box_loss * positive).sum(),
            loss_obj=(objectness * (assigned.labels != IGNORED)).sum(),
            loss_cls=assigned.class_loss(raw[..., 5:]),
        )
        count = positive.sum().clamp(min=len(raw))
        return {name: loss / count for name, loss in losses.items()}
