import torch
from torch import nn
from torchvision.models import get_model_weights, mobilenet_v2

from mmhybrid.analysis.cost import count_macs, count_parameters, latency
from mmhybrid.layers.cir import CheapExpansion
from mmhybrid.layers.transformer import SelfAttention


def test_the_counts_are_torchvisions_published_ones():
    model, published = mobilenet_v2(), get_model_weights('mobilenet_v2').DEFAULT.meta
    assert count_parameters(model) == published['num_params']
    assert round(count_macs(model, torch.zeros(1, 3, 224, 224)) / 1e9, 3) == published['_ops']


def test_attention_and_the_cheap_expansion_are_counted():
    tokens, width = 10, 8
    by_hand = 4 * tokens * width**2 + 2 * tokens**2 * width
    assert count_macs(SelfAttention(width, 2), torch.zeros(1, tokens, width)) == by_hand
    x = torch.zeros(2, 4, 5, 5)
    assert count_macs(CheapExpansion(4, 3), x) == count_macs(nn.Conv2d(4, 12, 1, groups=4), x) > 0


def test_counting_leaves_the_model_as_it_was():
    model = nn.Sequential(nn.BatchNorm2d(3), nn.BatchNorm2d(3).eval())
    count_macs(model, torch.ones(1, 3, 2, 2))
    assert [layer.training for layer in model] == [True, False]
    assert model[0].num_batches_tracked == 0


def test_latency_is_the_median_after_the_warm_up():
    now = [0]
    durations = iter([100, 3, 1, 50])
    seconds = latency(
        lambda: now.append(now[-1] + next(durations)), warmup=1, repeats=3, clock=lambda: now[-1]
    )
    assert seconds == 3
