import pytest
import torch
import torch.nn.functional as F

from mmhybrid.layers.common import conv_norm, depthwise


@pytest.mark.parametrize('make', [depthwise, lambda c, *k: conv_norm(c, c, *k, groups=c).conv])
@pytest.mark.parametrize(('kernel', 'stride', 'fp32'), [(3, 1, False), (3, 2, True), (5, 1, True)])
def test_autocast_leaves_only_the_slow_shapes_in_fp32(make, kernel, stride, fp32):
    torch.manual_seed(0)
    conv, x = make(8, kernel, stride), torch.randn(2, 8, 9, 10).bfloat16().requires_grad_()
    with torch.autocast('cpu', torch.bfloat16):
        y = conv(x)
    plain = F.conv2d(x.float(), conv.weight, conv.bias, stride, kernel // 2, groups=8)
    torch.testing.assert_close(y, plain.bfloat16(), atol=0.03, rtol=0.02)

    upstream = torch.randn_like(y)
    ours, exact = (torch.autograd.grad(out, conv.weight, upstream)[0] for out in (y, plain))
    error = (ours - exact).norm() / exact.norm()
    assert error < 1e-5 if fp32 else 1e-5 < error < 0.02
