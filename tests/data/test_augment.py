import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from mmengine.logging import MessageHub
from support import build, voc_xml, write_files

from mmhybrid.data.augment import BatchAugment
from mmhybrid.data.batches import IGNORED, PADDING, Targets, collate
from mmhybrid.data.datasets import DetectionDataset

NO_COLOUR = dict(hue=0, saturation=1, exposure=1)
STILL = dict(mosaic=0, scale=(1, 1), aspect=0, shift=0, flip=0)


@given(st.integers(0, 10**6), st.booleans(), st.sampled_from([(96, 64), (64, 128), (50, 70)]))
def test_boxes_stay_on_their_objects(seed, mosaic, size):
    """Three images, each with one object of a pure colour, so that any pixel names its object."""
    rng, images, boxes = (
        np.random.default_rng(seed),
        torch.zeros(3, 64, 96, 3, dtype=torch.uint8),
        [],
    )
    for index, image in enumerate(images):
        x, y, width, height = rng.integers((0, 0, 12, 12), (50, 30, 46, 34))
        image[y : y + height, x : x + width, index] = 255
        boxes.append(torch.tensor([[x, y, x + width, y + height]]).float())
    torch.manual_seed(seed)
    targets = Targets.pad(boxes, list(torch.arange(3)[:, None]))
    outputs, moved = BatchAugment(min_visible=0, **NO_COLOUR)(images, targets, size, mosaic)
    assert outputs.shape == (3, 3, size[1], size[0])

    x, y = torch.arange(size[0]) + 0.5, torch.arange(size[1])[:, None] + 0.5

    def within(boxes, margin):
        mask = torch.zeros(size[::-1], dtype=torch.bool)
        for x1, y1, x2, y2 in boxes:
            mask |= (x > x1 - margin) & (x < x2 + margin) & (y > y1 - margin) & (y < y2 + margin)
        return mask

    for output, found, labels in zip(outputs, *moved):
        for label in range(3):
            painted, own = output[label] > 127.5, found[labels == label]
            assert painted[within(own, -0.5)].all()
            stray = (painted & ~within(own, 0.5)).numpy().astype(np.uint8)
            assert not cv2.erode(stray, np.ones((2, 2)), borderValue=0).any()  # Slivers may go.


def test_without_any_change_the_batch_is_the_stored_one():
    images = torch.randint(0, 256, (2, 32, 48, 3), dtype=torch.uint8)
    targets = Targets.pad([torch.tensor([[1.0, 2, 30, 20]])] * 2, [torch.tensor([4])] * 2)
    outputs, moved = BatchAugment(**STILL, **NO_COLOUR)(images, targets, (48, 32))
    torch.testing.assert_close(outputs, images.permute(0, 3, 1, 2).float(), atol=0.02, rtol=0)
    torch.testing.assert_close(moved, targets)


def test_hue_and_saturation_leave_grey_alone_and_change_colours():
    images = torch.tensor([[90, 90, 90], [40, 90, 160]], dtype=torch.uint8).expand(8, 2, 2, 3)
    targets = Targets.pad([torch.zeros(0, 4)] * 8, [torch.zeros(0).long()] * 8)
    outputs, _ = BatchAugment(**STILL, hue=0.1, exposure=1)(images, targets, (2, 2))
    torch.testing.assert_close(outputs[..., 0], torch.full((8, 3, 2), 90.0), atol=0.05, rtol=0)
    assert outputs[:, 2, 0, 1].std() > 3


def test_an_object_that_is_mostly_cut_off_is_ignored():
    images = torch.zeros(16, 32, 32, 3, dtype=torch.uint8)
    targets = Targets.pad([torch.tensor([[0.0, 0, 32, 32]])] * 16, [torch.tensor([0])] * 16)
    _, moved = BatchAugment(**STILL | dict(scale=(3, 3)))(images, targets, (32, 32))
    assert (moved.labels[:, 0] == IGNORED).all()


def test_hundreds_of_objects_and_none_both_reach_the_batch(tmp_path):
    many = [('dot', 1 + i % 35, 1 + i // 35, 6 + i % 35, 6 + i // 35) for i in range(700)]
    files = {'a.xml': voc_xml(*many), 'a.jpg': None, 'b.xml': voc_xml(), 'b.jpg': None}
    dataset = DetectionDataset(write_files(tmp_path, files), 'all', size=(80, 60))
    batch = collate([dataset[0], dataset[1]])
    _, moved = BatchAugment(**STILL)(batch['images'], batch['targets'], (80, 60))
    assert (moved.labels != PADDING).sum(1).tolist() == [700, 0]
    assert moved.boxes[0, 0].tolist() == pytest.approx([0, 0, 10, 10])


def test_a_set_over_its_budget_streams_the_same_pixels(shapes):
    kept, streamed = (DetectionDataset(shapes, size=64, max_gib=gib) for gib in (None, 1e-5))
    assert (kept.store.resident, streamed.store.resident) == (True, False)
    torch.testing.assert_close(list(kept[3]), list(streamed[3]))


def test_darknets_recipe_draws_sizes_from_320_to_608_every_ten_steps():
    preprocessor = build('yolov3-tiny_cat_darknet_voc07').data_preprocessor
    sizes = [preprocessor._size(416, 416, step, 2000)[0] for step in range(2000)]
    assert set(sizes) == set(range(320, 609, 32))
    assert all(len(set(sizes[start : start + 10])) == 1 for start in range(0, 2000, 10))


def test_a_growing_input_reaches_the_stored_size_for_the_last_fifth():
    preprocessor = build('hybrid-nano_short_voc07').data_preprocessor
    sizes = [preprocessor._size(256, 200, step, 100) for step in range(100)]
    assert sizes[0] == (128, 96)
    assert set(sizes[80:]) == {(256, 200)}
    assert sizes == sorted(sizes)


@pytest.mark.parametrize(
    ('step', 'fine_tuning', 'tiles'),
    [(1799, False, 4), (1800, False, 1), (999, True, 4), (1000, True, 1)],
)
def test_mosaic_stops_before_the_end(shapes, step, fine_tuning, tiles):
    state = dict(iter=step, max_iters=2000, fine_tuning=fine_tuning)
    MessageHub.get_instance(f'mosaic-{step}').update_info_dict(state)
    batch = collate([DetectionDataset(shapes, size=64)[0]])
    result = build().data_preprocessor(batch, True)
    assert result['data_samples'].labels.shape[1] == tiles * batch['targets'].labels.shape[1]
    assert 0 <= result['inputs'].min() < result['inputs'].max() <= 1


@pytest.mark.parametrize('on', [True, torch.tensor(True), False, torch.tensor(False)])
def test_mixup_shows_both_images_with_both_objects_until_it_is_switched_off(on):
    images = torch.tensor([0, 200], dtype=torch.uint8).view(2, 1, 1, 1).expand(2, 8, 8, 3)
    boxes = torch.tensor([[[1.0, 1, 5, 5]], [[2, 3, 7, 8]]])
    targets = Targets.pad(boxes, torch.tensor([[0], [1]]))
    outputs, found = BatchAugment(mixup=1, **STILL, **NO_COLOUR)(images, targets, (8, 8), on)
    real = found.labels[0] != PADDING
    assert found.labels[0, real].tolist() == ([0, 1] if on else [0])
    torch.testing.assert_close(found.boxes[0, real], boxes[: 1 + bool(on), 0])
    assert 79 < outputs[0].mean() < 121 if on else outputs[0].max() < 0.01
