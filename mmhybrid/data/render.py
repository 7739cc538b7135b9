"""Drawing a batch from stored images, for detectors and classifiers alike.

Mosaic, crop, scale, aspect, shift and flip are one mapping from output pixels to stored ones, so a
single ``grid_sample`` renders the batch. Positions are fractions of an image's sides.
"""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor


class Layout(NamedTuple):
    """For each of B outputs, T tiles. Each shows the image ``source`` between ``low`` and ``high``.

    A point p of that image lands at ``origin + p * extent``. A flip is a negative extent.
    """

    source: Tensor  # (B, T)
    low: Tensor  # (B, T, 2), as are the rest
    high: Tensor
    origin: Tensor
    extent: Tensor


def render(images: Tensor, layout: Layout, size: tuple[int, int]) -> tuple[Tensor, Tensor]:
    """Each output pixel's colour (B, 3, h, w), and whether it shows an image (B, 1, h, w).

    The channels are planes: a CPU does not vectorise along a last axis of three.
    """
    batch, height, width, _ = images.shape
    lines, beyond = [], []
    for axis, (side, stored) in enumerate(zip(size, (width, height))):
        at = (torch.arange(side, device=images.device) + 0.5) / side
        line = (at - layout.origin[..., axis, None]) / layout.extent[..., axis, None]
        # The images stand in one column, so half a pixel's margin keeps neighbours apart.
        kept = line.clamp(0.5 / stored, 1 - 0.5 / stored)
        kept = (kept + layout.source[..., None]) / batch if axis else kept
        lines.append(torch.where((line >= 0) & (line <= 1), kept * 2 - 1, 9))
        beyond.append(at > layout.high[:, 0, axis, None])
    right, below = beyond[0][:, None, :], beyond[1][:, :, None]

    def by_tile(values: Tensor, along: Tensor, across: Tensor, order: tuple[int, ...]) -> Tensor:
        """Chooses along the values' own axis first, so that only the last step is image-sized."""
        if values.shape[1] == 1:
            return values[:, 0].expand(batch, size[1], size[0])
        a, b, c, d = (values[:, tile] for tile in order)
        return torch.where(across, torch.where(along, d, c), torch.where(along, b, a))

    x = by_tile(lines[0][:, :, None, :], right, below, (0, 1, 2, 3))
    y = by_tile(lines[1][:, :, :, None], below, right, (0, 2, 1, 3))
    column = images.flatten(0, 1).permute(2, 0, 1).float().expand(batch, -1, -1, -1)
    pixels = F.grid_sample(column, torch.stack([x, y], -1), align_corners=False)
    return pixels, (torch.maximum(x, y) < 2)[:, None]
