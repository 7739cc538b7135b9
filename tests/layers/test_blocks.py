"""Each block against its equations, written out naively."""

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.testing import assert_close

from mmhybrid.core.errors import InputError
from mmhybrid.layers.b2se import B2SE
from mmhybrid.layers.bsconv import BSConvU, Subspace, subspace_width
from mmhybrid.layers.cir import CheapExpansion, CIRBlock, shuffle_halves
from mmhybrid.layers.transformer import TransformerBlock
from mmhybrid.models.backbones.fct import FCTStage, PatchEmbedding
from mmhybrid.models.backbones.fusenet import FuseNetBlock, MovablePosition

LAYOUTS = [torch.contiguous_format, torch.channels_last]


def shaken(module):
    """With no parameter left at a value that could hide a mistake."""
    torch.manual_seed(0)
    for parameter in module.parameters():
        nn.init.normal_(parameter, std=0.4)
    return module.double()


def maps(*shape):
    return torch.randn(*shape, dtype=torch.float64)


def test_the_transformer_block_is_torchs_pre_norm_encoder_layer():
    ours = shaken(TransformerBlock(8, 2))
    theirs = nn.TransformerEncoderLayer(8, 2, 32, 0, 'gelu', batch_first=True, norm_first=True)
    names = {
        'self_attn.in_proj_': 'attention.qkv.',
        'self_attn.out_proj.': 'attention.project.',
        'norm1.': 'attention_norm.',
        'norm2.': 'mlp.0.',
        'linear1.': 'mlp.1.',
        'linear2.': 'mlp.3.',
    }
    state = ours.state_dict()
    theirs.double().load_state_dict(
        {a + kind: state[b + kind] for a, b in names.items() for kind in ('weight', 'bias')}
    )
    x = maps(2, 8, 3, 5)
    assert_close(ours(x).flatten(2).mT, theirs(x.flatten(2).mT))


def test_equation_6_multiplies_the_keys_before_the_softmax_and_fct_has_two_gelus():
    block = shaken(TransformerBlock(4, 1, modulate_keys=True, second_gelu=True))
    x = maps(1, 4, 3, 5)
    tokens = x[0].flatten(1).T
    normed = block.attention_norm(tokens)
    query, key, value = block.attention.qkv(normed).split(4, 1)
    weights = block.key_weights(normed.T.reshape(1, 4, 3, 5))[0].flatten(1).T
    rows = [((key * weights) @ q / 2).softmax(0) @ value for q in query]
    tokens = tokens + block.attention.project(torch.stack(rows))
    norm, up, _, down, _ = block.mlp
    assert_close(block(x)[0].flatten(1).T, tokens + F.gelu(down(F.gelu(up(norm(tokens))))))


def test_fusenets_block_sees_the_whole_map_and_its_shortcut_can_be_removed():
    with_shortcut, without = (
        shaken(FuseNetBlock(4, 1, MovablePosition(4), shortcut=shortcut)).eval()
        for shortcut in (True, False)
    )
    x = maps(1, 4, 12, 12).requires_grad_()
    assert_close(with_shortcut(x), x + without(x))
    for path, sees_far in ((without.local_path, False), (without, True)):
        (gradient,) = torch.autograd.grad(path(x)[..., 0, 0].sum(), x)
        assert bool(gradient[..., -1, -1].any()) == sees_far


def test_patch_merging_is_a_linear_layer_on_concatenated_patches():
    merge = shaken(PatchEmbedding(3, 6))
    x = maps(2, 3, 5, 4)
    patches = F.unfold(F.pad(x, (0, 0, 0, 1)), 2, stride=2).mT
    tokens = F.linear(patches, merge.project.weight.flatten(1), merge.project.bias)
    expected = F.layer_norm(tokens, (6,), merge.norm.weight, merge.norm.bias)
    assert_close(merge(x).flatten(2).mT, expected)


def test_fct_passes_information_from_the_cnn_to_the_transformer_only():
    stage = FCTStage(1, fused=True)
    inputs = [torch.randn(1, 64, side, side, requires_grad=True) for side in (8, 4)]

    def reaches(output):
        found = torch.autograd.grad(
            output[0, 0].sum(), inputs, retain_graph=True, allow_unused=True
        )
        return [gradient is not None for gradient in found]

    assert list(map(reaches, stage(inputs))) == [[True, False], [True, True]]


