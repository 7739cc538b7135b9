"""What a run saves, and what it does with an earlier run's files."""

import time
from pathlib import Path
from typing import Any

from mmengine.device import get_device
from mmengine.dist import barrier, master_only
from mmengine.hooks import CheckpointHook as StockCheckpointHook
from mmengine.registry import DATASETS

from mmhybrid.core.errors import InputError
from mmhybrid.core.files import write_bytes
from mmhybrid.data.datasets import DetectionDataset
from mmhybrid.registry import HOOKS

from ..model_file import read_checkpoint, save_model
from ..results import BEST, FINAL, epoch_checkpoints, headline, result_files


def _images(dataset: Any) -> set[str]:
    infos = map(dataset.get_data_info, range(len(dataset)))
    return {info.get('img_path') for info in infos}


def _validation_is_apart(runner: Any) -> bool:
    """Whether the validation images are in neither the training nor the test split."""
    cfg = runner.cfg
    if runner.val_loop is None or not cfg.get('test_dataloader'):
        return False
    if cfg.val_dataloader.dataset == cfg.test_dataloader.dataset:
        return False
    validation = runner.val_dataloader.dataset
    if isinstance(validation, DetectionDataset) and validation.is_the_scored_split:
        return False
    try:
        others = runner.train_dataloader.dataset, DATASETS.build(cfg.test_dataloader.dataset)
    except (InputError, OSError):  # Training does not need the test split.
        return False
    return all(map(_images(validation).isdisjoint, map(_images, others)))


@HOOKS.register_module()
class CheckpointHook(StockCheckpointHook):
    """Writes ``epoch_N.pth`` for resuming, ``final.pth``, and ``best.pth`` where that is honest.

    An old checkpoint is removed only once the new one is whole on disk. On a GPU an epoch can be
    quicker than a save, so checkpoints that only replace each other come at most once a minute.
    """

    def __init__(self, max_keep_ckpts: int = -1, **options: Any) -> None:
        super().__init__(**options)
        self.keep = max_keep_ckpts
        self._pause = 60 if self.interval == 1 and self.keep > 0 and get_device() != 'cpu' else 0
        self._due = 0.0

    def after_train_epoch(self, runner: Any) -> None:
        if time.monotonic() >= self._due or self.is_last_train_epoch(runner):
            super().after_train_epoch(runner)
            self._due = time.monotonic() + self._pause

    def before_train(self, runner: Any) -> None:
        super().before_train(runner)
        self._folder = Path(runner.work_dir)
        if runner.iter == 0:
            self._set_aside(runner)
            barrier()
        self._chooses = _validation_is_apart(runner)
        best = self._folder / BEST
        self._best = read_checkpoint(best)['meta']['score'] if best.exists() else -1.0

    @master_only
    def _set_aside(self, runner: Any) -> None:
        if earlier := result_files(self._folder):
            target = self._folder / f'before_{runner.timestamp}'
            target.mkdir()
            for path in earlier:
                path.rename(target / path.name)
            runner.logger.warning(f"An earlier run's results were moved to {target}")

    def _save_checkpoint_with_step(self, runner: Any, step: int, meta: dict[str, Any]) -> None:
        name = self.filename_tmpl.format(step)
        self.last_ckpt = self.file_backend.join_path(self.out_dir, name)
        runner.save_checkpoint(
            self.out_dir,
            name,
            save_optimizer=self.save_optimizer,
            save_param_scheduler=self.save_param_scheduler,
            meta=meta,
            by_epoch=self.by_epoch,
            backend_args=self.backend_args,
        )
        if runner.rank == 0:
            write_bytes(self._folder / 'last_checkpoint', self.last_ckpt.encode())
            saved = epoch_checkpoints(Path(self.out_dir))
            for path in saved[: -self.keep] if self.keep > 0 else ():
                if path.name != name:
                    path.unlink()

    def before_save_checkpoint(self, runner: Any, checkpoint: dict[str, Any]) -> None:
        # Without its log history, a checkpoint is tensors and plain values that any torch reads.
        if hub := checkpoint.get('message_hub'):
            hub['log_scalars'] = {}
            hub['runtime_info'].pop('eta', None)  # A NumPy number.

    def after_val_epoch(self, runner: Any, metrics: dict[str, float]) -> None:
        super().after_val_epoch(runner, metrics)
        name = headline(metrics)
        if getattr(self, '_chooses', False) and name and metrics[name] > self._best:
            self._best = float(metrics[name])
            self._save_weights(runner, BEST, score=self._best)

    def after_train(self, runner: Any) -> None:
        super().after_train(runner)
        self._save_weights(runner, FINAL)

    @master_only
    def _save_weights(self, runner: Any, name: str, **meta: Any) -> None:
        checkpoint = dict(meta={}, state_dict=runner.bare_model.state_dict())
        runner.call_hook('before_save_checkpoint', checkpoint=checkpoint)  # For the average.
        weights = checkpoint['state_dict']
        save_model(
            self._folder / name, weights, runner.cfg, runner.classes, epoch=runner.epoch, **meta
        )
