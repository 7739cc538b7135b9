"""The registered detection metric."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from mmengine.evaluator import BaseMetric
from mmengine.logging import print_log

from mmhybrid.core.metrics import DetectionScores, Truth, score_detections
from mmhybrid.core.postprocess import Detections
from mmhybrid.registry import METRICS

from .tables import score_table


def _arrays(instances: dict[str, Any], *names: str) -> list[np.ndarray]:
    return [getattr(instances[name], 'tensor', instances[name]).cpu().numpy() for name in names]


@METRICS.register_module()
class VOCMetric(BaseMetric):
    """``voc/mAP`` by the VOC2007 rule, and the paper's measures under ``darknet/``.

    The test pipeline must load its annotations after resizing, as in MMDetection.
    """

    default_prefix = ''  # The names carry their protocols.
    scores: DetectionScores | None = None

    def process(self, data_batch: Any, data_samples: Sequence[dict[str, Any]]) -> None:
        for sample in data_samples:
            found = Detections(*_arrays(sample['pred_instances'], 'bboxes', 'scores', 'labels'))
            parts = [sample['gt_instances'], sample.get('ignored_instances') or {}]
            boxes, labels = zip(*(_arrays(part, 'bboxes', 'labels') for part in parts if part))
            difficult = np.arange(sum(map(len, labels))) >= len(labels[0])
            truth = Truth(np.concatenate(boxes), np.concatenate(labels), difficult)
            self.results.append((found, truth))

    def compute_metrics(self, results: list[tuple[Detections, Truth]]) -> dict[str, float]:
        detections, truths = zip(*results)
        self.scores = score_detections(detections, truths, self.dataset_meta['classes'])
        print_log(f'\n{score_table(self.scores)}', 'current')
        darknet = {f'darknet/{name}': value for name, value in self.scores.darknet.items()}
        return {'voc/mAP': self.scores.mean_ap, **darknet}
