"""The console of ``mmhybrid train``. The full log goes to the run's log file."""

import sys
import time
from typing import Any

from mmengine.dist import master_only
from mmengine.hooks import Hook

from mmhybrid.core.progress import progress
from mmhybrid.evaluation.tables import score_table
from mmhybrid.registry import HOOKS

from ..results import headline


@HOOKS.register_module()
class ConsoleHook(Hook):
    """One bar for the run, and a line for each epoch and each score."""

    priority = 'LOW'
    _bar: Any = None

    def before_train(self, runner: Any) -> None:
        self._bar = progress(None, 'Training', total=runner.max_iters, initial=runner.iter)

    def before_train_epoch(self, runner: Any) -> None:
        self._start = time.perf_counter()

    def after_train_iter(self, runner: Any, *args: Any, **kwargs: Any) -> None:
        self._bar.update()

    def after_train_epoch(self, runner: Any) -> None:
        loader = runner.train_dataloader
        loss = runner.message_hub.get_scalar('train/loss').mean(len(loader))
        speed = len(loader.dataset) / (time.perf_counter() - self._start)
        self._say(
            f'epoch {runner.epoch + 1}/{runner.max_epochs}  loss {loss:.3f}  {speed:.1f} images/s'
        )

    def after_val_epoch(self, runner: Any, metrics: Any = None) -> None:
        if name := headline(metrics):
            self._say(f'epoch {runner.epoch}/{runner.max_epochs}  {name} {metrics[name]:.4f}')

    def after_train(self, runner: Any) -> None:
        self._bar.close()
        for metric in runner.val_loop.evaluator.metrics if runner.val_loop else ():
            if scores := getattr(metric, 'scores', None):
                split = getattr(runner.val_dataloader.dataset, 'split_name', 'validation')
                self._say(f'{scores.images} images of the {split} split\n{score_table(scores)}')

    @master_only
    def _say(self, line: str) -> None:
        self._bar.write(line)
        sys.stdout.flush()
