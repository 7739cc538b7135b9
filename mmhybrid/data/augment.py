"""Augmentation of a whole batch on its device, with no loop over images and no host read.

Mosaic, scale, aspect, shift and flip are one mapping from output pixels to stored ones, so a single
``grid_sample`` renders the batch. Positions are fractions of an image's sides.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .batches import IGNORED, PADDING, Targets

GREY = 114.0
_BGR_TO_YIQ = ((0.114, 0.587, 0.299), (-0.322, -0.274, 0.596), (0.312, -0.523, 0.211))


class _Layout(NamedTuple):
    """For each of B outputs, T tiles. Each shows the image ``source`` between ``low`` and ``high``.

    A point p of that image lands at ``origin + p * extent``. A flip is a negative extent.
    """

    source: Tensor  # (B, T)
    low: Tensor  # (B, T, 2), as are the rest
    high: Tensor
    origin: Tensor
    extent: Tensor


@dataclass(eq=False)
class BatchAugment(nn.Module):
    """
    Args:
        mosaic: The chance that an output is four tiles, from four images of the batch.
        scale: The range of each image's size.
        aspect: Each side is also scaled by 1 +/- this.
        shift: The furthest that an image moves, past where it would just fit its tile.
        flip: The chance of a left-right flip.
        hue: The largest turn of the hue, as a fraction of the circle.
        saturation, exposure: Each is multiplied or divided by up to this.
        min_visible: An object with less of its area in view is ignored.
    """

    mosaic: float = 1.0
    scale: tuple[float, float] = (0.5, 1.5)
    aspect: float = 0.15
    shift: float = 0.05
    flip: float = 0.5
    hue: float = 0.02
    saturation: float = 1.7
    exposure: float = 1.5
    min_visible: float = 0.15

    def __post_init__(self) -> None:
        super().__init__()
        self.to_yiq: Tensor
        self.from_yiq: Tensor
        self.corners: Tensor
        self.register_buffer('to_yiq', torch.tensor(_BGR_TO_YIQ), persistent=False)
        self.register_buffer('from_yiq', self.to_yiq.inverse().contiguous(), persistent=False)
        corners = torch.tensor([[0, 0], [1, 0], [0, 1], [1, 1]]).bool()
        self.register_buffer('corners', corners, persistent=False)

    def forward(
        self, images: Tensor, targets: Targets, size: tuple[int, int], mosaic: bool = True
    ) -> tuple[Tensor, Targets]:
        """uint8 BGR (B, H, W, 3) to float BGR (B, 3, h, w) in 0..255, for ``size`` (w, h)."""
        layout = self._layout(len(images), 4 if mosaic and self.mosaic else 1)
        pixels, inside = _render(images, layout, size)
        pixels = torch.where(inside, (pixels @ self._colours(len(images))).clamp_(0, 255), GREY)
        output = pixels.unflatten(1, (size[1], size[0])).permute(0, 3, 1, 2)
        return output, self._move(targets, layout, (images.shape[2], images.shape[1]), size)

    def _uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return torch.rand(shape, device=self.corners.device) * (high - low) + low

    def _layout(self, batch: int, tiles: int) -> _Layout:
        tiled = self._uniform(0, 1, batch, 1, 1) < (self.mosaic if tiles > 1 else 0)
        centre = torch.where(tiled, self._uniform(0.2, 0.8, batch, 1, 2), 1)
        far = self.corners[:tiles]
        low, high = torch.where(far, centre, 0), torch.where(far, 1, centre)
        extent = self._uniform(*self.scale, batch, tiles, 1)
        extent = extent * self._uniform(1 - self.aspect, 1 + self.aspect, *low.shape)
        # A large image is cropped anywhere, and a small one lies anywhere in its tile.
        origin = low + self._uniform(0, 1, *low.shape) * (high - low - extent)
        origin = origin + self._uniform(-self.shift, self.shift, *low.shape)
        flipped = (self._uniform(0, 1, batch, tiles, 1) < self.flip) & self.corners[1]
        steps = torch.arange(max(batch, tiles), device=low.device)
        source = (steps[:batch, None] + steps[:tiles]) % batch
        return _Layout(source, low, high, origin + flipped * extent, extent * (1 - 2 * flipped))

    def _colours(self, batch: int) -> Tensor:
        """(B, 3, 3) matrices for rows of BGR. Hue and saturation turn and scale YIQ's I and Q."""
        angle = self._uniform(-self.hue, self.hue, batch) * 2 * math.pi
        saturation = self.saturation ** self._uniform(-1, 1, batch)
        cos, sin, zero = saturation * angle.cos(), saturation * angle.sin(), angle * 0
        turn = torch.stack([zero + 1, zero, zero, zero, cos, -sin, zero, sin, cos], 1)
        exposure = self.exposure ** self._uniform(-1, 1, batch, 1, 1)
        return (exposure * self.from_yiq @ turn.view(batch, 3, 3) @ self.to_yiq).mT

    def _move(
        self, targets: Targets, layout: _Layout, stored: tuple[int, int], size: tuple[int, int]
    ) -> Targets:
        low, high, origin, extent = (part[:, :, None, None] for part in layout[1:])
        corners = _times(targets.boxes[layout.source].unflatten(-1, (2, 2)), stored, -1)
        whole = (origin + corners * extent).sort(-2).values
        seen = torch.minimum(torch.maximum(whole, low), high)
        share = seen.diff(dim=-2).prod(-1) / whole.diff(dim=-2).prod(-1).clamp(min=1e-12)
        seen = _times(seen, size, 1)
        labels = targets.labels[layout.source]
        gone = (labels == PADDING) | (seen.diff(dim=-2).amin((-2, -1)) < 1)
        labels = torch.where(share[..., 0] < self.min_visible, IGNORED, labels)
        return Targets(seen.flatten(-2).flatten(1, 2), labels.masked_fill(gone, PADDING).flatten(1))


def _times(points: Tensor, size: tuple[int, int], power: int) -> Tensor:
    return torch.stack([points[..., axis] * side**power for axis, side in enumerate(size)], -1)


def _render(images: Tensor, layout: _Layout, size: tuple[int, int]) -> tuple[Tensor, Tensor]:
    """Each output pixel's colour (B, h * w, 3), and whether it shows an image (B, h * w, 1)."""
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

    def by_tile(values: Tensor) -> Tensor:
        if values.shape[1] == 1:
            return values[:, 0].expand(batch, size[1], size[0])
        top, bottom = (torch.where(right, values[:, tile + 1], values[:, tile]) for tile in (0, 2))
        return torch.where(below, bottom, top)

    x, y = by_tile(lines[0][:, :, None, :]), by_tile(lines[1][:, :, :, None])
    column = images.flatten(0, 1).permute(2, 0, 1).float().expand(batch, -1, -1, -1)
    pixels = F.grid_sample(column, torch.stack([x, y], -1), align_corners=False)
    return pixels.flatten(2).mT, (torch.maximum(x, y) < 2).view(batch, -1, 1)
