"""Puts a block in place of the 3x3 convolutions of any network.

Which layer follows which is read from one forward pass, so nothing here knows a host by name.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.modules.batchnorm import _BatchNorm

from mmhybrid.core.errors import InputError

PROBE_SIZE = 64
_NORMS = (_BatchNorm, nn.GroupNorm)


@dataclass(frozen=True)
class _Call:
    name: str
    layer: nn.Module
    chained: bool  # Whether its input is the output of the call before.
    keeps_shape: bool


def probe(host: nn.Module) -> Any:
    """The host's output for one blank image. Its statistics and mode stay as they were."""
    training = host.training
    host.eval()
    with torch.no_grad():
        output = host(torch.zeros(1, 3, PROBE_SIZE, PROBE_SIZE))
    host.train(training)
    return output


def _calls(host: nn.Module) -> list[_Call]:
    names = {layer: name for name, layer in host.named_modules() if not any(layer.children())}
    calls: list[_Call] = []
    previous = None

    def record(layer: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        nonlocal previous
        chained = bool(inputs) and inputs[0] is previous
        keeps_shape = chained and getattr(output, 'shape', None) == getattr(previous, 'shape', ())
        calls.append(_Call(names[layer], layer, chained, keeps_shape))
        previous = output

    handles = [layer.register_forward_hook(record) for layer in names]
    probe(host)
    for handle in handles:
        handle.remove()
    return calls


def _put(host: nn.Module, name: str, layer: nn.Module) -> None:
    parent, _, child = name.rpartition('.')
    setattr(host.get_submodule(parent), child, layer)


def _followers(calls: list[_Call], index: int) -> Iterator[_Call]:
    uses = Counter(call.name for call in calls)
    for call in calls[index + 1 :]:
        if not call.chained or uses[call.name] > 1:  # A shared layer cannot be taken out.
            return
        yield call


def _with_pointwise(followers: list[_Call]) -> list[_Call]:
    """The norm and activation after a depthwise convolution and its 1x1, or nothing."""
    for count, call in enumerate(followers[:3], 1):
        if isinstance(call.layer, nn.Conv2d):
            plain = call.layer.kernel_size == call.layer.stride == (1, 1) and call.layer.groups == 1
            return followers[:count] if plain else []
        if not call.keeps_shape:  # The pool of an SE, whose 1x1 is not the one.
            break
    return []


def embed(host: nn.Module, make_block: Callable[[int, int, int], nn.Module]) -> list[nn.Module]:
    """Replace every 3x3 convolution but the network's first, in place, and return the blocks.

    ``make_block`` takes the input width, the output width and the stride. A depthwise 3x3 is
    replaced together with the 1x1 that follows it. The host's next norm is removed where the
    block's ``replaces_norm`` is true. Dilated and grouped convolutions are left alone.
    """
    calls = _calls(host)
    blocks = []
    convs = [(i, call.layer) for i, call in enumerate(calls) if isinstance(call.layer, nn.Conv2d)]
    for index, conv in convs[1:]:
        if conv.kernel_size != (3, 3) or conv.dilation != (1, 1):
            continue
        followers = list(_followers(calls, index))
        removed = _with_pointwise(followers) if conv.groups == conv.in_channels > 1 else []
        if conv.groups > 1 and not removed:
            continue
        last: Any = removed[-1].layer if removed else conv
        block = make_block(conv.in_channels, last.out_channels, conv.stride[0])
        if getattr(block, 'replaces_norm', False):
            removed += [c for c in followers[len(removed) :][:1] if isinstance(c.layer, _NORMS)]
        _put(host, calls[index].name, block)
        for call in removed:
            _put(host, call.name, nn.Identity())
        blocks.append(block)
    if not blocks:
        raise InputError(f'{type(host).__name__} has no 3x3 convolution that a block can replace')
    return blocks


def fit_small_input(host: nn.Module) -> None:
    """The usual form for 32-pixel images: skip the first two halvings, and shrink a 7x7 stem."""
    halvings = [c for c in _calls(host) if getattr(c.layer, 'stride', 1) in (2, (2, 2))]
    for call in halvings[:2]:
        conv = call.layer
        if not isinstance(conv, nn.Conv2d):
            _put(host, call.name, nn.Identity())
        elif conv.kernel_size == (7, 7):
            stem = nn.Conv2d(conv.in_channels, conv.out_channels, 3, padding=1, bias=False)
            _put(host, call.name, stem)
        else:
            conv.stride = (1, 1)
