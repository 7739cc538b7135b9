import pytest
import torch

from mmhybrid import InputError
from mmhybrid.layers.fusion import FUSIONS, GATES, ChannelGate, Fusion

ACTIVATIONS = {
    'linear': lambda z: z,
    'sigmoid': torch.sigmoid,
    '2sigmoid': lambda z: 2 * z.sigmoid(),
}


def by_the_paper(gate, x):
    if not isinstance(gate, ChannelGate):
        return x
    weights = x.mean((2, 3)) @ gate.weight.flatten(1).T + gate.bias
    return x * ACTIVATIONS[gate.activation](weights)[..., None, None]


@pytest.mark.parametrize('gate', GATES)
@pytest.mark.parametrize('fusion', FUSIONS)
@pytest.mark.parametrize('count', [1, 2, 3])
def test_each_fusion_follows_its_equation(fusion, gate, count):
    torch.manual_seed(0)
    inputs = list(torch.randn(count, 2, 4, 3, 5))
    join = sum if 'add' in fusion else lambda maps: torch.cat(maps, 1)
    module = Fusion([4] * count, fusion.upper(), gate)
    start = 0.5 if gate == 'sigmoid' and '-' in fusion else 1
    torch.testing.assert_close(module(*inputs), start * join(inputs))

    for parameter in module.parameters():
        torch.nn.init.normal_(parameter)
    gated = [by_the_paper(*pair) for pair in zip(module.input_gates, inputs)]
    torch.testing.assert_close(module(*inputs), by_the_paper(module.output_gate, join(gated)))
    gates = {'a-': 1, 'b-': count}.get(fusion[:2], 0)
    assert len(list(module.parameters())) == 2 * gates


@pytest.mark.parametrize(('fusion', 'weights'), [('a-cat', 147_456), ('b-cat', 81_920)])
def test_gates_are_dense(fusion, weights):
    assert sum(p.numel() for p in Fusion((128, 256), fusion).parameters()) == weights + 384


def test_unknown_names_list_the_choices():
    with pytest.raises(InputError, match='a-add, b-add'):
        Fusion((4, 4), 'concat')
    with pytest.raises(InputError, match='linear'):
        Fusion((4, 4), 'cat', gate='relu')
