import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile('quick', derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile('quick')


def pytest_collection_finish():
    gc.freeze()  # The hosts' imports leave a million objects that each collection would visit.


@pytest.fixture(scope='session')
def shared_data():
    """The folder of real images and weights, which are not ours to ship."""
    folder = os.environ.get('MMHYBRID_TEST_DATA')
    if not folder or not Path(folder).is_dir():
        pytest.skip('MMHYBRID_TEST_DATA does not name a folder of test data')
    return Path(folder).resolve()


@pytest.fixture(scope='session')
def shapes(tmp_path_factory):
    """A generated VOC folder: 16 images to train on and 7 to test on. Do not change it."""
    from mmhybrid.data.shapes import make_shapes

    return make_shapes(tmp_path_factory.mktemp('shapes'), train=16, test=7, side=96)


@pytest.fixture(scope='session')
def trained(tmp_path_factory):
    """The folder of a B-Cat run that has learned to find shapes, which are in its data/."""
    import mmhybrid
    from mmhybrid.data.shapes import make_shapes

    folder = tmp_path_factory.mktemp('trained')
    data = make_shapes(folder / 'data', train=128, test=16, side=96)
    options = {
        'model.data_preprocessor.augment': dict(mosaic=0, scale=(0.9, 1.1)),
        'default_hooks.checkpoint.interval': 100,
        'train_cfg.val_interval': 100,
    }
    mmhybrid.train('yolov3-tiny_b-cat_voc07', data, folder, epochs=7, size=64, cfg_options=options)
    return folder


@pytest.fixture(scope='session')
def coco_checkpoint(shared_data, tmp_path_factory):
    """The public COCO YOLOv3-Tiny, imported."""
    import mmhybrid

    path = tmp_path_factory.mktemp('coco') / 'coco.pth'
    mmhybrid.import_darknet(shared_data / 'darknet' / 'yolov3-tiny.weights', path)
    return path


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    """Runs the command in an empty folder, checks its exit status and returns what it printed."""
    from mmhybrid.cli import main

    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv('MMHYBRID_DEBUG', raising=False)

    def run(*arguments, status=0):
        with pytest.raises(SystemExit) as stop:
            main(list(map(str, arguments)))
        text = ''.join(capsys.readouterr())
        assert stop.value.code == status, text
        assert 'MMHYBRID_DEBUG' not in text, text  # The mark of an error that we did not foresee.
        return text

    return run
