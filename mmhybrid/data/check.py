"""One read-only pass over a detection folder."""

from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mmhybrid.core import anchors, annotations
from mmhybrid.core.annotations import Problem, Record
from mmhybrid.core.annotations.records import error
from mmhybrid.core.errors import InputError
from mmhybrid.core.images import read_image
from mmhybrid.core.progress import progress, threaded

PERCENTILES = (0, 5, 50, 95, 100)


def box_sizes(records: list[Record], size: tuple[int, int]) -> np.ndarray:
    """(N, 2) widths and heights, once each image is stretched to ``size``."""
    sizes = [(r.boxes[:, 2:] - r.boxes[:, :2]) / (r.width, r.height) * size for r in records]
    return np.concatenate([np.empty((0, 2)), *sizes])


@dataclass(frozen=True)
class DataReport:
    format: str
    records: list[Record]
    splits: dict[str, int]
    classes: dict[str, int]
    problems: list[Problem]
    size: tuple[int, int]
    anchors: list[Any]

    @property
    def errors(self) -> list[Problem]:
        return [problem for problem in self.problems if problem.severity == 'error']

    def to_json(self) -> dict[str, Any]:
        sizes = box_sizes(self.records, self.size)
        content: dict[str, Any] = dict(
            format=self.format,
            images=sum(record.source is not None for record in self.records),
            objects=len(sizes),
            classes=self.classes,
            splits=self.splits,
            problems=list(map(asdict, self.problems)),
        )
        if len(sizes):
            widths, heights = np.percentile(sizes, PERCENTILES, axis=0).round(1).T.tolist()
            content['box_sizes'] = dict(
                input_size=self.size, percentiles=PERCENTILES, width=widths, height=heights
            )
            content['anchor_coverage'] = anchors.coverage(sizes, np.array(self.anchors))
        return content


def _decoding_problem(record: Record) -> Problem | None:
    try:
        read_image(record.image)
    except InputError as cause:
        return error(record.image, 'image', cause)
    return None


def check_folder(root: str | Path, size: tuple[int, int], anchor_sizes: list[Any]) -> DataReport:
    folder = annotations.open_folder(root)
    records, problems = folder.read('all')
    counts = annotations.class_counts(records)
    names = annotations.found_classes(counts, folder.declared_classes)
    indices, respelled = annotations.label_indices(counts, names)
    classes = Counter(dict.fromkeys(names, 0))
    for name, count in counts.items():
        classes[names[indices[name]]] += count
    decoded = progress(threaded(_decoding_problem, records), 'Decoding', total=len(records))
    problems += [*filter(None, decoded), *respelled]
    splits = {name: len(members) for name, members in folder.splits.items()}
    return DataReport(folder.format, records, splits, dict(classes), problems, size, anchor_sizes)
