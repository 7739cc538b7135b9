"""3x3 convolution by Winograd's F(4x4, 3x3) (Lavin and Gray, 2016), for wide layers on a CPU.

It takes 36 multiplications for a 4x4 tile, where PyTorch's kernel takes 144. Every stage is a
matrix product, with the 36 positions in front and the channels last.
"""

from functools import cached_property
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

# Below these, the transforms cost more than they save. With a backward pass, half of each will do.
MIN_CHANNELS = 64
MIN_PIXELS = 1024  # In the whole batch.


def _on_both_axes(*rows: tuple[float, ...]) -> Tensor:
    matrix = torch.tensor(rows, dtype=torch.float64)
    return torch.kron(matrix, matrix).float()


_INPUT = _on_both_axes(
    (4, 0, -5, 0, 1, 0),
    (0, -4, -4, 1, 1, 0),
    (0, 4, -4, -1, 1, 0),
    (0, -2, -1, 2, 1, 0),
    (0, 2, -1, -2, 1, 0),
    (0, 4, 0, -5, 0, 1),
)
_KERNEL = _on_both_axes(
    (1 / 4, 0, 0),
    (-1 / 6, -1 / 6, -1 / 6),
    (-1 / 6, 1 / 6, -1 / 6),
    (1 / 24, 1 / 12, 1 / 6),
    (1 / 24, -1 / 12, 1 / 6),
    (0, 0, 1),
)
_OUTPUT = _on_both_axes(
    (1, 1, 1, 1, 1, 0), (0, 1, -1, 2, -2, 0), (0, 1, 1, 4, 4, 0), (0, 1, -1, 8, -8, 1)
)


def _mix(matrix: Tensor, x: Tensor) -> Tensor:
    """Combine the positions of (positions, rows, channels)."""
    return (matrix @ x.flatten(1)).view(-1, *x.shape[1:])


def _tiles(x: Tensor, border: int) -> Tensor:
    """(B, C, H, W) to (positions, tiles, C): 4x4 tiles, each with ``border`` pixels around it."""
    _, channels, height, width = x.shape
    edges = 0, 0, border, border - width % -4, border, border - height % -4
    side = 4 + 2 * border
    tiles = F.pad(x.movedim(1, 3), edges).unfold(1, side, 4).unfold(2, side, 4)
    return tiles.permute(4, 5, 0, 1, 2, 3).reshape(side * side, -1, channels)


def _image(tiles: Tensor, shape: torch.Size, border: int) -> Tensor:
    """The transpose of :func:`_tiles`, for images of ``shape``: borders add to their neighbours."""
    batch, _, height, width = shape
    rows, columns, side = -(height // -4), -(width // -4), 4 + 2 * border
    tiles = tiles.view(side, side, batch, rows, columns, -1).permute(2, 3, 0, 4, 1, 5)
    if border:
        whole = tiles.new_zeros(batch, rows + 1, 4, columns + 1, 4, tiles.shape[-1])
        for y in (0, 1):
            for x in (0, 1):
                part = tiles[:, :, 4 * y : 4 * y + 4, :, 4 * x : 4 * x + 4]
                whole[:, y : y + rows, : 4 - 2 * y, x : x + columns, : 4 - 2 * x] += part
        tiles = whole
    image = tiles.flatten(3, 4).flatten(1, 2)[:, border : border + height, border : border + width]
    return image.movedim(3, 1).contiguous(memory_format=torch.channels_last)


def _kernels(weight: Tensor) -> Tensor:
    return _mix(_KERNEL, weight.flatten(2).permute(2, 0, 1))


class _Winograd(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, kernels: Tensor) -> Tensor:
        inputs = _mix(_INPUT, _tiles(x, 1))
        ctx.save_for_backward(inputs, kernels)
        return _image(_mix(_OUTPUT, inputs @ kernels.mT), x.shape, 0)

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor | None, Tensor | None]:
        inputs, kernels = ctx.saved_tensors
        products = _mix(_OUTPUT.T, _tiles(gradient, 0))
        for_x = None
        if ctx.needs_input_grad[0]:
            for_x = _image(_mix(_INPUT.T, products @ kernels), gradient.shape, 1)
        return for_x, products.mT @ inputs if ctx.needs_input_grad[1] else None


class WinogradConv2d(nn.Conv2d):
    """A padded 3x3 convolution of stride 1, which takes Winograd's way where that is faster."""

    frozen = False  # Set once the weights are final. Their transform is then kept.

    @cached_property
    def _final_kernels(self) -> Tensor:
        with torch.inference_mode(False):
            return _kernels(self.weight.detach())

    def forward(self, x: Tensor) -> Tensor:
        passes = 2 if x.requires_grad else 1
        pays = (
            not torch.jit.is_tracing()
            and x.is_cpu
            and x.dtype == torch.float32
            and x.stride(1) == 1  # Channels-last.
            and len(x) > 1
            and passes * self.in_channels >= MIN_CHANNELS
            and passes * x.numel() >= MIN_PIXELS * self.in_channels
        )
        if not pays:
            return super().forward(x)
        with torch.autocast('cpu', enabled=False):  # The transforms magnify bf16's rounding.
            y = _Winograd.apply(x, self._final_kernels if self.frozen else _kernels(self.weight))
        return y if self.bias is None else y + self.bias[:, None, None]
