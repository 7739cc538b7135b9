import json

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from mmengine.registry import init_default_scope
from scipy import stats
from support import write_files

import mmhybrid
from mmhybrid.core.zoo import config_paths
from mmhybrid.data import store
from mmhybrid.data.classification import ClassFolders
from mmhybrid.data.crops import BatchCrops, ResizedCrop, batch_crops
from mmhybrid.data.stored_classes import stored_loader
from mmhybrid.engine import settings

transforms = pytest.importorskip('mmpretrain.datasets.transforms')
FLIP = dict(type='RandomFlip', prob=0.5)


@given(st.integers(0, 10**6), st.integers(0, 3), st.integers(4, 8))
def test_a_padded_crop_is_one_of_the_windows_of_the_padded_image(seed, padding, side):
    torch.manual_seed(seed)
    images = torch.randint(1, 256, (5, 8, 8, 3), dtype=torch.uint8)
    crops = batch_crops([dict(type='RandomCrop', crop_size=side, padding=padding), FLIP], 8)
    for image, output in zip(images.numpy(), crops(images, torch.full((5, 2), 8.0)).numpy()):
        padded = cv2.copyMakeBorder(image, *[padding] * 4, cv2.BORDER_CONSTANT)
        both = np.stack([padded, padded[:, ::-1]])
        windows = np.lib.stride_tricks.sliding_window_view(both, (side, side), (1, 2))
        assert np.abs(windows - output).max((3, 4, 5)).min() < 0.01


def test_every_window_and_both_flips_come_up():
    torch.manual_seed(0)
    images = torch.arange(48, dtype=torch.uint8).view(1, 4, 4, 3).expand(900, -1, -1, -1)
    steps = [
        dict(type='RandomCrop', crop_size=4, padding=1),
        FLIP,
        dict(FLIP, direction='vertical'),
    ]
    outputs = batch_crops(steps, 4)(images, torch.full((900, 2), 4.0))
    assert len(outputs.round().abs().unique(dim=0)) == 3 * 3 * 2 * 2


@pytest.mark.parametrize('size', [(500, 375), (300, 600), (2000, 150)])
def test_resized_crops_are_distributed_as_mmpretrains(size):
    np.random.seed(0)
    torch.manual_seed(0)
    stock, image = transforms.RandomResizedCrop(224), np.empty((size[1], size[0], 3))
    theirs = np.array([stock.rand_crop_params(image) for _ in range(1500)])[:, [1, 0, 3, 2]]
    sizes = torch.tensor([size] * 1500).float()
    ours = torch.cat(ResizedCrop(336, 224)(sizes), 1).numpy() * (size * 2)
    for axis in range(4):
        assert stats.wasserstein_distance(ours[:, axis], theirs[:, axis]) < 0.02 * size[axis % 2]


def test_a_resized_crop_shows_what_opencv_makes_of_it():
    noise = np.random.default_rng(0).integers(0, 256, (6, 6, 3), np.uint8)
    image = cv2.resize(noise, (48, 48))

    class Fixed(ResizedCrop):
        def __call__(self, sizes):
            return torch.tensor([[6, 12]]) / 48, torch.tensor([[40, 34]]) / 48

    (output,) = BatchCrops(Fixed(48, 32), (1, 0))(torch.from_numpy(image)[None], torch.ones(1, 2))
    expected = cv2.resize(image[12:46, 6:46], (32, 32))[:, ::-1]
    assert np.abs(output.permute(1, 2, 0).numpy() - expected).max() < 1.5


@pytest.mark.parametrize(
    'step',
    [
        dict(type='ColorJitter', brightness=0.4),
        dict(type='RandomFlip', prob=[0.2, 0.2], direction=['horizontal', 'vertical']),
        dict(type='RandomResizedCrop', scale=16),
        dict(type='PackInputs', algorithm_keys=['other']),
    ],
)
def test_a_step_without_a_batched_form_is_never_dropped(step):
    crop = dict(type='RandomResizedCrop', scale=8)
    assert batch_crops([crop], None)
    assert not batch_crops([crop, step], None)
    assert not batch_crops([dict(crop, interpolation='bicubic')], None)


@pytest.mark.parametrize('name', ['cirnet-small_cifar10', 'fusenet-t_in1k', 'fct_flowers102'])
def test_the_papers_recipes_have_a_batched_form(name):
    cfg = settings.load_config(config_paths()[name])
    assert cfg.store_images
    assert batch_crops(cfg.train_dataloader.dataset.pipeline, 32 if 'cifar' in name else None)


@pytest.fixture
def colours(tmp_path):
    files = {
        f'{split}/{name}/{index}.png': np.full((20 + index, 30, 3), colour, np.uint8)
        for name, colour in dict(blue=(255, 0, 0), red=(0, 0, 255)).items()
        for split, count in dict(train=16, val=2).items()
        for index in range(count)
    }
    return write_files(tmp_path / 'data', files)


@pytest.mark.parametrize('mixup', [False, True])
def test_a_stored_batch_gives_the_loss_of_the_stock_one(colours, mixup, monkeypatch):
    from mmengine.dataset import default_collate
    from mmpretrain.registry import MODELS

    init_default_scope('mmpretrain')
    cfg = settings.load_config('cirnet-tiny_mini-imagenet')
    if mixup:
        mixing = dict(num_classes=100, batch_augments=dict(augments=dict(type='Mixup', alpha=1.0)))
        cfg.model.data_preprocessor.update(mixing)
    model = MODELS.build(cfg.model)
    steps = cfg.train_dataloader.dataset.pipeline
    steps[1].scale = 32
    dataset, chosen, losses = ClassFolders(str(colours), pipeline=steps), [0, 20, 21, 3], []
    stored = stored_loader(dataset, steps, model)['collate_fn'](chosen)
    for batch in (stored, default_collate([dataset[index] for index in chosen])):
        np.random.seed(0)
        torch.manual_seed(0)
        losses.append(model.eval()(**model.data_preprocessor(batch, True), mode='loss')['loss'])
    torch.testing.assert_close(*losses, atol=1e-4, rtol=1e-4)

    monkeypatch.setattr(store, 'default_budget', lambda: 1000)
    assert stored_loader(dataset, steps, model) == {}


def test_a_classifier_learns_on_the_fast_path_by_default(colours, tmp_path):
    arch = dict(stem=8, widths=(12, 16, 20, 24), depths=(1,) * 4, _delete_=True)
    # The recipe's rate is for batches of 128. At 8 it diverges for some seeds.
    options = {'model.backbone.arch': arch, 'optim_wrapper.optimizer.lr': 0.01}
    run = tmp_path / 'run'
    mmhybrid.train(
        'cirnet-small_cifar10', colours, run, epochs=8, batch_size=8, cfg_options=options
    )
    assert 'are kept in memory' in next(run.glob('2*/*.log')).read_text()
    assert json.loads((run / 'history.json').read_text())[-1]['accuracy/top1'] == 100
