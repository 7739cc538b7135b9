"""Writes model-index.yml, each family's metafile.yml and the table in its README.

The configs are the one source: every count comes from building the model. Run this after changing
a config or a layer; a test fails until you do.
"""

import json
import re
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import torch
import yaml
from mmengine import Config
from mmengine.registry import MODELS, DefaultScope

from mmhybrid.analysis.cost import count_macs, count_parameters
from mmhybrid.core.zoo import config_paths

ROOT = Path(__file__).parents[1]
TABLE = re.compile(r'(<!-- Written by tools/zoo\.py -->\n).*?(<!-- End of the table -->)', re.S)
TITLES = {
    'yolov3_tiny': 'YOLOv3-Tiny with attention fusion',
    'hybrid_nano': 'hybrid-nano',
    'fusenet': 'FuseNet',
    'fct': 'FCT',
    'cirnet': 'CIRNet',
    'b2se': 'B2SE',
}
DATA_SETS = {  # By the last word of a config's name.
    'in1k': 'ImageNet-1k',
    'cifar10': 'CIFAR-10',
    'cifar100': 'CIFAR-100',
    'mini-imagenet': 'Mini-ImageNet',
    'flowers102': 'Flowers-102',
    'caltech101': 'Caltech-101',
    'dogs': 'Stanford Dogs',
    'cars': 'Stanford Cars',
    'voc07': 'VOC2007',
    'hybrid-nano': 'VOC2007',
    'voc0712': 'VOC2007+2012',
}


class Entry(NamedTuple):
    name: str
    detects: bool
    data: str
    size: int
    parameters: int
    macs: int


def input_size(cfg: Config) -> int:
    """The side that the test pipeline's last resize or crop leaves."""
    steps = cfg.test_dataloader.dataset.pipeline
    size = [
        step.get('crop_size') or step['scale'] for step in steps if {'crop_size', 'scale'} & {*step}
    ]
    return size[-1] if isinstance(size[-1], int) else size[-1][0]


@cache
def _cost(model_json: str, scope: str, size: int) -> tuple[int, int]:
    with DefaultScope.overwrite_default_scope(scope):
        model = MODELS.build(Config(dict(model=json.loads(model_json))).model)
    # Shapes are all that the count needs, and on the meta device nothing is computed.
    device = 'meta' if size > 64 else 'cpu'
    images = torch.zeros(1, 3, size, size, device=device)
    return count_parameters(model), count_macs(model.to(device), images)


def measure(name: str, cfg: Config) -> Entry:
    size = input_size(cfg)
    model = {key: part for key, part in cfg.model.to_dict().items() if key != 'data_preprocessor'}
    cost = _cost(json.dumps(model), cfg.default_scope, size)
    return Entry(name, 'bbox_head' in model, DATA_SETS[name.rpartition('_')[2]], size, *cost)


def metafile(family: str, entries: list[Entry]) -> dict[str, Any]:
    models = [
        {
            'Name': entry.name,
            'In Collection': TITLES[family],
            'Config': f'configs/{family}/{entry.name}.py',
            'Metadata': {
                'Task': 'Object Detection' if entry.detects else 'Image Classification',
                'Training Data': entry.data,
                'Input Size': entry.size,
                'Parameters': entry.parameters,
                'FLOPs': entry.macs,  # OpenMMLab's metafiles count multiply-accumulates here.
            },
        }
        for entry in entries
    ]
    collection = {'Name': TITLES[family], 'README': f'configs/{family}/README.md'}
    return {'Collections': [collection], 'Models': models}


def table(entries: list[Entry]) -> str:
    rows = [
        f'| [{e.name}]({e.name}.py) | {e.size} | {e.parameters / 1e6:.3f} | {e.macs / 1e6:,.1f} |\n'
        for e in sorted(entries, key=lambda entry: (entry.detects, entry.data, entry.name))
    ]
    return '| Config | Input | Parameters (M) | MACs (M) |\n|---|--:|--:|--:|\n' + ''.join(rows)


def family_files(family: str, entries: list[Entry]) -> dict[Path, str]:
    """Each generated file of a family, with the text that it should have."""
    folder = ROOT / 'configs' / family
    files = {folder / 'metafile.yml': yaml.safe_dump(metafile(family, entries), sort_keys=False)}
    if (readme := folder / 'README.md').exists():
        text = readme.read_text(encoding='utf-8')
        files[readme] = TABLE.sub(lambda found: found[1] + table(entries) + found[2], text)
    return files


def index_text() -> str:
    return yaml.safe_dump({'Import': [f'configs/{family}/metafile.yml' for family in TITLES]})


def main() -> None:
    families = defaultdict(list)
    for name, path in config_paths().items():
        if path.parent.name in TITLES:
            families[path.parent.name].append(measure(name, Config.fromfile(path)))
    files = {ROOT / 'model-index.yml': index_text()}
    for family, entries in families.items():
        files |= family_files(family, entries)
    for path, text in files.items():
        path.write_text(text, encoding='utf-8')


if __name__ == '__main__':
    main()
