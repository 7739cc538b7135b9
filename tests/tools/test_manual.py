import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
import typer
from mmengine import Registry

import mmhybrid
from mmhybrid import registry
from mmhybrid.cli import app
from mmhybrid.evaluation.tables import table

ROOT = Path(__file__).parents[2]
tables = SimpleNamespace(**runpy.run_path(str(ROOT / 'tools' / 'tables.py')))
PAGES = [ROOT / 'README.md', *ROOT.glob('docs/*.md'), *ROOT.glob('configs/*/README.md')]


@pytest.mark.parametrize('name', ['measurements.md', 'models.md'])
def test_the_published_tables_are_those_of_the_result_files(name):
    page = ROOT / 'docs' / name
    assert tables.BLOCK.search(page.read_text())
    assert page.read_text() == tables.rewritten(page), 'run tools/tables.py'


def test_a_printed_table_is_read_back(tmp_path):
    rows = [
        ('', 'images/s', 'ours over it'),
        ('ours, train.py', '1.5', '1'),
        ('  as onnx', '-', '2'),
    ]
    (tmp_path / 'result.txt').write_text(f'The hardware\n{table(*rows)}\nA remark\n')
    assert tables.printed(tmp_path / 'result.txt') == [[c.strip() for c in row] for row in rows]


def test_the_manuals_links_lead_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r'\]\((?!http)([^)#]+)', page.read_text())
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_the_reference_names_every_command_function_and_type():
    text = (ROOT / 'docs' / 'reference.md').read_text()
    names = [*typer.main.get_command(app).commands, *(set(dir(mmhybrid)) - {'__version__'})]
    for kind in vars(registry).values():
        if isinstance(kind, Registry):
            kind.import_from_location()
            names += kind.module_dict
    assert {'train', 'load', 'Muon'} <= set(names)
    assert [name for name in names if not re.search(rf'[`.]{name}\b', text)] == []
