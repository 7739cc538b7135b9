"""The anchors at every cell of every level, and how objects claim them."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

Anchors = tuple[tuple[tuple[float, float], ...], ...]


class Priors(NamedTuple):
    """P priors, in order of level, row, column and anchor, from K anchors over all levels."""

    cells: Tensor  # (P, 2): column and row
    sizes: Tensor  # (P, 2), in pixels
    strides: Tensor  # (P, 1)
    anchor_sizes: Tensor  # (K, 2)
    anchor_strides: Tensor  # (K, 1)
    anchor_grids: Tensor  # (K, 2): columns and rows of the anchor's level
    anchor_steps: Tensor  # (K, 3): its first prior, and the steps to the next column and row

    def at(self, cells: Tensor) -> Tensor:
        """The prior of each anchor at ``cells`` (..., K, 2), which are moved into the grid."""
        cells = torch.minimum(cells.long().clamp(min=0), self.anchor_grids - 1)
        return self.anchor_steps[:, 0] + (cells * self.anchor_steps[:, 1:]).sum(-1)

    def owners(self, claims: Tensor, ranks: Tensor) -> Tensor:
        """Each prior's object (B, P), or -1, from the N objects' ``claims`` (B, N, M) on priors.

        The highest of the whole-number ``ranks`` wins, then the last object. Negative is no claim.
        """
        batch, count, _ = claims.shape
        keys = ranks * count + torch.arange(count, device=claims.device)[:, None]
        best = claims.new_full((batch, len(self.cells)), -1)
        best.scatter_reduce_(1, claims.flatten(1), keys.flatten(1), 'amax')
        return torch.where(best < 0, -1, best % count)


def make_priors(
    shapes: tuple[tuple[int, int], ...],
    anchors: Anchors,
    strides: tuple[int, ...],
    device: torch.device,
) -> Priors:
    """The priors for maps of ``shapes`` (rows, columns)."""
    per_prior, per_anchor, first = [], [], 0
    for (rows, columns), sizes, stride in zip(shapes, anchors, strides, strict=True):
        count = len(sizes)
        y, x, anchor = np.indices((rows, columns, count)).reshape(3, -1)
        per_prior.append(np.c_[x, y, np.array(sizes)[anchor], np.full(len(x), stride)])
        for index, size in enumerate(sizes):
            per_anchor.append((*size, stride, columns, rows, first + index, count, count * columns))
        first += len(x)
    priors, table = np.concatenate(per_prior), np.array(per_anchor)
    floats = (priors[:, :2], priors[:, 2:4], priors[:, 4:], table[:, :2], table[:, 2:3])
    with torch.inference_mode(False):  # Training may reuse what inference made.
        return Priors(
            *(torch.from_numpy(part.astype(np.float32)).to(device) for part in floats),
            *(
                torch.from_numpy(p.astype(np.int64)).to(device)
                for p in (table[:, 3:5], table[:, 5:])
            ),
        )
