"""What the drop-in necks share: a stock neck's constructor, and a fusion at each merge."""

from typing import Any

from torch import Tensor, nn

from mmhybrid.layers.fusion import Fusion

from .shapes import fit_to


class Merging:
    """Goes before a stock neck among a class's bases, and leaves that neck's layers as they are.

    Args:
        fusion: One of the six. The default is the stock neck's own, with no gate. One of the other
            kind is projected to the width that the next layer expects.
        gate: The gates' activation.
    """

    stock_fusion: str

    def __init__(
        self, *args: Any, fusion: str | None = None, gate: str = '2sigmoid', **kwargs: Any
    ) -> None:
        super().__init__(*args, **kwargs)
        width = max if self.stock_fusion == 'add' else sum
        self.fusions = nn.ModuleList(
            Fusion(pair, fusion or self.stock_fusion, gate, width(pair)) for pair in self.merges()
        )

    def merges(self) -> list[tuple[int, int]]:
        """The widths of the resampled map and of the one it joins, for each merge in turn."""
        raise NotImplementedError

    def merge(self, index: int, resampled: Tensor, joined: Tensor) -> Tensor:
        return self.fusions[index](fit_to(resampled, joined), joined)
