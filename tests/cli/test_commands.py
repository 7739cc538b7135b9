import json
import re
import shlex
import shutil
from pathlib import Path

import pytest
from support import CONFIG, python, voc_xml, write_files

from mmhybrid.core.images import read_image

ROOT = Path(__file__).parents[2]


def test_help_imports_nothing_heavy():
    code = 'import sys, mmhybrid.cli; print(*sys.modules)'
    assert not {'torch', 'numpy', 'mmengine', 'cv2'} & set(python('-c', code)[0].split())


def test_the_demo_runs(run, monkeypatch):
    monkeypatch.setattr('mmhybrid.apis.demo.SIZE', 32)
    monkeypatch.setattr('mmhybrid.apis.demo.EPOCHS', 1)
    assert 'scores mAP' in run('demo')
    assert read_image(Path('work_dirs/demo/predictions.jpg')).std() > 5


def test_doctor_passes_here_and_names_the_fix_for_libgl(run, monkeypatch):
    assert 'start-up hook works' in run('doctor')

    def without_libgl(name):
        raise ImportError('libGL.so.1: cannot open shared object file')

    monkeypatch.setattr('mmhybrid.apis.doctor.import_module', without_libgl)
    assert 'opencv-python-headless' in run('doctor', status=1)


def test_data_check_reports_everything_and_changes_nothing(run, tmp_path):
    files = {
        'a.xml': voc_xml(('cat', 5, 5, 30, 25), ('Cat', 5, 5, 50, 25), ('cat', 7, 7, 7, 7)),
        'b.xml': voc_xml(('dog', 'left', 5, 30, 25)),
        'c.xml': voc_xml(),
    }
    data = write_files(
        tmp_path / 'data', files | dict.fromkeys(['a.jpg', 'b.jpg', 'c.jpg', 'd.jpg'])
    )
    before = {path: path.read_bytes() for path in data.iterdir()}
    output = run('data', 'check', data, '--json=check.json', status=1)
    report = json.loads(Path('check.json').read_text())
    assert (report['images'], report['objects'], report['classes']) == (3, 2, {'Cat': 2})
    kinds = {'clipped', 'zero area', 'unreadable', 'unlabelled', 'class spelling', 'seeded split'}
    assert {problem['kind'] for problem in report['problems']} == kinds
    assert "b.xml: object 1 (line 2): <xmin>: 'left' is not a number" in output
    assert Path('work_dirs/data_check/samples.jpg').exists()
    assert {path: path.read_bytes() for path in data.iterdir()} == before
    assert "'left' is not a number" in run('train', CONFIG, '--data', data, status=1)


@pytest.mark.parametrize(
    ('arguments', 'message'),
    [
        ('train yolov3-tiny_bcat_voc07', f'Did you mean {CONFIG}'),
        (f'train {CONFIG}', 'mmhybrid data voc2007'),
        (f'train {CONFIG} --data .', 'none has usable labels'),
        (f'train {CONFIG} --device cuda:99', 'no device'),
        (f'train {CONFIG} --size big', '--size takes'),
        (f'train {CONFIG} --cfg-options model.neck.fusion=mul', 'fusion must be one of'),
        (f'train {CONFIG} --cfg-options seed=1 model.neck.fusoin=add', 'fusoin'),
        ('train broken.py', 'SyntaxError'),
        ('test absent.pth --data .', 'no such file'),
        ('test broken.py --data .', 'not a PyTorch checkpoint'),
        ('export broken.py -o out', 'give --format'),
    ],
)
def test_a_mistake_gets_one_clear_message(run, arguments, message):
    Path('broken.py').write_text('model = dict(')
    output = run(*arguments.split(), status=1)
    assert message in output
    assert 'Traceback' not in output


def test_the_readmes_commands_and_snippet_run(run, shapes, shared_data):
    pytest.importorskip('onnxruntime')
    readme = (ROOT / 'README.md').read_text()
    shutil.copytree(shapes, 'my_data')
    shutil.copy(shapes / 'JPEGImages' / '000000.jpg', 'photo.jpg')
    shutil.copy(shared_data / 'darknet' / 'yolov3-tiny.weights', '.')
    section = readme.partition('## Your own data')[2].partition('\n## ')[0].replace('\\\n', '')
    commands = [
        shlex.split(line, comments=True) for line in re.findall('^mmhybrid (.*)', section, re.M)
    ]
    names = ['predict', 'data', 'train', 'test', 'export', 'predict']
    assert [command[0] for command in commands] == names
    for command in commands:
        run(*command, *(['--epochs=1', '--size=64'] if command[0] == 'train' else []))
    exec(re.search(r'```python\n(.*?)```', section, re.S)[1], scope := {})
    assert scope['found'].boxes.shape[1:] == (4,)
