"""A pre-norm transformer block over all the positions of a map."""

import torch.nn.functional as F
from torch import Tensor, nn

from mmhybrid.core.errors import InputError

from .common import depthwise


def to_tokens(x: Tensor) -> Tensor:
    """(N, C, H, W) to (N, HW, C). Neither direction copies a channels-last map."""
    return x.flatten(2).transpose(1, 2)


def to_map(tokens: Tensor, like: Tensor) -> Tensor:
    """(N, HW, C) to the (N, C, H, W) of ``like``."""
    return tokens.transpose(1, 2).reshape(-1, *like.shape[1:])


class MapLayerNorm(nn.LayerNorm):
    """LayerNorm over the channels of an (N, C, H, W) map."""

    def forward(self, x: Tensor) -> Tensor:
        return to_map(super().forward(to_tokens(x)), x)


class SelfAttention(nn.Module):
    """Multi-head attention on (N, T, C) tokens. ``key_weights`` multiply the keys one for one."""

    def __init__(self, channels: int, heads: int) -> None:
        super().__init__()
        if heads < 1 or channels % heads:
            raise InputError(f'{channels} channels cannot be divided among {heads} heads')
        self.heads = heads
        self.qkv = nn.Linear(channels, 3 * channels)
        self.project = nn.Linear(channels, channels)

    def forward(self, tokens: Tensor, key_weights: Tensor | None = None) -> Tensor:
        _, count, channels = tokens.shape
        query, key, value = self.qkv(tokens).chunk(3, 2)
        if key_weights is not None:
            key = key * key_weights
        query, key, value = (
            part.reshape(-1, count, self.heads, channels // self.heads).transpose(1, 2)
            for part in (query, key, value)
        )
        mixed = F.scaled_dot_product_attention(query, key, value)
        return self.project(mixed.transpose(1, 2).reshape(-1, count, channels))


class TransformerBlock(nn.Module):
    """Attention and an MLP, each behind a LayerNorm and inside a shortcut, on (N, C, H, W).

    Args:
        modulate_keys: FuseNet's equation 6: weigh the keys by a depthwise 3x3 of the input.
        second_gelu: FCT's MLP, which has a GELU after each of its two layers.
    """

    def __init__(
        self, channels: int, heads: int, *, modulate_keys: bool = False, second_gelu: bool = False
    ) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(channels)
        self.attention = SelfAttention(channels, heads)
        self.mlp = nn.Sequential(
            nn.LayerNorm(channels),
            nn.Linear(channels, 4 * channels),
            nn.GELU(),
            nn.Linear(4 * channels, channels),
            nn.GELU() if second_gelu else nn.Identity(),
        )
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.normal_(layer.weight, std=0.02)
                nn.init.zeros_(layer.bias)
        self.key_weights = depthwise(channels) if modulate_keys else None
        if self.key_weights is not None and self.key_weights.bias is not None:
            nn.init.ones_(self.key_weights.bias)  # Around one, so it starts near plain attention.

    def forward(self, x: Tensor) -> Tensor:
        tokens = to_tokens(x)
        normed = self.attention_norm(tokens)
        weights = None
        if self.key_weights is not None:
            weights = to_tokens(self.key_weights(to_map(normed, x)))
        tokens = tokens + self.attention(normed, weights)
        return to_map(tokens + self.mlp(tokens), x)
