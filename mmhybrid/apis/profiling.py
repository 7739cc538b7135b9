"""The cost of configs, checkpoints and exports, side by side."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from mmhybrid.analysis import cost
from mmhybrid.core.annotations import reading_once
from mmhybrid.core.errors import InputError
from mmhybrid.core.files import MB
from mmhybrid.core.zoo import find_weights
from mmhybrid.data.shapes import sample_images
from mmhybrid.deploy import runtimes
from mmhybrid.deploy.building import build_model
from mmhybrid.deploy.predictor import Predictor, Size, from_model, load, open_model
from mmhybrid.engine import model_file, settings
from mmhybrid.engine.hardware import choose_device

from .exporting import export
from .scoring import score


@dataclass
class Profile:
    """``milliseconds`` runs from a decoded image to final results, at batch 1."""

    name: str
    size: tuple[int, int] | None = None
    parameters: int | None = None
    macs: int | None = None
    megabytes: float | None = None
    milliseconds: float | None = None
    score: float | None = None
    problem: str | None = None


def _megabytes(path: Path) -> float:
    weights = {'.xml': path.with_suffix('.bin'), '.param': runtimes.ncnn_files(path)[1]}
    return sum(file.stat().st_size for file in {path, weights.get(path.suffix, path)}) / MB


def _measure(row: Profile, predictor: Predictor, data: str | Path | None) -> Profile:
    (image,) = sample_images(1, 480)
    row.size = predictor.card.preprocess.size if predictor.card.preprocess else None
    row.milliseconds = 1000 * cost.latency(lambda: predictor(image))
    row.score = score(predictor, data).value if data else None
    return row


def count_cost(
    row: Profile, model: Any, description: dict[str, Any], size: Size, device: str | None
) -> Predictor:
    """Fill in a row's parameters and MACs, and return the model's predictor."""
    row.parameters = cost.count_parameters(model)
    predictor = from_model(model, description, size)
    if preprocess := predictor.card.preprocess:
        row.macs = cost.count_macs(model, torch.zeros(1, 3, *preprocess.size[::-1]))
    model.to(choose_device(device))
    return predictor


def _exports(model: Path, data: str | Path | None, size: Size) -> Iterator[Profile]:
    kinds = [('onnx', False), ('openvino', False), ('ncnn', False), ('openvino', True)]
    for format, int8 in kinds if data else kinds[:-1]:
        row = Profile(f'  as {format}{" int8" * int8}')
        with TemporaryDirectory() as scratch:
            try:
                done = export(
                    model, scratch, format, int8=int8, data=data if int8 else None, size=size
                )
            except InputError as error:
                row.problem = str(error)
            else:
                row.megabytes = _megabytes(done.path)
                _measure(row, load(done.path), None if done.after else data)
                row.score = done.after.value if done.after else row.score
        yield row


def profile(
    models: Sequence[str | Path],
    data: str | Path | None = None,
    formats: bool = False,
    size: Size = None,
    device: str | None = None,
) -> list[Profile]:
    """A row for each config, zoo name or model file. ``formats`` adds each checkpoint's exports."""
    rows = []
    with reading_once():
        for name in models:
            row = Profile(str(name))
            if not find_weights(name).exists() or Path(name).suffix == '.py':
                description = model_file.model_config(settings.load_config(name), ())
                predictor = count_cost(row, build_model(description), description, size, device)
                rows.append(_measure(row, predictor, None))
                continue
            path = runtimes.main_file(name)
            row.megabytes = _megabytes(path)
            if runtimes.runtime_for(path):
                rows.append(_measure(row, load(path, size=size), data))
            else:
                rows.append(_measure(row, count_cost(row, *open_model(path), size, device), data))
                rows += _exports(path, data, size) if formats else ()
    return rows
