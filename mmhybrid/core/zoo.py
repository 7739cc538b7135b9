"""The configs and weights that come with the package."""

from difflib import get_close_matches
from fnmatch import fnmatch
from pathlib import Path

from .errors import InputError

CONFIGS = Path(__file__).parents[1] / '.mim' / 'configs'
WEIGHTS = Path(__file__).parents[1] / 'weights'


def config_paths() -> dict[str, Path]:
    paths = sorted(CONFIGS.glob('[!_]*/[!_]*.py'))
    return {path.stem: path for path in paths}


def list_models(pattern: str = '*') -> list[str]:
    """The zoo's names that contain ``pattern``, which may hold shell wildcards."""
    return [name for name in config_paths() if fnmatch(name, f'*{pattern}*')]


def find_weights(model: str | Path) -> Path:
    """The shipped weights of this name, unless there is such a file. Any other path is kept."""
    path = Path(model).expanduser()
    shipped = {file.stem: file for file in WEIGHTS.glob('*.safetensors')}
    return path if path.is_file() else shipped.get(str(model), path)


def find_config(config: str | Path) -> Path:
    """The file behind a path, a zoo name or ``mmhybrid::family/name.py``."""
    if Path(config).is_file():
        return Path(config)
    paths = config_paths()
    name = Path(config).name.removesuffix('.py')
    in_zoo = str(config).startswith(('mmhybrid::', 'configs/', name))
    if in_zoo and name in paths:
        return paths[name]
    close = get_close_matches(name, paths, 3)
    hint = f'Did you mean {" or ".join(close)}?' if close else '"mmhybrid list" shows the names.'
    raise InputError(f'{config} is neither a config file nor a zoo name. {hint}')
