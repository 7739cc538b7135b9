"""A study's runs, and the tables that compare them over paired seeds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import stats

# The fusion paper's gains over the plain form, in points, from one run each on VOC2007.
REPORTED = {
    'darknet mAP': {'a-cat': 0.76, 'b-cat': 1.49, 'a-add': 0.34, 'b-add': 1.14},
    'average IoU': {'a-cat': 1.14, 'b-cat': 0.34},
}
Measure = Callable[[dict[str, Any]], float]


def _darknet(name: str) -> Measure:
    return lambda score: score['darknet'][name]


_AT_THRESHOLD = {
    name.replace('_', ' '): _darknet(name) for name in ('precision', 'recall', 'F1', 'average_IoU')
}
_MEAN_AP: dict[str, Measure] = {'mAP': lambda score: score['mAP'], 'darknet mAP': _darknet('mAP')}


@dataclass(frozen=True)
class Variant:
    """``runs`` has a result for each seed, in the same order for every variant."""

    name: str
    baseline: str | None
    runs: list[dict[str, Any]]

    def points(self, measure: Measure) -> np.ndarray:
        return 100 * np.array([measure(run['score']) for run in self.runs])


class Table(NamedTuple):
    name: str
    title: str
    rows: list[Sequence[str | float]]  # The first is the heading.


def paired_difference(values: np.ndarray, baseline: np.ndarray) -> tuple[float, float, float]:
    """The mean difference and the ends of its 95 % interval, which one pair does not have."""
    differences = values - baseline
    mean, count = float(differences.mean()), len(differences)
    margin = stats.t.ppf(0.975, count - 1) * stats.sem(differences) if count > 1 else np.nan
    return mean, mean - margin, mean + margin


def verdict(low: float, high: float) -> str:
    if np.isnan(low):
        return 'one seed: cannot tell'
    return 'better' if low > 0 else 'worse' if high < 0 else 'within noise'


def _means(variants: Sequence[Variant], measures: dict[str, Measure]) -> list[list[Any]]:
    rows = [[v.name, *(v.points(m).mean() for m in measures.values())] for v in variants]
    return [['model', *measures], *rows]


def _differences(variants: Sequence[Variant], measures: dict[str, Measure]) -> Table:
    by_name = {variant.name: variant for variant in variants}
    heading = 'measure', 'model', 'against', 'difference', '95 % from', 'to', 'verdict', 'reported'
    rows: list[Sequence[str | float]] = [heading]
    for name, measure in measures.items():
        for variant in variants:
            if variant.baseline is not None:
                pair = variant, by_name[variant.baseline]
                mean, low, high = paired_difference(*(one.points(measure) for one in pair))
                reported = REPORTED.get(name, {}).get(variant.name, np.nan)
                names = name, variant.name, variant.baseline
                rows.append((*names, mean, low, high, verdict(low, high), reported))
    title = 'Differences in points, over paired seeds (uncorrected for multiple comparisons)'
    return Table('differences', title, rows)


def tables(variants: Sequence[Variant]) -> list[Table]:
    """The paper's three tables and the differences. Classifiers have only two of the four."""
    first = variants[0].runs[0]['score']
    main = _MEAN_AP if 'mAP' in first else {'top-1': lambda score: score['top1']}
    costs = [('M parameters', 'BFLOPs')] + [
        (v.runs[0]['parameters'] / 1e6, 2 * (v.runs[0]['macs'] or np.nan) / 1e9) for v in variants
    ]
    rows: list[Any] = [[*row, *cost] for row, cost in zip(_means(variants, main), costs)]
    summary = Table('cost', 'Mean score in points, and cost', rows)
    if 'mAP' not in first:
        return [_differences(variants, main), summary]
    by_class: list[Any] = [['class', *(variant.name for variant in variants)]]
    for name in first['AP']:
        means = (np.mean([run['score']['AP'][name] for run in v.runs]) for v in variants)
        by_class.append([name, *(100 * mean for mean in means)])
    at_threshold: list[Any] = _means(variants, _AT_THRESHOLD)
    return [
        _differences(variants, main | _AT_THRESHOLD),
        Table('threshold', "Over score 0.5, by darknet's protocol", at_threshold),
        summary,
        Table('classes', 'AP for each class, by the VOC2007 protocol', by_class),
    ]
