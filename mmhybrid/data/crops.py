"""MMPreTrain's random crops and flips, drawn for a whole batch."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from .render import Layout, render

ATTEMPTS = 10  # As in RandomResizedCrop.
# Images that are cropped and resized are stored at this multiple of the crop's side.
OVERSIZE = 1.5
_OPTIONS = dict(
    LoadImageFromFile=set(),
    Resize={'scale'},
    RandomCrop={'crop_size', 'padding'},
    RandomResizedCrop={'scale', 'crop_ratio_range', 'aspect_ratio_range'},
    RandomFlip={'prob', 'direction'},
    PackInputs=set(),
)
_AXES = 'horizontal', 'vertical'


@dataclass(frozen=True)
class PaddedCrop:
    """RandomCrop on square images of one size."""

    stored: int
    crop_size: int
    padding: int = 0

    def __call__(self, sizes: Tensor) -> tuple[Tensor, Tensor]:
        """Each crop's corner and sides (B, 2), as fractions of the images of ``sizes`` (w, h)."""
        slack = self.stored - self.crop_size
        corner = torch.randint(-self.padding, slack + self.padding + 1, sizes.shape)
        return corner / self.stored, torch.full_like(sizes, self.crop_size / self.stored)


@dataclass(frozen=True)
class ResizedCrop:
    """RandomResizedCrop: the first draw that fits, or else the centre."""

    stored: int
    crop_size: int
    crop_ratio_range: Sequence[float] = (0.08, 1.0)
    aspect_ratio_range: Sequence[float] = (3 / 4, 4 / 3)

    def __call__(self, sizes: Tensor) -> tuple[Tensor, Tensor]:
        low, high = self.aspect_ratio_range
        area = torch.empty(len(sizes), ATTEMPTS).uniform_(*self.crop_ratio_range)
        aspect = torch.empty_like(area).uniform_(math.log(low), math.log(high)).exp()
        own = sizes[:, :1] / sizes[:, 1:]
        aspect = aspect / own
        drawn = torch.stack([area * aspect, area / aspect], 2).sqrt()
        fitting, first = (drawn <= 1).all(2).max(1)
        central = torch.cat([high / own, own / low], 1).clamp(max=1)
        sides = torch.where(fitting[:, None], drawn[torch.arange(len(sizes)), first], central)
        return (1 - sides) * torch.where(fitting[:, None], torch.rand_like(sides), 0.5), sides


@dataclass(frozen=True)
class BatchCrops:
    crop: PaddedCrop | ResizedCrop
    flips: tuple[float, ...]  # The chance along each axis.

    def __call__(self, images: Tensor, sizes: Tensor) -> Tensor:
        """Stored (B, S, S, 3) images, whose originals had ``sizes``, to float (B, 3, h, w)."""
        corner, sides = self.crop(sizes)
        flipped = torch.rand_like(sides) < torch.tensor(self.flips)
        origin = torch.where(flipped, corner + sides, -corner) / sides
        placed = torch.stack([origin, torch.where(flipped, -1, 1) / sides])[:, :, None]
        origin, extent = placed.to(images.device, non_blocking=True)
        source = torch.arange(len(images), device=images.device)[:, None]
        layout = Layout(source, torch.zeros_like(origin), torch.ones_like(origin), origin, extent)
        side = self.crop.crop_size
        return render(images, layout, (side, side))[0]  # Black around the image.


def _side(size: Any) -> int | None:
    sides = set(size) if isinstance(size, Sequence) else {size}
    return sides.pop() if len(sides) == 1 and isinstance(min(sides), int) else None


def batch_crops(pipeline: Sequence[Any], array_side: int | None) -> BatchCrops | None:
    """The batched form of a pipeline, or None if it has a step or an option that has none.

    ``array_side`` is that of a set whose images are square arrays in memory.
    """
    names, steps, flips = [], {}, {}
    for step in pipeline:
        options: dict[str, Any] = dict(step) if isinstance(step, Mapping) else dict(type='')
        name = str(options.pop('type')).rpartition('.')[2]
        if name not in _OPTIONS or options.keys() - _OPTIONS[name]:
            return None
        if name == 'RandomFlip':
            axis, chance = options.get('direction', _AXES[0]), options.get('prob')
            if axis not in _AXES or axis in flips or not isinstance(chance, int | float):
                return None
            flips[axis] = chance
        elif name not in ('LoadImageFromFile', 'PackInputs'):
            names.append(name)
            steps[name] = options
    crop: PaddedCrop | ResizedCrop
    if names == ['RandomResizedCrop']:
        options = steps['RandomResizedCrop']
        if not (side := _side(options.pop('scale'))):
            return None
        crop = ResizedCrop(array_side or round(OVERSIZE * side), side, **options)
    elif names in (['RandomCrop'], ['Resize', 'RandomCrop']):
        stored = _side(steps['Resize']['scale']) if 'Resize' in steps else array_side
        side, padding = _side(steps['RandomCrop']['crop_size']), steps['RandomCrop'].get('padding')
        if not (stored and side and isinstance(padding or 0, int)):
            return None
        if side > stored + 2 * (padding or 0):
            return None
        crop = PaddedCrop(stored, side, padding or 0)
    else:
        return None
    return BatchCrops(crop, tuple(flips.get(axis, 0.0) for axis in _AXES))
