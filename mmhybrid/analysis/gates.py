"""What the fusion gates have learned."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from torch import Tensor, nn

from mmhybrid.core.errors import InputError
from mmhybrid.evaluation.plots import save_figure
from mmhybrid.layers.fusion import ChannelGate, Fusion

# For each fusion and each of its inputs, an array (images, channels) for every forward pass.
Weights = dict[str, dict[str, list[np.ndarray]]]
_INPUTS = ('resampled map', 'map that it joins')


def _gates(fusion: Fusion) -> Iterator[tuple[ChannelGate, dict[str, slice]]]:
    """Each gate, with the input that each range of its channels belongs to."""
    names = _INPUTS if len(fusion.in_channels) == 2 else range(len(fusion.in_channels))
    for name, gate in zip(names, fusion.input_gates):
        if isinstance(gate, ChannelGate):
            yield gate, {str(name): slice(None)}
    if isinstance(gate := fusion.output_gate, ChannelGate):
        ends = np.cumsum([0, *fusion.in_channels])
        parts = {str(name): slice(*span) for name, span in zip(names, pairwise(ends))}
        yield gate, {'sum': slice(None)} if fusion.adds else parts


@contextmanager
def recording(model: nn.Module) -> Iterator[Weights]:
    """Collects the gates' channel weights while ``model`` is run, by any means."""
    weights: Weights = defaultdict(lambda: defaultdict(list))

    def record(
        title: str, parts: dict[str, slice], gate: ChannelGate, inputs: tuple[Tensor]
    ) -> None:
        values = gate.channel_weights(inputs[0]).detach().flatten(1).float().cpu().numpy()
        for name, channels in parts.items():
            weights[title][name].append(values[:, channels])

    with ExitStack() as stack:
        hooks = [
            stack.enter_context(gate.register_forward_pre_hook(partial(record, title, parts)))
            for name, module in model.named_modules()
            if isinstance(module, Fusion) and (title := f'{name} ({module.fusion})')
            for gate, parts in _gates(module)
        ]
        if not hooks:
            raise InputError('this model has no gates: its fusion is a plain Add or Cat')
        yield weights


def plot_gates(weights: Weights, path: Path) -> None:
    """A panel for each merge: each input's channels, sorted by their mean weight."""
    columns = min(2, len(weights))
    rows = -(-len(weights) // columns)
    figure = Figure((6 * columns, 3.4 * rows), layout='constrained')
    for index, (title, inputs) in enumerate(weights.items(), 1):
        axes = figure.add_subplot(rows, columns, index)
        for name, passes in inputs.items():
            values = np.concatenate(passes)
            values = values[:, values.mean(0).argsort()]
            share = np.linspace(0, 100, values.shape[1])
            label = f'{name}: {values.shape[1]} channels, mean {values.mean():.2f}'
            axes.plot(share, values.mean(0), label=label)
            axes.fill_between(share, *np.percentile(values, (10, 90), axis=0), alpha=0.2, lw=0)
        axes.axhline(1, color='grey', lw=0.8, ls=':')
        axes.set(title=title, xlabel='channels, sorted by weight (%)', ylabel='weight')
        axes.legend(fontsize=8)
    band = '; the band spans the middle 80 %' if len(values) > 1 else ''
    figure.suptitle(f'Gate weights over {len(values)} image{"s" * (len(values) > 1)}{band}')
    save_figure(figure, path)
