"""Heat maps for a class, or for one detection, on the ``grad-cam`` library."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
import torch
from torch import Tensor, nn

from mmhybrid.core.card import Card
from mmhybrid.core.errors import InputError
from mmhybrid.core.postprocess import Detections
from mmhybrid.deploy.network import Network
from mmhybrid.deploy.runtimes import require

METHODS = ('gradcam', 'gradcam++', 'guided', 'guided-gradcam')
# Averaging a gradient over the map forgets which object it came from. For a detection, the
# library's forms that keep a weight for each position take the place of the two methods.
_CLASSIFIER = {'gradcam': 'GradCAM', 'gradcam++': 'GradCAMPlusPlus'}
_DETECTOR = {'gradcam': 'GradCAMElementWise', 'gradcam++': 'LayerCAM'}
_ACTIVATIONS = (nn.ReLU, nn.ReLU6, nn.LeakyReLU, nn.SiLU, nn.GELU, nn.Hardswish)


@dataclass(frozen=True)
class Explanation:
    """All in the frame of ``image``, which is what the network saw.

    ``values`` is (h, w) in 0..1 for a heat map, or a signed (h, w, 3) gradient for a guided method.
    """

    image: np.ndarray
    values: np.ndarray
    label: int
    score: float
    box: np.ndarray | None


class _Scores(nn.Module):
    """A flat row of scores for each image: logits, or each prior's score for each class."""

    def __init__(self, model: Any, detects: bool) -> None:
        super().__init__()
        self.model, self.detects = model, detects

    def forward(self, images: Tensor) -> Tensor:
        if self.detects:
            return Network(self.model)(images)[1].flatten(1)
        return self.model(images, mode='tensor')


@contextmanager
def _target_layer(model: Any, name: str | None) -> Iterator[nn.Module]:
    """By default a classifier's last map, or the finest map that a detector's neck takes."""
    if name is not None:
        if name not in (modules := dict(model.named_modules())):
            stages = [
                n for n in modules if n.count('.') <= 2 and n.startswith(('backbone.', 'neck.'))
            ]
            raise InputError(f'the model has no layer {name!r}. Some that it has: {stages[:20]}')
        yield modules[name]
        return
    tap = nn.Identity()
    if not hasattr(model, 'levels'):
        with model.backbone.register_forward_hook(lambda _, __, out: (*out[:-1], tap(out[-1]))):
            yield tap
        return
    # A later stage reads this map too, so tap it by its gradient and not on its way to the neck.
    with model.backbone.register_forward_hook(
        lambda _, __, out: (tap(out[model.levels[0]]), out)[1]
    ):
        yield tap


def guided_gradient(scores: nn.Module, images: Tensor, index: int) -> np.ndarray:
    """Guided backpropagation: activations pass back only positive gradients.

    The library's form knows ``nn.ReLU`` alone, which few light models use.
    """

    def guide(module: nn.Module, inputs: Any, output: Tensor) -> None:
        output.register_hook(lambda gradient: gradient.clamp(min=0))

    with ExitStack() as stack:
        for module in scores.modules():
            if isinstance(module, _ACTIVATIONS) or 'Swish' in type(module).__name__:
                stack.enter_context(module.register_forward_hook(guide))
        (gradient,) = torch.autograd.grad(scores(images)[0, index], images)
    return gradient[0].permute(1, 2, 0).numpy()


def _choose(
    model: Any, card: Card, batch: np.ndarray, label: int | None, rank: int
) -> tuple[int, int, float, np.ndarray | None]:
    """What to explain: its place among the scores, its class, its score and its box."""
    *boxes, scores = (output[0] for output in Network(model).run(batch))
    if card.suppression is None:
        label = int(scores.argmax()) if label is None else label
        return label, label, float(scores[label]), None
    found: Detections = card.suppression(boxes[0], scores).above(0.1)
    rows = np.flatnonzero(found.labels == label) if label is not None else range(len(found.labels))
    if rank >= len(rows):
        what = 'detections' if label is None else f'detections of {card.classes[label]!r}'
        raise InputError(f'there is nothing to explain: {len(rows)} {what} score over 0.1')
    box, label = found.boxes[rows[rank]], int(found.labels[rows[rank]])
    prior = int(np.where((boxes[0] == box).all(1), scores[:, label], -1).argmax())
    return prior * scores.shape[1] + label, label, float(scores[prior, label]), box


def explain(
    model: Any,
    card: Card,
    image: np.ndarray,
    method: str = 'gradcam',
    label: int | None = None,
    rank: int = 0,
    layer: str | None = None,
) -> Explanation:
    """Explain the best class or ``label``; for a detector, its detection number ``rank``."""
    if method not in METHODS:
        raise InputError(f'the method must be one of {", ".join(METHODS)}; got {method!r}')
    if card.preprocess is None:
        raise InputError(
            'heat maps are for our detectors and classifiers, with the usual pipelines'
        )
    batch = card.preprocess([image])
    index, label, score, box = _choose(model, card, batch, label, rank)
    scores, images = _Scores(model, card.detects).eval(), torch.from_numpy(batch).requires_grad_()
    values = np.ones(batch.shape[2:], np.float32)
    if method != 'guided':
        name = (_DETECTOR if card.detects else _CLASSIFIER)[method.removeprefix('guided-')]
        with _target_layer(model, layer) as target:
            cam = getattr(require('pytorch_grad_cam'), name)(scores, [target])
            try:
                values = cam(images, [lambda row: row[index]])[0]
            except (AttributeError, IndexError, ValueError) as error:
                raise InputError(f'the layer {layer!r} does not give one feature map') from error
            finally:
                cam.activations_and_grads.release()
    if method.startswith('guided'):
        gradient = guided_gradient(scores, images, index) * values[..., None]
        values = gradient[..., ::-1] if card.preprocess.rgb else gradient
    return Explanation(card.preprocess.fit(image), values, label, score, box)


def render(explanation: Explanation) -> np.ndarray:
    """A BGR picture: the heat over the image, or a gradient about mid-grey."""
    values = explanation.values
    if values.ndim == 3:
        return (values / (values.std() + 1e-20) * 32 + 128).clip(0, 255).astype(np.uint8)
    heat = cv2.applyColorMap((values * 255).astype(np.uint8), cv2.COLORMAP_TURBO)
    return cv2.addWeighted(explanation.image, 0.5, heat, 0.5, 0)
