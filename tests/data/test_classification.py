"""The zoo's data set configs, on small imitations of each set's files."""

import hashlib
import pickle
from collections import Counter

import numpy as np
import pytest
from class_folder_samples import RED, make_folders
from mmengine import Config
from mmengine.registry import DATASETS, DefaultScope
from mmpretrain.datasets import CIFAR10
from PIL import Image
from scipy.io import savemat

from mmhybrid.core.errors import InputError
from mmhybrid.core.zoo import find_config


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with DefaultScope.overwrite_default_scope('mmpretrain'):
        yield tmp_path / 'data'


def splits(name, **changes):
    changes['serialize_data'] = False  # It would run the garbage collector, which is slow.
    cfg = Config.fromfile(find_config(name))
    keys = ('train_dataloader', 'val_dataloader', 'test_dataloader')
    return [DATASETS.build(dict(cfg[key].dataset, **changes)) for key in keys]


def paths(dataset):
    return {dataset.get_data_info(index)['img_path'] for index in range(len(dataset))}


def test_caltech_is_split_622_without_its_background_and_repeatably(data):
    counts = {'BACKGROUND_Google': 5, 'ant': 10, 'bass': 20}
    make_folders(data / 'caltech-101/101_ObjectCategories', counts)
    parts = splits('fct_caltech101')
    found = [Counter(part.get_gt_labels()) for part in parts]
    assert found == [{0: 6, 1: 12}, {0: 2, 1: 4}, {0: 2, 1: 4}]
    assert parts[0].CLASSES == ('ant', 'bass')
    assert len(set().union(*map(paths, parts))) == 30
    assert paths(splits('fct_caltech101')[2]) == paths(parts[2])
    assert paths(splits('fct_caltech101', seed=1)[2]) != paths(parts[2])
    assert parts[0][0]['inputs'].shape == parts[2][0]['inputs'].shape == (3, 384, 384)


def test_mini_imagenet_is_split_82(data):
    make_folders(data / 'mini-imagenet', {'n01': 10, 'n02': 10})
    training, _, testing = splits('cirnet-small_mini-imagenet')
    assert (len(training), len(testing), paths(training) & paths(testing)) == (16, 4, set())


def test_flowers_pools_its_three_official_splits(data):
    root = make_folders(data / 'flowers102', {'jpg': 0})
    savemat(root / 'imagelabels.mat', dict(labels=[1.0, 2.0] * 10))
    ids = np.arange(1, 21)
    savemat(root / 'setid.mat', dict(trnid=ids[:4], valid=ids[4:8], tstid=ids[8:]))
    assert list(map(len, splits('fct_flowers102'))) == [12, 4, 4]
    official = splits('b2se-mobilenet-v2_flowers102')
    assert (list(map(len, official)), len(official[0].CLASSES)) == ([8, 12, 12], 102)


def test_stanford_dogs_follows_its_lists(data):
    root = data / 'stanford-dogs'
    make_folders(root / 'Images', {'n02-Shih-Tzu': 2, 'n01-pug': 2})
    with pytest.raises(InputError, match=r'train_list\.mat is missing'):
        splits('b2se-mobilenet-v2_dogs')
    for number, split in enumerate(('train', 'test')):
        files = np.array([[f'n02-Shih-Tzu/{number}.png'], [f'n01-pug/{number}.png']], dtype=object)
        savemat(root / f'{split}_list.mat', dict(file_list=files, labels=[[1], [2]]))
    training, _, testing = splits('b2se-mobilenet-v2_dogs')
    assert training.CLASSES == ('Shih-Tzu', 'pug')
    assert testing[1]['data_samples'].img_path.endswith('n01-pug/1.png')
    assert testing.get_cat_ids(1) == [1]


def test_cifars_arrays_come_out_as_its_images_would_from_files(data, monkeypatch):
    root = make_folders(data / 'cifar10', {CIFAR10.base_folder: 0}) / CIFAR10.base_folder
    planes = np.asarray(Image.new('RGB', (32, 32), RED)).transpose(2, 0, 1).reshape(1, -1)
    (root / 'batch').write_bytes(content := pickle.dumps(dict(data=planes, labels=[3])))
    for name in ('train_list', 'test_list'):
        monkeypatch.setattr(CIFAR10, name, [['batch', hashlib.md5(content).hexdigest()]])
    for part in splits('cirnet-small_cifar10'):
        assert part[0]['inputs'][:, 16, 16].tolist() == list(RED[::-1])
        assert part.CLASSES[part.get_cat_ids(0)[0]] == 'cat'


def test_the_configs_classes_fix_the_labels_of_class_folders(data):
    config = dict(type='mmhybrid.ClassFolders', data_root=str(data), split='testing')
    make_folders(data, {'val/b': 1, 'val/c': 1})
    dataset = DATASETS.build(dict(config, metainfo=dict(classes=('c', 'a', 'b'))))
    assert dataset.get_gt_labels().tolist() == [2, 0]
    with pytest.raises(InputError, match='the config lacks: c'):
        DATASETS.build(dict(config, metainfo=dict(classes=('a', 'b'))))
