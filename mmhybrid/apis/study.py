"""Training several variants over several seeds, and comparing them."""

import hashlib
import json
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from mmengine import Config

from mmhybrid.analysis.ablation import Table, Variant
from mmhybrid.analysis.report import write_report
from mmhybrid.core.annotations import reading_once
from mmhybrid.core.errors import InputError
from mmhybrid.core.files import write_json
from mmhybrid.deploy.predictor import Size, open_model
from mmhybrid.engine import results, settings

from .configs import apply_options
from .profiling import Profile, count_cost
from .scoring import score
from .training import train

FUSIONS = {'cat': None, 'a-cat': 'cat', 'b-cat': 'cat', 'add': None, 'a-add': 'add', 'b-add': 'add'}


def _variants(configs: Sequence[str | Path]) -> dict[str, tuple[Config, str | None]]:
    """Each variant's config and baseline: the six fusions of one config, or each of several."""
    if len(configs) > 1:
        names = [Path(config).name.removesuffix('.py') for config in configs]
        if len(set(names)) < len(names):
            raise InputError('two of the configs have the same name')
        baselines = [None, *[names[0]] * len(names)]
        return dict(zip(names, zip(map(settings.load_config, configs), baselines)))
    variants = {}
    for fusion, baseline in FUSIONS.items():
        cfg = settings.load_config(configs[0] if configs else 'yolov3-tiny_cat_voc07')
        if 'fusion' not in (cfg.model.get('neck') or {}):
            raise InputError(f'{configs[0]} has no fusion to vary; give the configs to compare')
        apply_options(cfg, {'model.neck.fusion': fusion})
        variants[fusion] = cfg, baseline
    return variants


def _run(cfg: Config, folder: Path, seed: int, options: dict[str, Any]) -> dict[str, Any]:
    """One run's result: read if it is finished, and otherwise trained on from where it stopped."""
    given = {key: value for key, value in options.items() if key != 'device'}
    digest = hashlib.sha256(json.dumps([cfg.to_dict(), given], default=str).encode()).hexdigest()
    record, result = folder / 'settings.json', folder / 'result.json'
    if record.exists() and json.loads(record.read_bytes()) != digest:
        raise InputError(f'{folder} was run with other settings; choose another --work-dir')
    if not result.exists():
        write_json(record, digest)
        final = folder / results.FINAL
        train(cfg, work_dir=folder, seed=seed, resume=bool(results.result_files(folder)), **options)
        row = Profile('')
        predictor = count_cost(row, *open_model(final), None, options['device'])
        tested = settings.innermost(cfg.test_dataloader.dataset)
        details = score(predictor, options['data'] or tested.data_root).details
        history = json.loads((folder / results.HISTORY).read_bytes())
        losses = [epoch['loss'] for epoch in history]
        found = dict(score=details, losses=losses, parameters=row.parameters, macs=row.macs)
        if len(losses) == 1:  # One epoch makes no curve.
            found['losses_by_step'] = results.logged_losses(folder)
        write_json(result, found)
        for path in results.epoch_checkpoints(folder):  # They would fill a disk over many runs.
            path.unlink()
    return json.loads(result.read_bytes())


def ablate(
    configs: Sequence[str | Path] = (),
    data: str | Path | None = None,
    work_dir: str | Path = 'work_dirs/ablation',
    *,
    seeds: int = 3,
    epochs: int | None = None,
    load: str | Path | None = None,
    size: Size = None,
    batch_size: int | None = None,
    device: str | None = None,
    cfg_options: Mapping[str, Any] | None = None,
    announce: Callable[[str], None] = print,
) -> list[Table]:
    """Run a study, skipping finished runs, and write its report into ``work_dir``.

    With one config or none, the six fusions are compared with their plain forms. With several, each
    is compared with the first. The other arguments are those of :func:`train`.
    """
    variants, folder = _variants(configs), Path(work_dir)
    for cfg, _ in variants.values():
        apply_options(cfg, cfg_options)
        if data is None and not cfg.test_dataloader.dataset.get('type', '').startswith(
            'mmhybrid.D'
        ):
            raise InputError('give the data of these configs with --data')
    options: dict[str, Any] = dict(
        data=data and Path(data).absolute(),
        epochs=epochs,
        load=load,
        size=size,
        batch_size=batch_size,
        device=device,
        cfg_options=cfg_options,
    )
    runs: dict[str, list[dict[str, Any]]] = {name: [] for name in variants}
    with reading_once():
        for seed in range(seeds):
            for name, (cfg, _) in variants.items():
                announce(f'{name}, seed {seed}')
                runs[name].append(_run(cfg, folder / name / f'seed_{seed}', seed, options))
    first = next(iter(runs.values()))[0]
    method = (
        f'Seeds: {seeds}. Epochs: {len(first["losses"])}. Start: {Path(load or "scratch").name}. '
        f'The final weights are scored on {first["score"]["images"]} images of the '
        f'{first["score"]["split"]} split ({first["score"]["protocol"]}). '
        "Reported figures are the fusion paper's, from one run each on VOC2007."
    )
    compared = [Variant(name, baseline, runs[name]) for name, (_, baseline) in variants.items()]
    return write_report(compared, method, folder)
