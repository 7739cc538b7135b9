"""One predictor for checkpoints and for every export."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from mmhybrid.core.card import Card
from mmhybrid.core.errors import InputError
from mmhybrid.core.files import about
from mmhybrid.core.images import as_bgr, read_image
from mmhybrid.core.postprocess import Detections

from . import runtimes

SCORE_THRESHOLD = 0.25
Image = str | Path | np.ndarray
Size = int | Sequence[int] | None


@dataclass(frozen=True)
class Classification:
    """One image's probability for each class."""

    scores: np.ndarray

    @property
    def label(self) -> int:
        return int(self.scores.argmax())

    def to_json(self, classes: Sequence[str]) -> list[dict[str, Any]]:
        best = np.argsort(-self.scores, kind='stable')[:5]
        return [{'class': classes[i], 'score': round(float(self.scores[i]), 5)} for i in best]


@dataclass(frozen=True)
class Predictor:
    """Call it on a path or a BGR array, or on a list of them.

    A detector gives :class:`Detections` for each, and a classifier a :class:`Classification`.
    """

    card: Card
    run: Callable[[np.ndarray], Sequence[Any]]
    batch_size: int = 1

    @property
    def classes(self) -> tuple[str, ...]:
        return self.card.classes

    def __call__(self, images: Image | Sequence[Image], score_thr: float = SCORE_THRESHOLD) -> Any:
        if isinstance(images, str | Path) or (isinstance(images, np.ndarray) and images.ndim < 4):
            return self([images], score_thr)[0]
        results = []
        for start in range(0, len(images), self.batch_size):
            batch = [_pixels(image) for image in images[start : start + self.batch_size]]
            results += self._predict(batch, score_thr)
        return results

    def _predict(self, images: list[np.ndarray], score_thr: float) -> list[Any]:
        preprocess, suppression = self.card.preprocess, self.card.suppression
        if preprocess is None:
            outputs: list[Any] = list(map(self.run, images))
            return [o.above(score_thr) if suppression else Classification(o) for o in outputs]
        outputs = list(self.run(preprocess(images)))
        if suppression is None:
            return list(map(Classification, outputs[0]))
        if len(outputs) == 2:
            found = list(map(replace(suppression, score_thr=score_thr), *outputs))
        else:  # NMS was in the graph.
            owners, *columns = outputs
            found = [
                Detections(*(column[owners == index] for column in columns)).above(score_thr)
                for index in range(len(images))
            ]
        sizes = [(image.shape[1], image.shape[0]) for image in images]
        return [
            one.rescaled((preprocess.size[0] / size[0], preprocess.size[1] / size[1]), size)
            for one, size in zip(found, sizes)
        ]


def _pixels(image: Image) -> np.ndarray:
    if isinstance(image, np.ndarray):
        return as_bgr(image)
    with about(image):
        return read_image(Path(image))


def as_size(size: Size) -> tuple[int, int] | None:
    if size is None:
        return None
    return (size, size) if isinstance(size, int) else (size[0], size[1])


def from_model(model: Any, description: dict[str, Any], size: Size = None) -> Predictor:
    """A predictor on a torch model, whose BN layers it folds."""
    from mmhybrid.layers.folding import fold_batch_norm

    from . import network

    card = network.card_of(model, description, as_size(size))
    if card.preprocess is None:
        return Predictor(card, network.HostPipeline(model, description))  # type: ignore[arg-type]
    fold_batch_norm(model)
    on_cpu = model.data_preprocessor.device.type == 'cpu'
    return Predictor(card, network.Network(model).run, 8 if on_cpu else 32)


def open_model(model: str | Path, config: str | Path | None = None) -> tuple[Any, dict[str, Any]]:
    """The torch model in a checkpoint or in darknet's files, and its description."""
    from . import building, darknet

    path = runtimes.main_file(model)
    if runtimes.runtime_for(path):
        raise InputError(f'{model} is an export; this needs the checkpoint')
    return (
        darknet.load_model(path) if darknet.is_weights(path) else building.load_model(path, config)
    )


def load(
    model: str | Path,
    device: str | None = None,
    size: Size = None,
    batch_size: int | None = None,
    config: str | Path | None = None,
) -> Predictor:
    """Open a checkpoint or an export. Each carries its classes and preprocessing.

    Args:
        device: For a checkpoint; by default a GPU if there is one. Exports run on the CPU.
        size: For a checkpoint, another input size: a side, or (width, height).
        config: Only for a checkpoint that a stock runner wrote, which has no description.
    """
    path = runtimes.main_file(model)
    if runtime := runtimes.runtime_for(path):
        with about(model):
            card, run = runtime(path)
            if device not in (None, 'cpu'):
                raise InputError('an export runs on the CPU')
            if card.preprocess and as_size(size) not in (None, card.preprocess.size):
                raise InputError(f'its size is fixed at {card.preprocess.size}; export it again')
        predictor = Predictor(card, run)
    else:
        from mmhybrid.engine.hardware import choose_device, keep_freed_memory

        keep_freed_memory()
        module, description = open_model(path, config)
        predictor = from_model(module.to(choose_device(device)), description, size)
    return replace(predictor, batch_size=batch_size) if batch_size else predictor
