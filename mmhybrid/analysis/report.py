"""A study as Markdown, CSV and one self-contained HTML page. Names stay text in all three."""

import base64
import csv
import html
import io
import math
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from mmhybrid.core.files import write_bytes
from mmhybrid.evaluation.plots import epoch_axes, save_figure, set_plain

from .ablation import Table, Variant, tables

CURVES = 'loss.png'
_STYLE = (
    'body{font:15px/1.5 sans-serif;max-width:60em;margin:2em auto;padding:0 1em}'
    'table{border-collapse:collapse}td,th{padding:.2em .8em;border-bottom:1px solid #ddd;'
    'text-align:left}.n{text-align:right}h2{font-size:1.1em;margin-top:2em}img{max-width:100%}'
)


def cells(table: Table) -> list[list[str]]:
    def text(cell: str | float, column: str | float) -> str:
        if isinstance(cell, str):
            return cell
        places = 3 if column == 'BFLOPs' else 2
        return '' if math.isnan(cell) else f'{round(cell, places) + 0.0:.{places}f}'  # Never -0.00.

    return [list(map(text, row, table.rows[0])) for row in table.rows]


def _csv(table: Table) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    rows = [
        [
            f"'{text}" if isinstance(cell, str) and text.startswith(tuple('=+-@\t\r')) else text
            for cell, text in zip(*pair)
        ]
        for pair in zip(table.rows, cells(table))
    ]
    csv.writer(buffer := io.StringIO()).writerows(rows)
    return buffer.getvalue()


def _escaped(text: str) -> str:
    return re.sub(r'([\\`*_\[\]<>|&$~])', r'\\\1', text)


def _markdown(table: Table) -> str:
    heading, *rows = ([_escaped(cell) for cell in row] for row in cells(table))
    lines = [f'| {" | ".join(row)} |' for row in (heading, ['---'] * len(heading), *rows)]
    return '\n'.join([f'## {table.title}', '', *lines])


def _html(table: Table) -> str:
    lines = []
    kinds = ['' if isinstance(cell, str) else ' class="n"' for cell in table.rows[-1]]
    for index, texts in enumerate(cells(table)):
        tags = (('td' if index else 'th') + kind for kind in kinds)
        lines.append(''.join(f'<{t}>{html.escape(x)}</{t[:2]}>' for t, x in zip(tags, texts)))
    return f'<h2>{table.title}</h2><table><tr>' + '</tr>\n<tr>'.join(lines) + '</tr></table>'


def _plot_losses(variants: Sequence[Variant], path: Path) -> None:
    figure = Figure((8, 4.5), layout='constrained')
    axes = figure.subplots()
    by_step = all(run.get('losses_by_step') for variant in variants for run in variant.runs)
    for index, variant in enumerate(variants):
        curves = [
            run['losses_by_step'] if by_step else list(enumerate(run['losses'], 1))
            for run in variant.runs
        ]
        axes.plot(*np.mean(curves, 0).T, ('.-', '.--', '.:')[index % 3], label='name')
    axes.set_title('Training loss, mean over seeds')
    epoch_axes(axes)
    axes.set_xlabel('step' if by_step else 'epoch')
    for text, variant in zip(axes.legend().get_texts(), variants):
        set_plain(text, variant.name)
    save_figure(figure, path)


def write_report(variants: Sequence[Variant], method: str, folder: Path) -> list[Table]:
    found = tables(variants)
    _plot_losses(variants, folder / CURVES)
    for table in found:  # The BOM tells Excel that the file is UTF-8.
        write_bytes(folder / f'{table.name}.csv', _csv(table).encode('utf-8-sig'))
    parts = ['# Ablation', _escaped(method), *map(_markdown, found), f'![Loss]({CURVES})\n']
    write_bytes(folder / 'report.md', '\n\n'.join(parts).encode())
    picture = base64.b64encode((folder / CURVES).read_bytes()).decode()
    page = (
        f'<!doctype html><meta charset="utf-8"><title>Ablation</title><style>{_STYLE}</style>'
        f'<h1>Ablation</h1><p>{html.escape(method)}</p>{"".join(map(_html, found))}'
        f'<p><img alt="Training loss" src="data:image/png;base64,{picture}"></p>'
    )
    write_bytes(folder / 'report.html', page.encode())
    return found
