"""What a model costs: parameters, multiply-accumulates and time."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.overrides import TorchFunctionMode
from torch.utils.flop_counter import FlopCounterMode

from mmhybrid.layers.cir import CheapExpansion


def count_parameters(module: nn.Module) -> int:
    return sum(parameter.numel() for parameter in module.parameters())


class _ShapesOnly(TorchFunctionMode):
    """Stands in for two calls, with results of the right shape."""

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        if func is F.batch_norm:  # It is not counted, and is slow under the counter.
            return args[0]
        if func is F.scaled_dot_product_attention:  # The counter misses some fused kernels.
            query, key, value = args[:3]
            return (query @ key.transpose(-2, -1)) @ value
        return func(*args, **(kwargs or {}))


@contextmanager
def _evaluating(module: nn.Module) -> Iterator[None]:
    modes = {layer: layer.training for layer in module.modules()}
    module.eval()
    try:
        with torch.no_grad():
            yield
    finally:
        for layer, training in modes.items():
            layer.training = training


def count_macs(module: nn.Module, inputs: Tensor) -> int:
    """The multiply-accumulates of ``module(inputs)``, for the whole batch.

    Convolutions, linear layers and attention count. Norms, activations and pooling do not.
    """
    cheap: list[int] = []  # These are convolutions too, though written as a multiply.
    hooks = [
        layer.register_forward_hook(lambda _, __, output: cheap.append(output.numel()))
        for layer in module.modules()
        if isinstance(layer, CheapExpansion)
    ]
    counter = FlopCounterMode(display=False)
    try:
        with _evaluating(module), counter, _ShapesOnly():
            module(inputs)
    finally:
        for hook in hooks:
            hook.remove()
    return counter.get_total_flops() // 2 + sum(cheap)


def latency(
    run: Callable[[], object],
    *,
    warmup: int = 3,
    repeats: int = 20,
    clock: Callable[[], float] = time.perf_counter,
) -> float:
    """The median seconds of a call to ``run``, waiting for any GPU work that it starts."""
    times = []
    for _ in range(warmup + repeats):
        start = clock()
        run()
        if torch.cuda.is_initialized():
            torch.cuda.synchronize()
        times.append(clock() - start)
    return statistics.median(times[warmup:])
