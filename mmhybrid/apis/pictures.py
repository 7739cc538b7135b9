"""Heat maps and gate plots, from model files to a picture."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from mmhybrid.analysis import cam, gates
from mmhybrid.core.errors import InputError
from mmhybrid.core.files import about
from mmhybrid.core.images import write_image
from mmhybrid.core.postprocess import Detections
from mmhybrid.core.progress import progress
from mmhybrid.deploy.network import card_of
from mmhybrid.deploy.predictor import from_model, open_model
from mmhybrid.evaluation import drawing

from .prediction import find_inputs, is_video
from .scoring import read_images

MAX_ROWS = 32
PANEL = 384


def _images(inputs: Sequence[str | Path], output: Path) -> list[Path]:
    if output.suffix.lower() not in ('.png', '.jpg'):
        raise InputError(f'{output}: give a name that ends in .png or .jpg')
    paths = [path for path in find_inputs(inputs) if not is_video(path)]
    if not paths:
        raise InputError('this needs images, and not a video')
    if output.exists() and any(path.exists() and path.samefile(output) for path in paths):
        raise InputError(f'{output} is one of the inputs; choose another name')
    return paths


def _panel(explanation: cam.Explanation, classes: Sequence[str], title: str) -> np.ndarray:
    picture = cv2.resize(cam.render(explanation), (PANEL, PANEL))
    if explanation.box is None:
        text = f'{title}: {classes[explanation.label]} {explanation.score:.2f}'
        return drawing.draw_caption(picture, text)
    height, width = explanation.image.shape[:2]
    scores, labels = np.array([explanation.score]), np.array([explanation.label])
    found = Detections(explanation.box[None], scores, labels)
    found = found.rescaled((width / PANEL, height / PANEL), (PANEL, PANEL))
    return drawing.draw_caption(drawing.draw_boxes(picture, found, classes), title)


def heat_maps(
    models: Sequence[str | Path],
    inputs: Sequence[str | Path],
    output: Path,
    methods: Sequence[str] = ('gradcam',),
    class_name: str | None = None,
    rank: int = 0,
    layer: str | None = None,
    config: str | Path | None = None,
) -> list[str]:
    """Write a sheet with a row for each image, and a column for each model and method.

    Returns the reasons for any panels that are left empty.
    """
    paths = _images(inputs, output)
    if len(paths) > MAX_ROWS:
        raise InputError(f'a sheet takes at most {MAX_ROWS} images; got {len(paths)}')
    if unknown := set(methods) - set(cam.METHODS):
        raise InputError(f'the methods are {", ".join(cam.METHODS)}; got {unknown.pop()!r}')
    images = list(read_images(paths))
    rows = [[cv2.resize(image, (PANEL, PANEL))] for image in images]
    skipped: dict[str, None] = {}
    drawn = 0
    for path in map(Path, models):
        model, description = open_model(path, config)
        card = card_of(model, description)
        if class_name is not None and class_name not in card.classes:
            raise InputError(f'{path} has no class {class_name!r}, only {", ".join(card.classes)}')
        label = None if class_name is None else card.classes.index(class_name)
        name = path.resolve().parent.name if path.stem in ('final', 'best') else path.stem
        for source, image, row in zip(paths, images, rows):
            for method in methods:
                try:
                    with about(f'{path} on {source}'):
                        explanation = cam.explain(model, card, image, method, label, rank, layer)
                    row.append(_panel(explanation, card.classes, f'{name}, {method}'))
                    drawn += 1
                except InputError as error:
                    skipped[str(error)] = None
                    row.append(drawing.draw_caption(np.full_like(row[0], 230), f'{name}: none'))
    if not drawn:
        raise InputError(next(iter(skipped)))
    write_image(output, drawing.sheet([panel for row in rows for panel in row], len(rows[0])))
    return list(skipped)


def gate_plot(
    model: str | Path, inputs: Sequence[str | Path], output: Path, config: str | Path | None = None
) -> gates.Weights:
    """Plot the gates' channel weights for an image or a set."""
    paths = _images(inputs, output)
    module, description = open_model(model, config)
    predictor = from_model(module, description)
    with gates.recording(module) as weights:
        for image in progress(read_images(paths), 'Running', total=len(paths)):
            predictor(image)
    gates.plot_gates(weights, output)
    return weights
