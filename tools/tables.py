"""Writes the manual's tables from the files in docs/results. A test fails until you run it.

A page marks a table with ``<!-- results/NAME -->`` before it and ``<!-- end -->`` after it. A
``.txt`` result is what a benchmark printed. A folder is a study, whose report is rewritten too.
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mmhybrid.analysis import ablation, report
from mmhybrid.apis.study import FUSIONS

DOCS = Path(__file__).parents[1] / 'docs'
BLOCK = re.compile(r'(<!-- (results/\S+) -->\n).*?(<!-- end -->)', re.S)
Rows = Sequence[Sequence[str]]


def printed(path: Path) -> Rows:
    """The lines that have columns, which are two or more spaces apart."""
    rows = [re.split(r'\s{2,}', line.strip()) for line in path.read_text().splitlines()]
    rows = [row for row in rows if len(row) > 1]
    return [[''] * (len(rows[-1]) - len(row)) + row for row in rows]


def _cost(run: dict[str, Any]) -> list[str]:
    return [f'{run["parameters"] / 1e6:.2f}', f'{run["macs"] / 1e6:,.0f}']


def backbone_learning(path: Path) -> Rows:
    rows = [['Model', 'Training', 'Top-1 (%)', 'Parameters (M)', 'MACs (M)']]
    for pair in json.loads(path.read_bytes()).values():
        for name, run in pair.items():
            training = '{data} at {size} px, {epochs} x {images:,} images'.format(**run)
            rows.append([name, training, f'{run["top1"]:.1f}', *_cost(run)])
    return rows


def backbone_speed(path: Path) -> Rows:
    rows = [['Model', 'Parameters (M)', 'MACs (M)', 'Inference (ms)', 'Training images/s']]
    for name, run in json.loads(path.read_bytes())['models'].items():
        speeds = f'{run["inference_ms"]:.0f}', f'{run["training_images_per_second"]:.1f}'
        rows.append([name, *_cost(run), *speeds])
    return rows


def variants(folder: Path) -> list[ablation.Variant]:
    def runs(name: str) -> list[dict[str, Any]]:
        return [json.loads(p.read_bytes()) for p in sorted(folder.glob(f'{name}/*/result.json'))]

    return [ablation.Variant(name, baseline, runs(name)) for name, baseline in FUSIONS.items()]


def fusion_study(folder: Path) -> Rows:
    differences, _, means, _ = map(report.cells, ablation.tables(variants(folder)))
    gains = {(measure, name): rest for measure, name, _, *rest in differences}
    rows = [['Fusion', 'mAP', 'Gain (95 %)', 'Darknet mAP', 'Gain (95 %)', 'Reported gain']]
    for name, *scores, _, _ in means[1:]:
        row, reported = [name], ''
        for measure, score in zip(means[0][1:], scores):
            row += [score, '']
            if (measure, name) in gains:
                gain, low, high, verdict, reported = gains[measure, name]
                row[-1] = f'{gain} ({low} to {high}): {verdict}'
        rows.append([*row, reported])
    return rows


def markdown(result: Path) -> str:
    read = printed if result.suffix == '.txt' else globals()[result.stem]
    heading, *rows = read(result)
    rule = ['---', *['--:'] * (len(heading) - 1)]
    return ''.join(f'| {" | ".join(row)} |\n' for row in (heading, rule, *rows))


def rewritten(page: Path) -> str:
    text = page.read_text(encoding='utf-8')
    return BLOCK.sub(lambda found: found[1] + markdown(DOCS / found[2]) + found[3], text)


if __name__ == '__main__':
    for page in DOCS.glob('*.md'):
        page.write_text(rewritten(page), encoding='utf-8')
    study = DOCS / 'results' / 'fusion_study'
    report.write_report(variants(study), (study / 'method.txt').read_text().strip(), study)
