"""The curves and pictures that a run leaves."""

import json
from pathlib import Path
from typing import Any

from mmengine.dist import master_only
from mmengine.hooks import Hook

from mmhybrid.core.files import write_json
from mmhybrid.core.images import read_image, write_image
from mmhybrid.core.postprocess import Detections
from mmhybrid.evaluation import drawing, plots
from mmhybrid.registry import HOOKS

from .. import results


@HOOKS.register_module()
class ReportHook(Hook):
    """Keeps each epoch's losses and scores in ``history.json``, and draws them at the end."""

    priority = 'LOWEST'  # After the checkpoint hook has moved an earlier run aside.

    def __init__(self, pictures: int = 8, score_threshold: float = 0.3) -> None:
        self.pictures, self.score_threshold = pictures, score_threshold
        self._history: list[dict[str, float]] = []
        self._samples: list[Any] = []

    @master_only
    def before_train(self, runner: Any) -> None:
        self._path = Path(runner.work_dir, results.HISTORY)
        if runner.iter and self._path.exists():
            rows = json.loads(self._path.read_bytes())
            self._history = [row for row in rows if row['epoch'] <= runner.epoch]

    @master_only
    def after_train_epoch(self, runner: Any) -> None:
        steps = len(runner.train_dataloader)
        losses = {
            name.removeprefix('train/'): float(values.mean(steps))
            for name, values in runner.message_hub.log_scalars.items()
            if name.startswith('train/') and 'loss' in name
        }
        finite = {name: loss for name, loss in losses.items() if abs(loss) < float('inf')}
        self._history.append(dict(epoch=runner.epoch + 1, **finite))
        write_json(self._path, self._history)

    def before_val_epoch(self, runner: Any) -> None:
        self._samples = []

    def after_val_iter(
        self, runner: Any, batch_idx: int, data_batch: Any = None, outputs: Any = None
    ) -> None:
        self._samples += outputs[: self.pictures - len(self._samples)]

    def after_val_epoch(self, runner: Any, metrics: Any = None) -> None:
        if self._history:
            self._history[-1] |= {k: float(v) for k, v in metrics.items() if isinstance(v, float)}
            write_json(self._path, self._history)

    @master_only
    def after_train(self, runner: Any) -> None:
        folder = self._path.parent
        metrics = runner.val_loop.evaluator.metrics if runner.val_loop else []
        if self._history:
            dataset = runner.val_dataloader.dataset if metrics else None
            title = f'Score on the {getattr(dataset, "split_name", "validation")} split'
            score = results.headline(name for row in self._history for name in row) or ''
            plots.plot_history(self._history, score, title, folder / results.CURVES)
        for scores in filter(None, (getattr(metric, 'scores', None) for metric in metrics)):
            plots.plot_precision_recall(scores, folder / results.PRECISION_RECALL)
        if drawn := [self._draw(s, runner.classes) for s in self._samples if 'pred_instances' in s]:
            write_image(folder / results.PREDICTIONS, drawing.sheet(drawn))

    def _draw(self, sample: Any, classes: tuple[str, ...]) -> Any:
        found = sample.pred_instances.cpu().numpy()
        found = Detections(found.bboxes, found.scores, found.labels).above(self.score_threshold)
        image = read_image(Path(sample.img_path))
        return drawing.draw_boxes(*drawing.shrink(image, found), classes)
