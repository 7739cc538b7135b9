"""The commands about data."""

import tempfile
from pathlib import Path
from typing import Annotated

import typer

from .app import Data, Json, Output, app, say

data_app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)
app.add_typer(data_app, name='data', help='Download or check a data set.')


@data_app.command('voc2007', help='Download or unpack Pascal VOC2007, and verify it.')
@data_app.command('voc2012', help='The same for VOC2012 trainval, which 07+12 configs add.')
def voc(
    context: typer.Context,
    archive: Annotated[
        list[Path] | None, typer.Option(metavar='FILE...', help='Local tar files to use instead.')
    ] = None,
    root: Annotated[Path, typer.Option(metavar='DIR', help='Where VOCdevkit goes.')] = Path('data'),
    mirror: Annotated[
        list[str] | None, typer.Option(metavar='URL', help='A folder that serves the archives.')
    ] = None,
) -> None:
    from mmhybrid.apis.data import get_voc

    say(*get_voc(str(context.info_name).upper(), root, archive or (), mirror or ()))


@data_app.command()
def check(
    data: Annotated[Path, typer.Argument(metavar='DIR')],
    json_file: Json = None,
    out: Annotated[
        Path, typer.Option(metavar='DIR', help='Where the sheet of sample images goes.')
    ] = Path('work_dirs/data_check'),
    config: Annotated[
        str, typer.Option(help='The config whose input size and anchors to check against.')
    ] = 'yolov3-tiny_b-cat_voc07',
) -> None:
    """List every problem in a detection folder, with counts and sample images."""
    from mmhybrid.apis.data import check_data, draw_samples
    from mmhybrid.core.files import write_json
    from mmhybrid.evaluation.tables import table

    report = check_data(data, config)
    content = report.to_json()
    if json_file:
        write_json(json_file, content)
    splits = ', '.join(f'{name} {count}' for name, count in report.splits.items())
    say(*(f'{problem.severity}: {problem}' for problem in report.problems))
    say('{format} labels: {images} images, {objects} objects'.format(**content) + f' ({splits})')
    say(table(('class', 'objects'), *report.classes.items()))
    if sizes := content.get('box_sizes'):
        title = 'box sizes at {} x {}'.format(*report.size)
        rows = [(side, *sizes[side]) for side in ('width', 'height')]
        say(table((title, *(f'{p}%' for p in sizes['percentiles'])), *rows))
        say(f'Anchor coverage: {content["anchor_coverage"]:.1%}. "mmhybrid new" fits anchors.')
    if out.resolve().is_relative_to(data.resolve()):
        out = Path(tempfile.mkdtemp(prefix='mmhybrid-'))
    if draw_samples(report, out / 'samples.jpg'):
        say(f'Sample images: {out / "samples.jpg"}')
    errors = len(report.errors)
    say(f'{errors} errors, {len(report.problems) - errors} notes')
    raise typer.Exit(1 if errors else 0)


@app.command()
def new(
    data: Data,
    output: Output,
    base: Annotated[
        str, typer.Option(help='The zoo config to inherit.')
    ] = 'yolov3-tiny_b-cat_voc07',
) -> None:
    """Write a short config for your own data, with anchors fitted to it."""
    from mmhybrid.apis.new_config import new_config

    say(*new_config(data, output, base), f'Wrote {output}. Next: mmhybrid train {output}')
