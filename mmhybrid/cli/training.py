"""The commands that train, and the one that checks whether training can work."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

import typer

from mmhybrid.core.errors import InputError

from .app import BatchSize, Device, MaybeData, Size, Split, app, parse_size, say

WorkDir = Annotated[Path | None, typer.Option(metavar='DIR', help='Default: under work_dirs/.')]

Epochs = Annotated[int | None, typer.Option(min=1)]
Load = Annotated[
    str | None, typer.Option(metavar='FILE', help='Fine-tune a checkpoint or darknet weights.')
]
Options = Annotated[
    list[str] | None, typer.Option(metavar='KEY=VALUE...', help='Change the config.')
]


def _parse_options(options: list[str] | None) -> dict[str, Any]:
    from mmengine import DictAction

    if bad := [option for option in options or () if '=' not in option]:
        raise InputError(f'--cfg-options takes key=value; got {bad[0]!r}')
    pairs = (option.split('=', 1) for option in options or ())
    return {key: DictAction._parse_iterable(value) for key, value in pairs}


def _list_results(folder: Path) -> None:
    from mmhybrid.engine import results

    names = results.FINAL, results.BEST, results.CURVES, results.PRECISION_RECALL
    paths = map(folder.joinpath, (*names, results.PREDICTIONS))
    say('Results:', *(f'  {path}' for path in paths if path.exists()))


@app.command()
def demo(work_dir: WorkDir = None, device: Device = None) -> None:
    """Make a small data set, train, score and draw predictions, offline."""
    from mmhybrid.apis.demo import demo

    folder, score = demo(work_dir, device)
    say(f'The saved model scores mAP {score.value:.4f} on the generated test split.')
    _list_results(folder)
    has_screen = sys.platform != 'linux' or os.environ.keys() & {'DISPLAY', 'WAYLAND_DISPLAY'}
    if sys.stdout.isatty() and has_screen:
        typer.launch(str(folder / 'predictions.jpg'))


@app.command()
def train(
    config: Annotated[str, typer.Argument(help='A config file, or a name from "mmhybrid list".')],
    data: MaybeData = None,
    work_dir: WorkDir = None,
    epochs: Epochs = None,
    load: Load = None,
    resume: Annotated[bool, typer.Option('--resume', help='Go on from the last epoch.')] = False,
    device: Device = None,
    batch_size: BatchSize = None,
    size: Size = None,
    seed: Annotated[int | None, typer.Option(min=0, max=2**31 - 1)] = None,
    split: Split = None,
    cfg_options: Options = None,
) -> None:
    """Train a model. The result is final.pth in the work folder."""
    try:
        from mmhybrid.apis.training import train

        final = train(
            config,
            data,
            work_dir,
            epochs=epochs,
            load=load,
            resume=resume,
            device=device,
            batch_size=batch_size,
            size=parse_size(size),
            seed=seed,
            split=split,
            cfg_options=_parse_options(cfg_options),
        )
    except KeyboardInterrupt:
        typer.echo(
            '\nStopped. The same command with --resume goes on from the last epoch.', err=True
        )
        raise typer.Exit(130) from None
    if os.environ.get('RANK', '0') == '0':
        _list_results(final.parent)


@app.command()
def ablate(
    configs: Annotated[
        list[str] | None,
        typer.Argument(
            help='One config, for its six fusions, or several to compare with the first.'
        ),
    ] = None,
    data: MaybeData = None,
    work_dir: WorkDir = None,
    seeds: Annotated[int, typer.Option(min=1, help='How many runs of each.')] = 3,
    epochs: Epochs = None,
    load: Load = None,
    size: Size = None,
    batch_size: BatchSize = None,
    device: Device = None,
    cfg_options: Options = None,
) -> None:
    """Train variants over several seeds, and report whether they differ. Skips finished runs."""
    from mmhybrid.analysis.report import cells
    from mmhybrid.apis.study import ablate
    from mmhybrid.evaluation.tables import table

    work_dir = work_dir or Path('work_dirs/ablation')
    differences, *_ = ablate(
        configs or (),
        data,
        work_dir,
        seeds=seeds,
        epochs=epochs,
        load=load,
        size=parse_size(size),
        batch_size=batch_size,
        device=device,
        cfg_options=_parse_options(cfg_options),
        announce=say,
    )
    say(differences.title, table(*map(tuple, cells(differences))), f'Wrote {work_dir}/report.html')


@app.command()
def doctor() -> None:
    """Check the installation, and say how to mend it."""
    from mmhybrid.apis.doctor import diagnose

    healthy = True
    for finding in diagnose():
        say(f'{"ok  " if finding.ok else "FAIL"}  {finding.subject:17} {finding.text}')
        healthy &= finding.ok
    raise typer.Exit(0 if healthy else 1)
