"""The commands that look into a model."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from .app import Config, Device, Inputs, Json, MaybeData, Model, Output, Size, app, parse_size, say


@app.command()
def profile(
    models: Annotated[
        list[str], typer.Argument(help='Zoo names, configs, checkpoints or exports.')
    ],
    data: MaybeData = None,
    formats: Annotated[
        bool, typer.Option('--formats', help='Also export each checkpoint to each format.')
    ] = False,
    json_file: Json = None,
    size: Size = None,
    device: Device = None,
) -> None:
    """Compare parameters, MACs, file size, latency and score."""
    from mmhybrid.apis.profiling import profile
    from mmhybrid.core.files import write_json
    from mmhybrid.evaluation.tables import table

    rows = profile(models, data, formats, parse_size(size), device)
    lines = [
        (
            row.name,
            row.size and '{}x{}'.format(*row.size),
            row.parameters and f'{row.parameters:,}',
            row.macs and f'{row.macs / 1e6:,.1f}',
            row.macs and f'{2 * row.macs / 1e9:.3f}',
            row.megabytes and f'{row.megabytes:.1f}',
            row.milliseconds and f'{row.milliseconds:.1f}',
            None if row.score is None else f'{row.score:.4f}',
        )
        for row in rows
    ]
    head = 'model', 'input', 'parameters', 'M MACs', 'BFLOPs', 'MB', 'ms', 'score'
    say(table(head, *(tuple(cell or '-' for cell in line) for line in lines)))
    say(*(f'{row.name.strip()}: {row.problem}' for row in rows if row.problem))
    if json_file:
        write_json(json_file, list(map(asdict, rows)))


@app.command()
def cam(
    model: Model,
    inputs: Inputs,
    output: Output = Path('work_dirs/cam.jpg'),
    compare: Annotated[
        list[Path] | None, typer.Option(metavar='MODEL', help='Another model, shown beside it.')
    ] = None,
    method: Annotated[
        list[str] | None, typer.Option(help='gradcam (default), gradcam++, guided, guided-gradcam.')
    ] = None,
    class_name: Annotated[str | None, typer.Option('--class', help='Default: the best.')] = None,
    detection: Annotated[int, typer.Option(min=1, help='Which detection, by score.')] = 1,
    layer: Annotated[str | None, typer.Option(help='A module, such as backbone.stages.2.')] = None,
    config: Config = None,
) -> None:
    """Draw heat maps for a class, or for one detection. --compare and --method may be repeated."""
    from mmhybrid.apis.pictures import heat_maps

    models, methods = [model, *(compare or ())], method or ['gradcam']
    skipped = heat_maps(models, inputs, output, methods, class_name, detection - 1, layer, config)
    say(*skipped, f'Wrote {output}')


@app.command()
def gates(
    model: Model,
    inputs: Inputs,
    output: Output = Path('work_dirs/gates.png'),
    config: Config = None,
) -> None:
    """Plot the fusion gates' channel weights, for an image or a set."""
    from mmhybrid.apis.pictures import gate_plot

    gate_plot(model, inputs, output, config)
    say(f'Wrote {output}')
