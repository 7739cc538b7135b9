"""Whether an export computes what PyTorch does."""

from collections.abc import Sequence

import numpy as np

from mmhybrid.core.boxes import iou
from mmhybrid.core.errors import InputError

from .predictor import Predictor

SCORE_TOLERANCE = 2e-3
INT8_RELATIVE_TOLERANCE = 0.6


def _mismatch(what: str) -> InputError:
    return InputError(f'the export does not match PyTorch: {what}. Nothing was written.')


def _raw_difference(want: Sequence[np.ndarray], have: Sequence[np.ndarray], int8: bool) -> float:
    if [part.shape for part in want] != [part.shape for part in have]:
        raise _mismatch(f'its outputs have the shapes {[part.shape for part in have]}')
    error = np.abs(have[-1] - want[-1])
    if int8:  # Rounding moves single scores far, so judge them together.
        agrees = np.linalg.norm(error) <= INT8_RELATIVE_TOLERANCE * np.linalg.norm(want[-1])
    else:  # Relative too, because all the scores may be small.
        agrees = error.max() <= min(SCORE_TOLERANCE, 0.02 * want[-1].max() + 1e-6)
    if not agrees:
        raise _mismatch(f'scores differ by up to {error.max():.3g}')
    if len(want) == 2:
        overlap = iou(have[0], want[0])[(want[0][..., 2:] - want[0][..., :2]).min(-1) > 1]
        if overlap.size and not (np.median(overlap) > 0.6 if int8 else overlap.min() > 0.98):
            raise _mismatch('its boxes lie elsewhere')
    return float(error.max())


def _final_difference(
    reference: Predictor, export: Predictor, images: Sequence[np.ndarray], int8: bool
) -> float:
    """With NMS in the graph only final detections can be compared: each image's best one."""
    assert reference.card.suppression is not None
    lowest, worst = reference.card.suppression.score_thr, 0.0
    for want, have in zip(reference(images, lowest), export(images, lowest)):
        best = [float(found.scores[0]) if len(found.scores) else lowest for found in (want, have)]
        worst = max(worst, abs(best[0] - best[1]))
        if not int8 and best[0] > lowest + SCORE_TOLERANCE:
            twins = have.above(best[0] - SCORE_TOLERANCE)
            near = np.abs(twins.boxes - want.boxes[0]).max(1, initial=0) < 0.5
            if not (near & (twins.labels == want.labels[0])).any():
                raise _mismatch('its best detection is another')
    if not worst <= (0.5 if int8 else SCORE_TOLERANCE):
        raise _mismatch(f'scores differ by up to {worst:.3g}')
    return worst


def difference(
    reference: Predictor, export: Predictor, images: Sequence[np.ndarray], int8: bool
) -> float:
    """The largest difference in any score. Raises if the export is not the same model."""
    if export.card != reference.card or reference.card.preprocess is None:
        raise _mismatch('its classes or preprocessing differ')
    batch = reference.card.preprocess(images)
    outputs = export.run(batch)
    if len(outputs) > 2:
        return _final_difference(reference, export, images, int8)
    return _raw_difference(reference.run(batch), outputs, int8)
