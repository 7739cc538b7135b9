"""The ``mmhybrid`` command. Each command imports its work when it runs, so --help is quick."""

import os
import sys
from io import TextIOWrapper

import typer

from mmhybrid.core.errors import InputError

from . import analysis, data, models, training
from .app import app

__all__ = ['analysis', 'app', 'data', 'main', 'models', 'training']


def _spread(arguments: list[str]) -> list[str]:
    """Let ``--option a b`` mean ``--option a --option b``, as in OpenMMLab's tools."""
    result: list[str] = []
    option = None
    for argument in arguments:
        if argument.startswith('-'):
            option = argument if argument in ('--cfg-options', '--archive') else None
        elif option and result[-1] != option and (option == '--archive' or '=' in argument):
            result.append(option)
        result.append(argument)
    return result


def main(arguments: list[str] | None = None) -> None:
    if isinstance(sys.stdout, TextIOWrapper):  # A name may have letters that the console lacks.
        sys.stdout.reconfigure(errors='backslashreplace')
    try:
        app(_spread(sys.argv[1:] if arguments is None else arguments), prog_name='mmhybrid')
    except Exception as error:
        if os.environ.get('MMHYBRID_DEBUG'):
            raise
        if isinstance(error, InputError):
            message = str(error)
        elif isinstance(error, OSError) and error.strerror:
            message = ': '.join(map(str, filter(None, (error.filename, error.strerror))))
        else:
            message = (
                f'{type(error).__name__}: {error}\n'
                '"mmhybrid doctor" checks the installation. MMHYBRID_DEBUG=1 shows the traceback.'
            )
        typer.echo(f'error: {message}', err=True)
        sys.exit(1)
