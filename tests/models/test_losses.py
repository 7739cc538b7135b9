"""Each batched loss against a plain loop."""

import itertools
import math

import pytest
import torch
import torch.nn.functional as F
from torch.utils._python_dispatch import TorchDispatchMode
from torchvision import ops

from mmhybrid.data.augment import BatchAugment
from mmhybrid.data.batches import IGNORED, Targets
from mmhybrid.models.heads import YOLOHead
from mmhybrid.models.heads.losses import _Assigned

ANCHORS = [[(10, 14), (23, 27), (37, 30)], [(40, 60), (70, 45), (90, 90)]]
STRIDES, WIDTH, HEIGHT, CLASSES = (16, 32), 96, 64, 3


def make_head(loss, scale_xy):
    return YOLOHead(CLASSES, ANCHORS, (4, 4), (4, 4), scale_xy=scale_xy, loss=dict(type=loss))


def random_case(seed):
    torch.manual_seed(seed)
    maps = [torch.randn(3, 24, HEIGHT // s, WIDTH // s).mul(0.5).requires_grad_() for s in STRIDES]
    boxes, labels = [], []
    for count in (12, 0, 3):
        centres, halves = torch.rand(count, 2) * torch.tensor([WIDTH, HEIGHT]), torch.rand(count, 2)
        boxes.append(torch.cat([centres - 1 - 35 * halves**2, centres + 1 + 35 * halves**2], 1))
        labels.append(
            torch.randint(CLASSES, (count,)).masked_fill(torch.rand(count) < 0.2, IGNORED)
        )
    return maps, boxes, labels


def each_prior(maps, image, scale_xy):
    for level, stride in enumerate(STRIDES):
        places = itertools.product(range(3), range(WIDTH // stride), range(HEIGHT // stride))
        for anchor, x, y in places:
            raw = maps[level][image, 8 * anchor : 8 * anchor + 8, y, x]
            centre = (torch.tensor([x, y]) + scale_xy * (raw[:2].sigmoid() - 0.5) + 0.5) * stride
            half = torch.tensor(ANCHORS[level][anchor]) * raw[2:4].exp() / 2
            yield (level, anchor, x, y), raw, torch.cat([centre - half, centre + half])


def bce(logits, target):
    target = torch.as_tensor(target).float().expand(logits.shape)
    return F.binary_cross_entropy_with_logits(logits, target, reduction='sum')


def darknet_loop(maps, boxes, labels):
    total = 0
    for image, (truths, names) in enumerate(zip(boxes, labels)):
        owners = {}
        for box, label in sorted(zip(truths, names), key=lambda pair: pair[1] != IGNORED):
            shapes = torch.tensor([[0.0, 0, *size] for level in ANCHORS for size in level])
            best = ops.box_iou(shapes, (box - box[:2].repeat(2))[None]).argmax().item()
            cell = ((box[:2] + box[2:]) / 2 // STRIDES[best // 3]).int().tolist()
            owners[(*divmod(best, 3), *cell)] = box, label
        for place, raw, decoded in each_prior(maps, image, 1):
            box, label = owners.get(place, (None, None))
            if box is None and not (ops.box_iou(decoded[None], truths) > 0.7).any():
                total += bce(raw[4], 0)
            elif box is not None and label != IGNORED:
                level, anchor, *cell = place
                size = box[2:] - box[:2]
                offset = (box[:2] + box[2:]) / 2 / STRIDES[level] - torch.tensor(cell)
                error = raw[2:4] - (size / torch.tensor(ANCHORS[level][anchor])).log()
                weight = 2 - size.prod() / (WIDTH * HEIGHT)
                total += weight * (bce(raw[:2], offset) + error.square().sum() / 2)
                total += bce(raw[4], 1) + bce(raw[5:], F.one_hot(label, CLASSES))
    return total / len(boxes)


def near_centre_loop(maps, boxes, labels):
    total = positives = 0
    for image, (truths, names) in enumerate(zip(boxes, labels)):
        claims = {}
        for box, label in zip(truths, names):
            x1, y1, x2, y2 = box.tolist()
            ratios = {
                (level, anchor): max((x2 - x1) / w, w / (x2 - x1), (y2 - y1) / h, h / (y2 - y1))
                for level, sizes in enumerate(ANCHORS)
                for anchor, (w, h) in enumerate(sizes)
            }
            for level, anchor in [k for k in ratios if ratios[k] < 3] or [
                min(ratios, key=ratios.get)
            ]:
                cx, cy = (x1 + x2) / 2 / STRIDES[level], (y1 + y2) / 2 / STRIDES[level]
                x, y = int(cx), int(cy)
                beside, above = x + (1 if cx - x >= 0.5 else -1), y + (1 if cy - y >= 0.5 else -1)
                for cell in ((x, y), (beside, y), (x, above)):
                    order = bool(label == IGNORED), math.dist((cx - 0.5, cy - 0.5), cell)
                    claims.setdefault((level, anchor, *cell), []).append((order, box, label))
        for place, raw, decoded in each_prior(maps, image, 2):
            if place not in claims:
                total += bce(raw[4], 0)
                continue
            _, box, label = min(claims[place], key=lambda claim: claim[0])
            if label != IGNORED:
                positives += 1
                total += 5 * ops.complete_box_iou_loss(decoded, box)
                total += bce(raw[4], ops.box_iou(decoded[None], box[None])[0, 0].detach())
                total += bce(raw[5:], F.one_hot(label, CLASSES))
    return total / positives


RECIPES = [
    ('mmhybrid.DarknetLoss', 1, darknet_loop),
    ('mmhybrid.NearCentreLoss', 2, near_centre_loop),
]


@pytest.mark.parametrize('seed', range(5))
@pytest.mark.parametrize(('loss', 'scale_xy', 'loop'), RECIPES)
def test_the_batched_loss_and_its_gradient_equal_a_loop(loss, scale_xy, loop, seed):
    maps, boxes, labels = random_case(seed)
    batched = sum(make_head(loss, scale_xy).loss_by_feat(maps, Targets.pad(boxes, labels)).values())
    plain = loop(maps, boxes, labels)
    torch.testing.assert_close(batched, plain, rtol=1e-4, atol=0)
    gradients = [torch.autograd.grad(value, maps) for value in (batched, plain)]
    torch.testing.assert_close(*gradients, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize('logit', [-1e4, -100, -12, -0.3, 0, 0.3, 12, 100, 1e4])
def test_the_class_loss_is_torchs_bce_at_zero_and_far_from_it(logit):
    logits = torch.full((1, 1, 2), float(logit), requires_grad=True)
    both = _Assigned(None, torch.tensor([[1]])).class_loss(logits), bce(logits, [0, 1])
    ours, plain = ((loss, *torch.autograd.grad(loss, logits)) for loss in both)
    torch.testing.assert_close(ours, plain, atol=1e-6, rtol=1e-6)


@pytest.mark.parametrize(('loss', 'scale_xy', 'loop'), RECIPES)
def test_odd_boxes_and_bf16_give_a_finite_fp32_loss(loss, scale_xy, loop):
    maps = [(40 * x).bfloat16() for x in random_case(0)[0]]
    odd = torch.tensor([[200.0, 200, 260, 260], [-50, -50, -10, -10], [5, 5, 5, 5]])
    targets = Targets.pad([odd] * 3, [torch.arange(3)] * 3)
    with torch.autocast('cpu', torch.bfloat16):
        total = sum(make_head(loss, scale_xy).loss_by_feat(maps, targets).values())
    assert total.dtype == torch.float32
    assert all(gradient.isfinite().all() for gradient in torch.autograd.grad(total, maps))


class Operations(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.names = []

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        self.names.append(str(function))
        if 'index' in str(function):
            assert not any(getattr(i, 'dtype', None) == torch.bool for i in args[1] or ())
        return function(*args, **(kwargs or {}))


@pytest.mark.parametrize(('loss', 'scale_xy', 'loop'), RECIPES)
def test_a_step_has_no_host_read_and_no_loop_over_images_or_objects(loss, scale_xy, loop):
    head, augment, traces = make_head(loss, scale_xy), BatchAugment(), []
    for batch, count in ((5, 3), (5, 3), (9, 40)):  # The first fills the cache of priors.
        maps = [torch.randn(batch, 24, HEIGHT // stride, WIDTH // stride) for stride in STRIDES]
        images = torch.zeros(batch, HEIGHT, WIDTH, 3, dtype=torch.uint8)
        boxes = torch.rand(batch, count, 4).cumsum(-1) * 20
        targets = Targets.pad(list(boxes), list(torch.zeros(batch, count).long()))
        with Operations() as trace:
            head.loss_by_feat(maps, augment(images, targets, (WIDTH, HEIGHT))[1])
        traces.append(trace.names)
    assert traces[1] == traces[2]
    assert not [
        n for n in traces[2] if any(s in n for s in ('local_scalar', 'nonzero', 'masked_select'))
    ]
