"""Exporting a model. An export reaches its path only after it has been run and compared."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from mmhybrid.core import annotations
from mmhybrid.core.annotations.splits import seeded_order
from mmhybrid.core.card import Card
from mmhybrid.core.class_folders import read_class_folders
from mmhybrid.core.errors import InputError
from mmhybrid.core.files import staged
from mmhybrid.data.shapes import sample_images
from mmhybrid.deploy import agreement, darknet, network, runtimes, writers
from mmhybrid.deploy.predictor import Size, as_size, from_model, load, open_model

from .scoring import Score, read_images, score

CALIBRATION_IMAGES = 300
COMPARED_IMAGES = 4
FP32_MAX_DROP = 0.005


@dataclass(frozen=True)
class Exported:
    """``difference`` is the largest in any score. ``before`` and ``after`` need ``data``."""

    path: Path
    files: list[Path]
    difference: float
    before: Score | None
    after: Score | None


def _destination(output: Path, format: str | None) -> tuple[Path, str]:
    formats = {suffix: name for name, suffix in runtimes.SUFFIXES.items()}
    format = (format or formats.get(output.suffix, '')).lower()
    if format not in runtimes.SUFFIXES:
        raise InputError(f'give --format: one of {", ".join(runtimes.SUFFIXES)}')
    suffix = runtimes.SUFFIXES[format]
    if output.suffix == suffix:
        return output, format
    if output.is_file() or output.suffix in (*formats, '.pth', '.pt', '.bin', '.cfg'):
        raise InputError(f'{output}: for {format}, give a name that ends in {suffix}, or a folder')
    return output / f'model{suffix}', format


def _training_images(card: Card, data: str | Path, count: int) -> list[np.ndarray]:
    """A seeded choice from the training split, at the network's size."""
    if card.detects:
        folder = annotations.open_folder(data)
        records, problems = folder.read('training')
        annotations.refuse_errors(problems)
        paths = [record.image for record in records]
    else:
        paths = read_class_folders(data, 'training').paths
    assert card.preprocess is not None
    chosen = seeded_order(paths, [path.name for path in paths])[:count]
    return list(map(card.preprocess.fit, read_images(chosen)))


class _Batches(Sequence[np.ndarray]):
    """Normalises each image when it is asked for: floats take four times the memory."""

    def __init__(self, card: Card, images: list[np.ndarray]) -> None:
        self.card, self.images = card, images

    def __len__(self) -> int:
        return len(self.images)

    def __getitem__(self, index: Any) -> Any:
        assert self.card.preprocess is not None
        return self.card.preprocess.normalise([self.images[index]])


def _refuse_to_overwrite(files: list[Path], model: Path) -> None:
    """An earlier export of ours may be replaced. Nothing else may."""
    present = [path for path in files if path.exists()]
    if any(path.samefile(model) for path in present):
        raise InputError(f'{model} is the model itself; export to another name')
    if present and not any(b'format_version' in path.read_bytes() for path in present):
        raise InputError(f'{present[0]} exists and is not an export of ours; choose another name')


def export(
    model: str | Path,
    output: str | Path,
    format: str | None = None,
    *,
    int8: bool = False,
    nms: bool = False,
    data: str | Path | None = None,
    split: str | None = None,
    size: Size = None,
    max_drop: float = 0.05,
    config: str | Path | None = None,
) -> Exported:
    """Export a checkpoint as ``'onnx'``, ``'openvino'``, ``'ncnn'`` or ``'darknet'``.

    Args:
        output: The main file, or a folder.
        int8: Quantise (ONNX and OpenVINO), calibrated on the training images of ``data``.
        nms: Put NMS in the graph (ONNX).
        data, split: Score the checkpoint and the export there.
        size: The input size, which an export fixes. By default that of training.
        max_drop: The most score, in 0..1, that int8 may lose before it counts as a mismatch.
    """
    path, format = _destination(Path(output).expanduser(), format)
    if int8 and (format not in ('onnx', 'openvino') or data is None):
        raise InputError('--int8 needs --format openvino or onnx, and --data to calibrate on')
    module, description = open_model(model, config)
    card = network.card_of(module, description, as_size(size))
    if card.preprocess is None:
        raise InputError(
            'only our detectors and classifiers can be exported, with a test pipeline that '
            'stretches the image or crops its centre'
        )
    if nms and (format != 'onnx' or not card.detects):
        raise InputError('--nms needs a detector and --format onnx')

    with annotations.reading_once(), staged(path.parent, path.name) as stage:
        draft = stage / path.name
        images = _training_images(card, data, CALIBRATION_IMAGES) if data and int8 else []
        if format == 'darknet':
            darknet.write(module, card, draft)  # Darknet keeps BN, so this goes before folding.
        reference, net = from_model(module, description, size), network.Network(module)
        if format == 'onnx':
            writers.write_onnx(net, card, draft, _Batches(card, images), nms)
        elif format == 'openvino':
            writers.write_openvino(net, card, draft, _Batches(card, images))
        elif format == 'ncnn':
            writers.write_ncnn(net, card, draft)
        files = [path.parent / file.name for file in sorted(stage.iterdir())]
        _refuse_to_overwrite(files, runtimes.main_file(model))

        exported = load(draft, 'cpu')
        compared = images[:COMPARED_IMAGES] or sample_images(COMPARED_IMAGES)
        difference = agreement.difference(reference, exported, compared, int8)
        before, after = (score(p, data, split) if data else None for p in (reference, exported))
        if before and after and before.value - after.value > (max_drop if int8 else FP32_MAX_DROP):
            raise InputError(
                f'the export scores {after.value:.4f} and the checkpoint {before.value:.4f}. '
                f'Nothing was written.{" --max-drop sets what int8 may lose." if int8 else ""}'
            )
    return Exported(path, files, difference, before, after)
