"""Scores as text."""

from rich.cells import cell_len

from mmhybrid.core.metrics import DARKNET_PROTOCOL, VOC_PROTOCOL, DetectionScores


def table(*rows: tuple[object, ...]) -> str:
    """Columns of plain text: the first to the left, and the others to the right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells)]
    lines = []
    for first, *others in cells:
        padded = [' ' * (width - cell_len(cell)) + cell for cell, width in zip(others, widths[1:])]
        lines.append('  '.join([first + ' ' * (widths[0] - cell_len(first)), *padded]))
    return '\n'.join(lines)


def score_table(scores: DetectionScores) -> str:
    rows = [(name, scores.objects[name], f'{ap:.4f}') for name, ap in scores.ap.items()]
    total = 'mAP', sum(scores.objects.values()), f'{scores.mean_ap:.4f}'
    darknet = ', '.join(f'{name} {value:.4f}' for name, value in scores.darknet.items())
    body = table(('class', 'objects', 'AP'), *rows, total)
    return f'{VOC_PROTOCOL}\n{body}\n{DARKNET_PROTOCOL}\n{darknet}'
