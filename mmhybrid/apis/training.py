"""Training, through MMEngine's runner."""

import gc
import os
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mmengine import Config

from mmhybrid.compat.device import using_device
from mmhybrid.core.annotations import reading_once
from mmhybrid.core.errors import InputError
from mmhybrid.deploy import darknet
from mmhybrid.deploy.predictor import Size, as_size
from mmhybrid.engine import results, settings
from mmhybrid.engine.hardware import choose_device
from mmhybrid.engine.runner import Runner

from .configs import apply_options, use_data
from .darknet import import_darknet


def train(
    config: str | Path | Config,
    data: str | Path | None = None,
    work_dir: str | Path | None = None,
    *,
    epochs: int | None = None,
    load: str | Path | None = None,
    resume: bool = False,
    device: str | None = None,
    batch_size: int | None = None,
    size: Size = None,
    seed: int | None = None,
    split: str | None = None,
    cfg_options: Mapping[str, Any] | None = None,
) -> Path:
    """Train a config or a zoo name, and return the path of ``final.pth``.

    Args:
        data: A folder that sets the paths, the classes and the head's size.
        work_dir: By default ``work_dirs/<config name>``. One that holds a run is refused.
        load: A checkpoint or darknet weights to fine-tune.
        resume: Go on from the last checkpoint in ``work_dir``.
        size: A detector's input size. The anchors are scaled with it.
        split: The split to train on.
        cfg_options: Dotted keys to set in the config, last of all.
    """
    with reading_once(), ExitStack() as stack:
        cfg = settings.load_config(config)
        if not cfg.get('train_dataloader'):
            raise InputError(f'{config} has no train_dataloader')
        name = Path(cfg.filename or 'run').stem
        folder = Path(work_dir or cfg.get('work_dir') or f'work_dirs/{name}').expanduser()
        if results.result_files(folder) and not (resume or cfg.get('resume')):
            raise InputError(
                f'{folder} holds an earlier run. Go on with --resume, or choose another --work-dir.'
            )
        if data is not None:
            use_data(cfg, data)
        if size is not None:
            settings.set_size(cfg, as_size(size))  # type: ignore[arg-type]
        if split is not None:
            settings.innermost(cfg.train_dataloader.dataset).split = split
        if epochs is not None and 'max_epochs' not in cfg.train_cfg:
            raise InputError('this config counts steps, not epochs; set train_cfg.max_iters')
        given = {
            'train_cfg.max_epochs': epochs,
            'train_dataloader.batch_size': batch_size,
            'randomness.seed': seed,
            'load_from': load and str(load),
        }
        apply_options(cfg, {key: value for key, value in given.items() if value is not None})
        _use_our_runner(cfg, folder)
        apply_options(cfg, cfg_options)
        _choose_start(cfg, resume, Path(stack.enter_context(TemporaryDirectory())))
        stack.enter_context(_only_plain_checkpoints())
        stack.enter_context(using_device(choose_device(device)))
        try:
            runner = Runner.from_cfg(cfg)
        except (TypeError, KeyError, AssertionError) as error:
            raise InputError(f'the config cannot be built: {error!r}') from error
        runner.train()
    del runner
    gc.collect()  # A runner is a cycle, whose images would crowd out the next run's.
    return Path(cfg.work_dir, results.FINAL)


def _use_our_runner(cfg: Config, folder: Path) -> None:
    """A stock config gets our checkpoints and reports too."""
    hooks = cfg.setdefault('default_hooks', {})
    checkpoint = dict(hooks.get('checkpoint') or dict(interval=1), type='mmhybrid.CheckpointHook')
    ours = dict(
        checkpoint=checkpoint,
        runtime_info=dict(type='mmhybrid.RunInfoHook'),
        console=dict(type='mmhybrid.ConsoleHook'),
    )
    cfg.default_hooks = {'report': dict(type='mmhybrid.ReportHook'), **hooks, **ours}
    cfg.work_dir, cfg.runner_type = str(folder), 'mmhybrid.Runner'
    cfg.launcher = 'pytorch' if 'WORLD_SIZE' in os.environ else 'none'  # Set by torchrun.


def _choose_start(cfg: Config, resume: bool, scratch: Path) -> None:
    """Resume if there is something to resume from. Otherwise start from ``load_from``."""
    folder = Path(cfg.work_dir)
    if resume and results.epoch_checkpoints(folder):
        cfg.resume, cfg.load_from = True, None
    elif resume and (folder / results.FINAL).exists():
        raise InputError(f'{folder} has no epoch_N.pth to resume from; fine-tune with --load')
    elif resume and not cfg.get('load_from'):
        cfg.resume = True
    elif cfg.get('load_from') and darknet.is_weights(Path(cfg.load_from)):
        import_darknet(cfg.load_from, scratch / 'darknet.pth')
        cfg.load_from = str(scratch / 'darknet.pth')


@contextmanager
def _only_plain_checkpoints() -> Iterator[None]:
    """Covers the hosts' own loading too, as for ``init_cfg``, where the fork unpickles freely."""
    name = 'TORCH_FORCE_WEIGHTS_ONLY_LOAD'
    before = os.environ.get(name)
    os.environ[name] = '1'
    try:
        yield
    finally:
        del os.environ[name]
        os.environ.update({name: before} if before else {})
