"""The application, and the arguments that commands share."""

from pathlib import Path
from typing import Annotated

import typer

from mmhybrid import __version__
from mmhybrid.core.errors import InputError

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings=dict(help_option_names=['-h', '--help']),
)

Model = Annotated[Path, typer.Argument(metavar='MODEL', help='A checkpoint or an export.')]
Data = Annotated[Path, typer.Option(metavar='DIR', help='A folder of labelled images.')]
MaybeData = Annotated[Path | None, typer.Option(metavar='DIR', help='A folder of labelled images.')]
Json = Annotated[Path | None, typer.Option('--json', metavar='FILE', help='Write results as JSON.')]
Output = Annotated[Path, typer.Option('--output', '-o', metavar='FILE', help='The file to write.')]
Config = Annotated[
    str | None, typer.Option(help="The config, only for a checkpoint from a host's own runner.")
]
Inputs = Annotated[list[Path], typer.Argument(metavar='INPUT...', help='Images or folders.')]
Device = Annotated[str | None, typer.Option(help='cpu, cuda or cuda:N. Default: a GPU if any.')]
BatchSize = Annotated[int | None, typer.Option(min=1, help='Default: fits the data and device.')]
Split = Annotated[str | None, typer.Option(help='train, val, trainval, test or all.')]
Size = Annotated[str | None, typer.Option(help='The input size, as 320 or as 640x384 (w x h).')]


def parse_size(text: str | None) -> tuple[int, int] | None:
    if text is None:
        return None
    sides = text.lower().split('x')
    if len(sides) > 2 or not all(side.isdecimal() and 32 <= int(side) <= 8192 for side in sides):
        raise InputError(f'--size takes 320 or 640x384, from 32 to 8192; got {text!r}')
    return int(sides[0]), int(sides[-1])


def say(*lines: object) -> None:
    for line in lines:
        typer.echo(line)


@app.callback(invoke_without_command=True)
def root(
    version: Annotated[bool, typer.Option('--version', help='Show the version.')] = False,
) -> None:
    """Train, score, run and export light vision models, on MMDetection and MMPreTrain."""
    if version:
        say(f'mmhybrid {__version__}')
        raise typer.Exit
