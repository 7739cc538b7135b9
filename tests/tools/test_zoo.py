"""Every config builds, and what the metafiles and the README tables say of it is true."""

import runpy
from collections import Counter
from pathlib import Path
from types import SimpleNamespace

import pytest
from mmengine import Config

from mmhybrid.core.zoo import CONFIGS, config_paths

ROOT = Path(__file__).parents[2]
zoo = SimpleNamespace(**runpy.run_path(str(ROOT / 'tools' / 'zoo.py')))


@pytest.mark.parametrize('family', zoo.TITLES)
def test_the_generated_files_are_current(family):
    paths = {name: path for name, path in config_paths().items() if path.parent.name == family}
    entries = [zoo.measure(name, Config.fromfile(path)) for name, path in paths.items()]
    assert entries
    for path, text in zoo.family_files(family, entries).items():
        assert path.read_text(encoding='utf-8') == text, f'run tools/zoo.py to rewrite {path}'


def test_the_index_has_every_family_and_no_two_configs_share_a_name():
    assert (ROOT / 'model-index.yml').read_text() == zoo.index_text()
    paths = list(CONFIGS.glob('[!_]*/[!_]*.py'))
    assert {path.parent.name for path in paths} - {'drop_in'} == set(zoo.TITLES)
    assert max(Counter(path.stem for path in paths).values()) == 1
