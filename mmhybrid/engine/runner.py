"""MMEngine's runner, with adaptive settings and safe checkpoints. The loops are the stock ones."""

import time
from collections.abc import Mapping
from copy import deepcopy
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import torch
from mmengine import Config
from mmengine.device import get_device
from mmengine.model import is_model_wrapper
from mmengine.registry import DATASETS
from mmengine.runner import BaseLoop, CheckpointLoader
from mmengine.runner import Runner as StockRunner
from torch import nn

from mmhybrid.compat import cpu_ddp
from mmhybrid.core.annotations import reading_once
from mmhybrid.core.errors import InputError
from mmhybrid.core.files import staged
from mmhybrid.core.zoo import find_weights
from mmhybrid.data.stored_classes import stored_loader
from mmhybrid.layers.folding import fold_batch_norm
from mmhybrid.registry import RUNNERS

from . import model_file, plan, transfer
from .console import keep_brief
from .hardware import keep_freed_memory
from .results import epoch_checkpoints
from .schedule import WarmupDecayLR


class _FormattedOnce(Config):
    """MMEngine formats the whole config again, with yapf, for every checkpoint."""

    pretty_text = cached_property(Config.pretty_text.fget)


@RUNNERS.register_module()
class Runner(StockRunner):
    """Chosen by ``runner_type='mmhybrid.Runner'``, which the hosts' tools obey."""

    cfg: Any
    _train_dataloader: Any
    resuming = False
    _last_start = 0

    @property
    def bare_model(self) -> nn.Module:
        return self.model.module if is_model_wrapper(self.model) else self.model

    @property
    def classes(self) -> tuple[str, ...]:
        """Those of the first loop that has been built."""
        for loop in (self._train_loop, self._test_loop, self._val_loop):
            if isinstance(loop, BaseLoop):
                return tuple(getattr(loop.dataloader.dataset, 'metainfo', {}).get('classes') or ())
        return ()

    @property
    def _training(self) -> bool:
        return isinstance(self._train_loop, BaseLoop)

    def setup_env(self, env_cfg: dict[str, Any]) -> None:
        object.__setattr__(self.cfg, '__class__', _FormattedOnce)
        if get_device() == 'cpu':
            keep_freed_memory()
            if self.distributed:
                cpu_ddp.join_process_group()
        # MMEngine names a run's logger by the second, and would reuse the last run's.
        if int(time.time()) == Runner._last_start:
            time.sleep(1.01 - time.time() % 1)
        super().setup_env(env_cfg)
        Runner._last_start = int(time.time())

    def build_logger(self, *args: Any, **kwargs: Any) -> Any:
        logger = super().build_logger(*args, **kwargs)
        if (self.cfg.get('default_hooks') or {}).get('console'):
            keep_brief(logger)
        return logger

    def register_default_hooks(self, hooks: dict[str, Any] | None = None) -> None:
        """MMEngine lets None switch off only its own default hooks."""
        ours = 'average', 'compile', 'report', 'visualization'
        off = [name for name in ours if not (hooks or {}).get(name)]
        super().register_default_hooks({k: v for k, v in (hooks or {}).items() if k not in off})

    def wrap_model(self, model_wrapper_cfg: dict[str, Any] | None, model: nn.Module) -> nn.Module:
        if self.distributed and get_device() == 'cpu' and model_wrapper_cfg is None:
            return cpu_ddp.wrap(model, self.cfg.get('find_unused_parameters', False))
        return super().wrap_model(model_wrapper_cfg, model)

    @staticmethod
    def build_dataloader(dataloader: Any, *args: Any, **kwargs: Any) -> Any:
        if isinstance(dataloader, Mapping):
            dataloader = dict(dataloader)
            if dataloader.get('num_workers') == plan.AUTO:
                store = getattr(dataloader['dataset'], 'store', None)
                decodes = store is None or not store.resident
                dataloader['num_workers'] = plan.workers(get_device(), decodes)
            if not dataloader.get('num_workers'):
                dataloader['persistent_workers'] = False
        return StockRunner.build_dataloader(dataloader, *args, **kwargs)

    def build_train_loop(self, loop: Any) -> Any:
        if isinstance(loop, Mapping) and isinstance(self._train_dataloader, Mapping):
            loader = self._train_dataloader = dict(self._train_dataloader)
            if isinstance(described := loader['dataset'], Mapping):
                loader['dataset'] = DATASETS.build(described)
                if self.cfg.get('store_images'):
                    steps = described.get('pipeline', ())
                    loader |= stored_loader(loader['dataset'], steps, self.bare_model)
            if loader.get('batch_size') == plan.AUTO:
                images = len(loader['dataset'])
                loader['batch_size'] = plan.batch_size(images, get_device(), self.world_size)
            if loop.get('val_interval') == plan.AUTO:
                loop = dict(loop, val_interval=plan.validation_interval(loop['max_epochs']))
        return super().build_train_loop(loop)

    def build_optim_wrapper(self, optim_wrapper: Any) -> Any:
        if isinstance(optim_wrapper, Mapping) and isinstance(optim_wrapper.get('optimizer'), dict):
            optim_wrapper = dict(optim_wrapper, optimizer=dict(optim_wrapper['optimizer']))
            if optim_wrapper.get('type') == 'AmpOptimWrapper' and get_device() == 'cpu':
                # The stock --amp flag asks for a wrapper that refuses to run on a CPU.
                optim_wrapper['type'] = 'mmhybrid.AutoPrecisionWrapper'
                optim_wrapper.pop('loss_scale', None)
                optim_wrapper.pop('dtype', None)
            if optim_wrapper['optimizer'].get('lr') == plan.AUTO:
                optim_wrapper['optimizer']['lr'] = self._automatic_rate(optim_wrapper)
        return super().build_optim_wrapper(optim_wrapper)

    def _automatic_rate(self, optim_wrapper: dict[str, Any]) -> float:
        if optim_wrapper['optimizer']['type'] not in ('AdamW', 'mmhybrid.Muon'):
            raise InputError('lr="auto" is for AdamW and Muon; set optim_wrapper.optimizer.lr')
        batch = self.batch_size * self.world_size * optim_wrapper.get('accumulative_counts', 1)
        if (self.auto_scale_lr or {}).get('enable'):  # MMEngine is about to scale it.
            batch = self.auto_scale_lr['base_batch_size']
        return plan.adamw_rate(batch, fine_tuning=self._load_from is not None and not self._resume)

    @property
    def batch_size(self) -> int:
        loader = self.train_dataloader
        return loader.batch_size or loader.batch_sampler.batch_size

    def train(self) -> nn.Module:
        with reading_once():
            return super().train()

    def test(self) -> dict[str, Any]:
        """Our detector is scored as a copy with BN folded, made once the hooks have set it up."""
        model: Any = self.bare_model
        if self.cfg.get('model', {}).get('type') != 'mmhybrid.YOLODetector':
            return super().test()

        @cache
        def folded() -> nn.Module:
            fold_batch_norm(copy := deepcopy(model))
            return copy

        model.test_step = lambda data: type(model).test_step(folded(), data)
        try:
            return super().test()
        finally:
            del model.test_step

    def load_or_resume(self) -> None:
        transfer.check_class_count(self.bare_model, self.classes)
        if self._resume and self._load_from is None and not self._has_loaded:
            # The files themselves, and not MMEngine's note of a path: a folder may have moved.
            if saved := epoch_checkpoints(Path(self.work_dir)):
                self.resume(str(saved[-1]))
                return
            if not Path(self.work_dir, 'last_checkpoint').exists():
                self.logger.warning(f'{self.work_dir} has no checkpoint; starting from the top')
                return
        super().load_or_resume()

    def resume(self, filename: str, *args: Any, **kwargs: Any) -> None:
        self.resuming = True
        try:
            super().resume(filename, *args, **kwargs)
        finally:
            self.resuming = False
        if self.cfg.train_cfg.get('max_epochs'):  # The batch size may have changed.
            self.train_loop._iter = self.epoch * len(self.train_dataloader)
            for scheduler in self.param_schedulers or ():
                if isinstance(scheduler, WarmupDecayLR):
                    scheduler.seek(self.iter)

    def load_checkpoint(self, filename: str, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """Scoring and resuming need every tensor to fit. Training takes those that do."""
        if '://' in str(filename):
            checkpoint = CheckpointLoader.load_checkpoint(filename, 'cpu')
        else:
            checkpoint = model_file.read_checkpoint(find_weights(filename))
        checkpoint.get('meta', {}).pop('config', None)  # MMEngine's resume would execute it.
        if self._training and not self.resuming:
            self.logger.info(transfer.load_fitting(self.bare_model, checkpoint, self.classes))
            self.message_hub.update_info('fine_tuning', True)  # Checkpoints keep this.
            checkpoint = dict(state_dict=self.bare_model.state_dict())
            self.call_hook('after_load_checkpoint', checkpoint=checkpoint)
        else:
            if self.resuming and 'message_hub' not in checkpoint:
                raise InputError(f'{filename} holds weights only; resume from an epoch_N.pth')
            transfer.check_same_model(self.bare_model, checkpoint, self.classes, filename)
            if self.resuming:  # MMEngine compares pickles, which differ for equal values.
                metainfo = getattr(self.train_dataloader.dataset, 'metainfo', None)
                checkpoint['meta']['dataset_meta'] = metainfo
                planned = checkpoint['message_hub']['runtime_info'].get('max_epochs')
                if planned != self.max_epochs:
                    self.logger.warning(
                        f'This run had {planned} epochs, and now has {self.max_epochs}'
                    )
            self.call_hook('after_load_checkpoint', checkpoint=checkpoint)
            self.bare_model.load_state_dict(checkpoint['state_dict'], strict=False)
        self._has_loaded = True
        return checkpoint

    def save_checkpoint(self, out_dir: str, filename: str, *args: Any, **kwargs: Any) -> None:
        """Whole or not at all, and never with weights that are not finite."""
        if self.rank:
            return
        if (
            not torch.stack([p.detach().sum() for p in self.bare_model.parameters()])
            .isfinite()
            .all()
        ):
            raise InputError('the weights are no longer finite; lower the learning rate')
        kwargs['meta'] = {
            **(kwargs.get('meta') or {}),
            **model_file.describe(self.cfg, self.classes),
        }
        if '://' in str(out_dir):
            super().save_checkpoint(out_dir, filename, *args, **kwargs)
            return
        with staged(Path(out_dir), filename) as stage:
            super().save_checkpoint(str(stage), filename, *args, **kwargs)
