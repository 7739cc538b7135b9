"""Attention feature fusion (Luo, Fang and Liu): Add, Cat, A-Add, B-Add, A-Cat and B-Cat.

A gates the result *a*fter fusing. B gates each input *b*efore fusing.

The weights here are bare parameters and not ``nn.Conv2d`` layers, so that a host's
``init_cfg(layer='Conv2d')`` cannot disturb their start as the identity.
"""

import operator
from collections.abc import Sequence
from functools import reduce

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from mmhybrid.core.errors import InputError

FUSIONS = ('add', 'cat', 'a-add', 'b-add', 'a-cat', 'b-cat')
GATES = ('2sigmoid', 'linear', 'sigmoid')


def _choice(argument: str, value: str, choices: Sequence[str]) -> str:
    if str(value).lower() not in choices:
        raise InputError(f'{argument} must be one of {", ".join(choices)}; got {value!r}')
    return value.lower()


def is_add(fusion: str) -> bool:
    return _choice('fusion', fusion, FUSIONS).endswith('add')


class ChannelGate(nn.Module):
    """Equations 3 and 4: pool, one dense 1x1 convolution, then scale each channel.

    ``'2sigmoid'`` and ``'linear'`` (the letter of the paper) start as the identity.
    ``'sigmoid'``, as in SENet, starts at a half.
    """

    def __init__(self, channels: int, activation: str = '2sigmoid') -> None:
        super().__init__()
        self.activation = _choice('gate', activation, GATES)
        self.weight = nn.Parameter(torch.zeros(channels, channels, 1, 1))
        self.bias = nn.Parameter(torch.full((channels,), float(self.activation == 'linear')))

    def channel_weights(self, x: Tensor) -> Tensor:
        """(N, C, H, W) to (N, C, 1, 1)."""
        weights = F.conv2d(x.mean((2, 3), keepdim=True), self.weight, self.bias)
        if self.activation == 'linear':
            return weights
        return weights.sigmoid() * 2 if self.activation == '2sigmoid' else weights.sigmoid()

    def forward(self, x: Tensor) -> Tensor:
        return x * self.channel_weights(x)


class Projection(nn.Module):
    """A linear 1x1 that starts by summing (to fewer channels) or repeating (to more)."""

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__()
        period = min(in_channels, out_channels)
        same = torch.arange(out_channels)[:, None] % period == torch.arange(in_channels) % period
        self.weight = nn.Parameter(same.float()[..., None, None])

    def forward(self, x: Tensor) -> Tensor:
        return F.conv2d(x, self.weight)


def _projection(in_channels: int, out_channels: int) -> nn.Module:
    return nn.Identity() if in_channels == out_channels else Projection(in_channels, out_channels)


class Fusion(nn.Module):
    """Fuses any number of (N, C_i, H, W) maps into one (equations 1, 2 and 5 to 7).

    Args:
        in_channels: The width of each input. Add projects narrower inputs to the widest.
        fusion: One of :data:`FUSIONS`, in any letter case.
        gate: One of :data:`GATES`.
        out_channels: The width to project the result to, where the next layer expects another.
    """

    def __init__(
        self,
        in_channels: Sequence[int],
        fusion: str,
        gate: str = '2sigmoid',
        out_channels: int | None = None,
    ) -> None:
        super().__init__()
        self.adds = is_add(fusion)
        self.fusion = fusion.lower()
        self.in_channels = tuple(in_channels)
        _choice('gate', gate, GATES)
        fused = max(in_channels) if self.adds else sum(in_channels)
        self.out_channels = out_channels or fused

        def gate_if(prefix: str, channels: int) -> nn.Module:
            return ChannelGate(channels, gate) if self.fusion.startswith(prefix) else nn.Identity()

        self.input_gates = nn.ModuleList(gate_if('b-', width) for width in in_channels)
        self.input_projections = nn.ModuleList(
            _projection(width, fused if self.adds else width) for width in in_channels
        )
        self.output_gate = gate_if('a-', fused)
        self.output_projection = _projection(fused, self.out_channels)

    def forward(self, *inputs: Tensor) -> Tensor:
        steps = zip(inputs, self.input_gates, self.input_projections, strict=True)
        maps = [project(gate(x)) for x, gate, project in steps]
        fused = reduce(operator.add, maps) if self.adds else torch.cat(maps, 1)
        return self.output_projection(self.output_gate(fused))
