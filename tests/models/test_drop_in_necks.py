import pytest
import torch
from mmdet.registry import MODELS
from mmengine import DefaultScope

from mmhybrid import InputError
from mmhybrid.analysis import gates
from mmhybrid.layers.fusion import FUSIONS, ChannelGate

WIDTHS = [8, 16, 24, 32]
PYRAMID = dict(in_channels=WIDTHS, out_channels=8, num_outs=6)
PYRAMID_OPTIONS = [
    {},
    dict(start_level=1, add_extra_convs='on_input', relu_before_extra_convs=True),
    dict(add_extra_convs='on_lateral', norm_cfg=dict(type='GN', num_groups=2)),
    dict(add_extra_convs='on_output', norm_cfg=dict(type='BN'), no_norm_on_lateral=True),
    dict(start_level=1, end_level=2, num_outs=2, act_cfg=dict(type='ReLU')),
]
PATHS = dict(in_channels=WIDTHS, out_channels=8, num_csp_blocks=1)
NECKS = dict(
    FPN=PYRAMID,
    PAFPN=PYRAMID,
    YOLOV3Neck=dict(num_scales=4, in_channels=WIDTHS[::-1], out_channels=[16, 12, 8, 4]),
    YOLOXPAFPN=PATHS,
    CSPNeXtPAFPN=PATHS,
)
CASES = [
    *((name, options) for name in ('FPN', 'PAFPN') for options in PYRAMID_OPTIONS),
    ('FPN', dict(upsample_cfg=dict(scale_factor=2, mode='bilinear'))),
    ('YOLOV3Neck', {}),
    ('YOLOV3Neck', dict(norm_cfg=dict(type='GN', num_groups=2), act_cfg=dict(type='SiLU'))),
    *(
        (name, options)
        for name in ('YOLOXPAFPN', 'CSPNeXtPAFPN')
        for options in (
            {},
            dict(use_depthwise=True, upsample_cfg=dict(scale_factor=2, mode='bilinear')),
        )
    ),
]


def neck(name, **options):
    kind = f'mmhybrid.Fusion{name}' if 'fusion' in options else name
    with DefaultScope.overwrite_default_scope('mmdet'):
        module = MODELS.build(dict(type=kind, **NECKS[name] | options))
    module.init_weights()
    return module


def maps(height=32, width=48, widths=WIDTHS, round_up=True):
    sides = [[-(-s // 2**i) if round_up else s // 2**i for s in (height, width)] for i in range(4)]
    return [torch.randn(2, channels, *size) for channels, size in zip(widths, sides)]


@pytest.mark.parametrize('position', ['a', 'b'])
@pytest.mark.parametrize(('name', 'options'), CASES)
def test_with_stock_weights_the_output_is_the_stock_one_and_gates_then_move(
    name, options, position
):
    torch.manual_seed(0)
    fusion = f'{position}-{"add" if name in ("FPN", "PAFPN") else "cat"}'
    stock, ours = neck(name, **options), neck(name, fusion=fusion, **options)
    missing, unexpected = ours.load_state_dict(stock.state_dict(), strict=False)
    own_gates = {n: m for n, m in ours.named_modules() if isinstance(m, ChannelGate)}
    assert not unexpected
    assert set(missing) == {f'{n}.{part}' for n in own_gates for part in ('weight', 'bias')}
    inputs = maps()
    outputs = ours(inputs)
    torch.testing.assert_close(outputs, stock(inputs), atol=1e-5, rtol=0)

    sum((output * torch.randn_like(output)).sum() for output in outputs).backward()
    torch.optim.SGD(ours.parameters(), 0.1).step()
    levels = len(getattr(ours, 'lateral_convs', WIDTHS))
    merges = (levels - 1) * (2 if 'PAFPN' in name else 1)
    assert len(own_gates) == merges * (2 if position == 'b' else 1)
    assert all(gate.weight.any() and gate.bias.any() for gate in own_gates.values())


@pytest.mark.parametrize('fusion', FUSIONS)
@pytest.mark.parametrize('name', NECKS)
def test_every_fusion_takes_odd_sizes(name, fusion):
    module = neck(name, fusion=fusion)
    for round_up in (True, False):
        inputs = maps(21, 35, round_up=round_up)
        outputs = module(inputs)[:: -1 if name == 'YOLOV3Neck' else 1]
        assert [x.shape[2:] for x in outputs[:4]] == [x.shape[2:] for x in inputs]
    sum(output.sum() for output in outputs).backward()
    assert all(parameter.grad is not None for parameter in module.parameters())


@pytest.mark.parametrize('name', ['FPN', 'PAFPN'])
def test_cat_in_a_pyramid_also_starts_as_the_stock_sum(name):
    stock, ours, inputs = neck(name), neck(name, fusion='b-cat', gate='linear'), maps()
    ours.load_state_dict(stock.state_dict(), strict=False)
    torch.testing.assert_close(ours(inputs), stock(inputs), atol=1e-5, rtol=0)


@pytest.mark.parametrize('name', NECKS)
def test_wrong_channels_get_the_list_to_write(name):
    widths = [8, 16, 20, 40]
    with pytest.raises(InputError) as refusal:
        neck(name, fusion='b-add')(maps(widths=widths))
    written = widths[::-1] if name == 'YOLOV3Neck' else widths
    assert f'{NECKS[name]["in_channels"]} channels and received {written}' in str(refusal.value)
    assert f'Write in_channels={written}' in str(refusal.value)
    neck(name, fusion='b-add', in_channels=written)(maps(widths=widths))


def test_recorded_gate_weights_belong_to_their_inputs():
    module = neck('YOLOV3Neck', fusion='a-cat', gate='linear')
    module.fusions[0].output_gate.bias.data[:12] = 3
    with gates.recording(module) as weights:
        module(maps())
    resampled, joined = (passes[0] for passes in weights['fusions.0 (a-cat)'].values())
    assert (resampled.shape, joined.shape) == ((2, 12), (2, 24))
    assert (resampled == 3).all()
    assert (joined == 1).all()
    with pytest.raises(InputError, match='no gates'), gates.recording(neck('FPN', fusion='add')):
        pass
