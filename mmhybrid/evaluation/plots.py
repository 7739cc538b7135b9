"""Training curves and precision-recall curves."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.ticker import LogLocator, MaxNLocator

from mmhybrid.core.files import write_bytes
from mmhybrid.core.metrics import DetectionScores

from .drawing import colour
from .fonts import legible


def set_plain(text: Text, content: str) -> None:
    """Show a user's text as it is: not as mathematics, and in a font that has its letters."""
    shown, font = legible(content)
    properties = FontProperties(fname=font, size=text.get_fontsize())
    text.set(text=shown, parse_math=False, fontproperties=properties)


def save_figure(figure: Figure, path: Path) -> None:
    figure.savefig(buffer := io.BytesIO(), format=path.suffix[1:] or 'png', dpi=110)
    write_bytes(path, buffer.getbuffer())


def epoch_axes(axes: Axes) -> None:
    axes.set_xlabel('epoch')
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.grid(alpha=0.3)


def plot_history(
    history: Sequence[Mapping[str, float]], score: str, title: str, path: Path
) -> None:
    """Losses on the left, and ``score`` on the right, by epoch."""
    figure = Figure((10, 3.8), layout='constrained')
    losses, scores = figure.subplots(1, 2)
    for name in dict.fromkeys(name for row in history for name in row):
        if 'loss' in name or name == score:
            points = [(row['epoch'], row[name]) for row in history if name in row]
            (scores if name == score else losses).plot(*zip(*points), '.-', label=name)
    losses.set(title='Training loss', yscale='log')
    losses.yaxis.set(major_locator=LogLocator(subs=(1, 2, 5)), major_formatter='{x:g}')
    losses.minorticks_off()
    scores.set(title=title, ylim=(0, None))
    for axes in (losses, scores):
        epoch_axes(axes)
        if axes.lines:
            axes.legend()
    save_figure(figure, path)


def plot_precision_recall(scores: DetectionScores, path: Path) -> None:
    figure = Figure((8, 5), layout='constrained')
    axes = figure.subplots()
    lines: list[Artist] = []
    for label, (recall, precision) in enumerate(scores.curves.values()):
        style = ('-', '--', ':')[label // 8 % 3]
        lines += axes.plot(recall, precision, style, color=colour(label), drawstyle='steps-pre')
    axes.set(xlabel='recall', ylabel='precision', xlim=(0, 1), ylim=(0, 1.02))
    axes.set_title(f'VOC2007 mAP {scores.mean_ap:.3f}')
    axes.grid(alpha=0.3)
    named = lines[:25]  # More would not fit.
    legend = figure.legend(named, ['name'] * len(named), loc='outside right upper', fontsize=8)
    for text, (name, ap) in zip(legend.get_texts(), scores.ap.items()):
        set_plain(text, f'{name} {ap:.3f}')
    save_figure(figure, path)
