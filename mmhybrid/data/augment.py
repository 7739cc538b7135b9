"""Augmentation of a detector's batch on its device, with no loop over images and no host read."""

import math
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from .batches import IGNORED, PADDING, Targets
from .render import Layout, render

GREY = 114.0
_BGR_TO_YIQ = ((0.114, 0.587, 0.299), (-0.322, -0.274, 0.596), (0.312, -0.523, 0.211))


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
        mixup: The chance that an output is blended with another, and has the objects of both.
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
    mixup: float = 0.0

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
        self, images: Tensor, targets: Targets, size: tuple[int, int], mosaic: bool | Tensor = True
    ) -> tuple[Tensor, Targets]:
        """uint8 BGR (B, H, W, 3) to float BGR (B, 3, h, w) in 0..255, for ``size`` (w, h).

        ``mosaic`` switches mixup too. As a tensor, it does so without changing any shape.
        """
        mixes = mosaic is not False
        layout = self._layout(len(images), 4 if mixes and self.mosaic else 1, mosaic)
        pixels, inside = render(images, layout, size)
        coloured = (self._colours(len(images)) @ pixels.flatten(2)).view_as(pixels)
        output = torch.where(inside, coloured.clamp_(0, 255), GREY)
        targets = self._move(targets, layout, (images.shape[2], images.shape[1]), size)
        return self._blend(output, targets, mosaic) if mixes and self.mixup else (output, targets)

    def _uniform(self, low: float, high: float, *shape: int) -> Tensor:
        return torch.rand(shape, device=self.corners.device) * (high - low) + low

    def _blend(self, images: Tensor, targets: Targets, on: bool | Tensor) -> tuple[Tensor, Targets]:
        batch = len(images)
        blended = self._uniform(0, 1, batch, 1) < self.mixup * on
        share = blended * self._uniform(0.4, 0.6, batch, 1)
        others, boxes, labels = (part.roll(batch // 2, 0) for part in (images, *targets))
        labels = labels.masked_fill(~blended, PADDING)
        both = torch.cat([targets.boxes, boxes], 1), torch.cat([targets.labels, labels], 1)
        return images.lerp(others, share[..., None, None]), Targets(*both)

    def _layout(self, batch: int, tiles: int, on: bool | Tensor) -> Layout:
        tiled = self._uniform(0, 1, batch, 1, 1) < self.mosaic * on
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
        return Layout(source, low, high, origin + flipped * extent, extent * (1 - 2 * flipped))

    def _colours(self, batch: int) -> Tensor:
        """(B, 3, 3) matrices on BGR. Hue and saturation turn and scale YIQ's I and Q."""
        angle = self._uniform(-self.hue, self.hue, batch) * 2 * math.pi
        saturation = self.saturation ** self._uniform(-1, 1, batch)
        cos, sin, zero = saturation * angle.cos(), saturation * angle.sin(), angle * 0
        turn = torch.stack([zero + 1, zero, zero, zero, cos, -sin, zero, sin, cos], 1)
        exposure = self.exposure ** self._uniform(-1, 1, batch, 1, 1)
        return exposure * self.from_yiq @ turn.view(batch, 3, 3) @ self.to_yiq

    def _move(
        self, targets: Targets, layout: Layout, stored: tuple[int, int], size: tuple[int, int]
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
