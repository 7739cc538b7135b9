"""The commands that use a trained model."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from .app import (
    BatchSize,
    Config,
    Data,
    Device,
    Json,
    MaybeData,
    Model,
    Output,
    Size,
    Split,
    app,
    parse_size,
    say,
)


@app.command()
def test(
    model: Model,
    data: Data,
    json_file: Json = None,
    split: Split = None,
    device: Device = None,
    batch_size: BatchSize = None,
    size: Size = None,
    config: Config = None,
) -> None:
    """Score a model on the test split, or else on val."""
    from mmhybrid.apis import scoring
    from mmhybrid.core.files import write_json

    score = scoring.test(
        model,
        data,
        split,
        device=device,
        batch_size=batch_size,
        size=parse_size(size),
        config=config,
    )
    say(score.text)
    if json_file:
        write_json(json_file, score.details)


def _say_entry(entry: dict[str, Any]) -> None:
    if 'frame' in entry:
        return
    if 'classes' in entry:
        found = '{class} {score:.2f}'.format(**entry['classes'][0])
    else:
        counts = Counter(detection['class'] for detection in entry['detections'])
        found = ', '.join(f'{count} {name}' for name, count in counts.items()) or 'nothing'
    say(f'{entry["image"]}: {found}')


@app.command()
def predict(
    model: Model,
    inputs: Annotated[list[Path], typer.Argument(help='Images, folders or videos.')],
    out: Annotated[
        Path | None,
        typer.Option(metavar='DIR', help='For pictures. Without --json: work_dirs/predict.'),
    ] = None,
    json_file: Json = None,
    score_thr: Annotated[float, typer.Option(min=0, max=1, help='The lowest score kept.')] = 0.25,
    device: Device = None,
    batch_size: BatchSize = None,
    size: Size = None,
    config: Config = None,
) -> None:
    """Run a model on images, folders or videos."""
    from mmhybrid.apis.prediction import predict
    from mmhybrid.deploy.predictor import load

    out = out or (None if json_file else Path('work_dirs/predict'))
    predictor = load(model, device, parse_size(size), batch_size, config)
    outcome = predict(predictor, inputs, out, json_file, score_thr, _say_entry)
    if outcome.done:
        say(f'{outcome.done} results in {" and ".join(map(str, filter(None, (out, json_file))))}')
    for failure in outcome.failures:
        typer.echo(f'error: {failure}', err=True)
    raise typer.Exit(1 if outcome.failures else 0)


@app.command()
def export(
    model: Model,
    output: Annotated[
        Path, typer.Option('--output', '-o', metavar='PATH', help='The main file, or a folder.')
    ],
    format: Annotated[
        str | None, typer.Option(help="onnx, openvino, ncnn or darknet. Default: by PATH's suffix.")
    ] = None,
    int8: Annotated[bool, typer.Option('--int8', help='Calibrated on --data.')] = False,
    nms: Annotated[bool, typer.Option('--nms', help='Put NMS in the ONNX graph.')] = False,
    data: MaybeData = None,
    split: Split = None,
    size: Size = None,
    max_drop: Annotated[
        float, typer.Option(min=0, help='The most score that int8 may lose.')
    ] = 0.05,
    config: Config = None,
) -> None:
    """Export a model, run the export, and compare it with PyTorch."""
    from mmhybrid.apis.exporting import export

    done = export(
        model,
        output,
        format,
        int8=int8,
        nms=nms,
        data=data,
        split=split,
        size=parse_size(size),
        max_drop=max_drop,
        config=config,
    )
    say(f'The export was run. Its scores are within {done.difference:.2g} of PyTorch.')
    if done.before and done.after:
        say(f'{done.before.name} {done.before.value:.4f} before, {done.after.value:.4f} after')
    say(*(f'Wrote {path}' for path in done.files))


@app.command()
def import_darknet(
    weights: Path,
    output: Output,
    cfg: Annotated[Path | None, typer.Option(metavar='FILE', help="Darknet's cfg.")] = None,
    names: Annotated[Path | None, typer.Option(metavar='FILE', help='One class a line.')] = None,
) -> None:
    """Turn a YOLOv3-Tiny's darknet weights into a checkpoint."""
    from mmhybrid.apis.darknet import import_darknet

    say(*import_darknet(weights, output, cfg, names), f'Wrote {output}')


@app.command('list')
def list_models(pattern: Annotated[str, typer.Argument(help='Part of a name.')] = '*') -> None:
    """List the zoo's configs."""
    from mmhybrid.core.zoo import list_models

    say(*list_models(pattern))
