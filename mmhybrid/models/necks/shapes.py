"""Making sure that a neck's maps fit together."""

from collections.abc import Sequence

import torch.nn.functional as F
from torch import Tensor

from mmhybrid.core.errors import InputError


def check_channels(
    neck: object, expected: Sequence[int], inputs: Sequence[Tensor], used: slice = slice(None)
) -> None:
    """``inputs`` come in the order in which the neck's ``in_channels`` lists them."""
    received = [int(x.shape[1]) for x in inputs]
    if len(received) != len(expected) or received[used] != list(expected)[used]:
        raise InputError(
            f'{type(neck).__name__} expected inputs with {list(expected)} channels and received '
            f'{received}. Write in_channels={received} in the neck of your config.'
        )


def fit_to(x: Tensor, other: Tensor) -> Tensor:
    """Trim or extend a resampled map to ``other``'s size, which differs where a side was odd."""
    if x.shape[2:] == other.shape[2:]:
        return x
    height, width = other.shape[2:]
    if x.shape[2] < height or x.shape[3] < width:
        x = F.pad(x, (0, max(0, width - x.shape[3]), 0, max(0, height - x.shape[2])), 'replicate')
    return x[:, :, :height, :width]