@pytest.mark.parametrize('layout', LAYOUTS)
def test_the_cheap_expansion_is_a_1x1_depthwise_convolution(layout):
    expand = shaken(CheapExpansion(4, 3))
    x = maps(2, 4, 3, 5).to(memory_format=layout).requires_grad_()
    order = torch.arange(12).reshape(3, 4).T.flatten()  # A convolution keeps the copies together.
    weight, bias = expand.weight[order].reshape(12, 1, 1, 1), expand.bias[order]
    ours, theirs = expand(x)[:, order], F.conv2d(x, weight, bias, groups=4).relu()
    assert_close(ours, theirs)
    leaves, gradient = (x, expand.weight, expand.bias), torch.randn_like(ours)
    assert_close(*(torch.autograd.grad(output, leaves, gradient) for output in (ours, theirs)))


@pytest.mark.parametrize('layout', LAYOUTS)
def test_the_shuffle_is_torchs_and_keeps_the_layout(layout):
    x = maps(2, 6, 3, 5)
    shuffled = shuffle_halves(x.to(memory_format=layout))
    assert torch.equal(shuffled, F.channel_shuffle(x, 2))
    assert shuffled.is_contiguous(memory_format=layout)


def test_cirblock_bypasses_half_its_output_and_adds_its_input():
    block = shaken(CIRBlock(8, 8)).eval()
    x = maps(2, 8, 5, 5)
    assert_close((block(x) - x)[:, ::2], block.fuse(x)[:, :4])
    pointwise = block.fuse.conv.weight.numel() + block.project.conv.weight.numel()
    assert pointwise == 2.5 * 8**2


def test_cirblock_at_stride_2_feeds_the_bypass_into_the_main_branch():
    block = shaken(CIRBlock(4, 8, 2)).eval()
    x = maps(2, 4, 5, 5)
    bypass = block.bypass(block.fuse(x))
    main = block.extract(block.expand(block.fuse(x))) + block.expand_bypass(bypass)
    gate = block.attend.excite(block.attend.squeeze(F.adaptive_avg_pool2d(main, 1)).relu())
    assert_close(block(x)[:, ::2], bypass)
    assert_close(block(x)[:, 1::2], block.project(main * gate.sigmoid()))


def test_bsconv_u_is_a_convolution_whose_filters_are_scaled_copies_of_a_blueprint():
    conv = shaken(BSConvU(3, 5, 2))
    x = maps(2, 3, 7, 6)
    assert_close(conv(x), F.conv2d(x, conv[0].weight * conv[1].weight, stride=2, padding=1))


@pytest.mark.parametrize(('channels', 'width'), [(3, 3), (16, 4), (64, 11), (96, 16)])
def test_the_subspace_width(channels, width):
    assert subspace_width(channels, 1 / 6) == width


def test_the_orthonormal_loss_is_the_unsquared_norm_in_fp32():
    layer = Subspace(16, 8, 1 / 4, loss_weight=0.1)
    nn.init.orthogonal_(layer.basis.weight, gain=2)  # W W^T - I is 3 I, of size 4.
    with torch.autocast('cpu', torch.bfloat16):
        assert_close(layer.orthonormal_loss(), torch.tensor(0.1 * 3 * 4**0.5))


@pytest.mark.parametrize('shared', [False, True])
def test_b2se_mixes_its_branches_by_a_softmax_for_each_channel(shared):
    block = shaken(B2SE(8, 6, 2, kernel_sizes=(1, 3, 5), share_subspace=shared))
    x = maps(3, 8, 7, 6)
    subspaces = [block.subspaces[0]] * 3 if shared else block.subspaces
    branches = torch.stack([b(s(block.norm(x))) for s, b in zip(subspaces, block.blueprints)], 1)
    select = block.select
    z = select.norm(select.squeeze(F.adaptive_avg_pool2d(branches.sum(1), 1))).relu()
    scores = select.score(z).reshape(3, 3, 6, 1, 1).exp()
    assert_close(block(x), (branches * scores / scores.sum(1, keepdim=True)).sum(1))


def test_b2se_keeps_its_statistics_through_a_batch_of_one():
    block = B2SE(8, 8)
    block(torch.randn(1, 8, 4, 4))
    assert not block.select.norm.running_mean.any()
    block(torch.randn(2, 8, 4, 4))
    assert block.select.norm.running_mean.any()


@pytest.mark.parametrize('options', [dict(kernel_sizes=(3,)), dict(kernel_sizes=(2, 3)), dict(p=0)])
def test_b2se_refuses_bad_settings(options):
    with pytest.raises(InputError):
        B2SE(8, 8, **options)
