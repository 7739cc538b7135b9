"""The message for a neck whose ``in_channels`` do not fit its backbone."""

from collections.abc import Sequence

from torch import Tensor

from mmhybrid.core.errors import InputError


def check_channels(neck: object, expected: Sequence[int], inputs: Sequence[Tensor]) -> None:
    """``inputs`` come in the order in which the neck's ``in_channels`` lists them."""
    received = [int(x.shape[1]) for x in inputs]
    if received != list(expected):
        raise InputError(
            f'{type(neck).__name__} expected inputs with {list(expected)} channels and received '
            f'{received}. Write in_channels={received} in the neck of your config.'
        )
