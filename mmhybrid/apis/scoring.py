"""Scoring a checkpoint or an export on a folder."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from mmhybrid.core import annotations
from mmhybrid.core.errors import InputError
from mmhybrid.core.files import about
from mmhybrid.core.images import read_image
from mmhybrid.core.metrics import Truth, score_detections
from mmhybrid.core.progress import progress, threaded
from mmhybrid.deploy.predictor import Predictor, Size, load
from mmhybrid.evaluation.tables import score_table


@dataclass(frozen=True)
class Score:
    """``value`` is the measure called ``name``, in 0..1. ``details`` is what --json writes."""

    name: str
    value: float
    details: dict[str, Any]
    text: str


def read_images(paths: Sequence[Path], ahead: int = 16) -> Iterator[np.ndarray]:
    def read(path: Path) -> np.ndarray:
        with about(path):
            return read_image(path)

    return threaded(read, paths, ahead)


def _results(predictor: Predictor, paths: Sequence[Path], score_thr: float = 0) -> Iterator[Any]:
    images = iter(progress(read_images(paths), 'Scoring', total=len(paths), unit=' images'))
    while batch := list(islice(images, predictor.batch_size)):
        yield from predictor(batch, score_thr)


def _with_missing(model: Sequence[str], found: Sequence[str], notes: list[str]) -> tuple[str, ...]:
    """The model's classes, then those of the data that it lacks."""
    missing = annotations.missing_classes(found, model)
    if len(missing) == len(found):
        raise InputError(
            f'the model knows none of the classes of the data. Found: {", ".join(found)}. '
            f'Expected: {", ".join(model)}.'
        )
    if missing:
        notes.append(f'The model lacks these classes, which score 0: {", ".join(missing)}')
    return (*model, *missing)


def _score_detector(predictor: Predictor, data: str | Path, split: str) -> Score:
    assert predictor.card.suppression is not None
    folder = annotations.open_folder(data)
    records, problems = folder.read(split)
    annotations.refuse_errors(problems)
    counts = annotations.class_counts(records)
    if not counts:
        raise InputError(
            f'there is nothing to score: the {folder.resolve(split)} split has no object'
        )
    notes = annotations.summarise(problems)
    classes = _with_missing(predictor.classes, annotations.found_classes(counts), notes)
    indices, respelled = annotations.label_indices(counts, classes)
    truths = [
        Truth(record.boxes, np.array([indices[name] for name in record.names]), record.difficult)
        for record in records
    ]
    paths = [record.image for record in records]
    found = list(_results(predictor, paths, predictor.card.suppression.score_thr))
    scores = score_detections(found, truths, classes)
    notes += annotations.summarise(respelled)
    name = folder.resolve(split)
    text = '\n'.join([*notes, f'{len(records)} images of the {name} split', score_table(scores)])
    return Score('mAP', scores.mean_ap, scores.to_json() | dict(split=name, notes=notes), text)


def _score_classifier(predictor: Predictor, data: str | Path, split: str) -> Score:
    from mmhybrid.core.class_folders import read_class_folders

    images = read_class_folders(data, split)
    notes = list(images.notes)
    classes = _with_missing(predictor.classes, images.classes, notes)
    names = [images.classes[label] for label in images.labels]
    indices, _ = annotations.label_indices(Counter(names), classes)
    best = np.array([np.argsort(-r.scores)[:5] for r in _results(predictor, images.paths)])
    hits = best == np.array([indices[name] for name in names])[:, None]
    details: dict[str, Any] = dict(top1=float(hits[:, 0].mean()))
    if len(predictor.classes) >= 5:
        details['top5'] = float(hits.any(1).mean())
    line = ', '.join(f'{name} accuracy {value:.4f}' for name, value in details.items())
    text = '\n'.join([*notes, f'{len(names)} images of the {images.split} split', line])
    details |= dict(protocol='top-k accuracy, one crop', images=len(names), split=images.split)
    return Score('top1', details['top1'], details | dict(notes=notes), text)


def score(predictor: Predictor, data: str | Path, split: str | None = None) -> Score:
    scorer = _score_detector if predictor.card.detects else _score_classifier
    return scorer(predictor, data, split or 'testing')


def test(
    model: str | Path,
    data: str | Path,
    split: str | None = None,
    *,
    device: str | None = None,
    size: Size = None,
    batch_size: int | None = None,
    config: str | Path | None = None,
) -> Score:
    """Score a checkpoint or an export on ``split``: by default ``test``, else ``val``."""
    return score(load(model, device, size, batch_size, config), data, split)
