"""A check of the environment. It must work where torch or OpenCV does not import."""

import platform
import subprocess
import sys
from collections.abc import Iterator
from importlib import import_module, metadata
from importlib.util import find_spec
from typing import NamedTuple

_HOSTS = {
    'mmengine': ('mmengine', 'onedl-mmengine'),
    'mmcv': ('mmcv', 'mmcv-lite', 'onedl-mmcv'),
    'mmdet': ('mmdet', 'onedl-mmdetection'),
    'mmpretrain': ('mmpretrain', 'onedl-mmpretrain'),
}
_EXTRAS = dict(
    onnxruntime='onnxruntime',
    openvino='openvino',
    nncf='nncf',
    ncnn='ncnn',
    pnnx='pnnx',
    pytorch_grad_cam='grad-cam',
)


class Finding(NamedTuple):
    subject: str
    text: str
    ok: bool = True


def _version(distribution: str) -> str | None:
    try:
        return metadata.version(distribution)
    except metadata.PackageNotFoundError:
        return None


def _library(module: str) -> Finding:
    installed = [name for name in _HOSTS.get(module, ()) if _version(name)]
    if len(installed) > 1:
        both = ' and '.join(installed)
        return Finding(module, f'{both} overwrite each other: uninstall both, install one', False)
    if module == 'mmpretrain' and not find_spec(module):
        return Finding(module, 'not installed; only classifiers need it')
    try:
        version = import_module(module).__version__
    except Exception as error:  # A broken installation can raise anything.
        fix = ''
        if 'libGL' in str(error) or 'libgthread' in str(error) or 'libxcb' in str(error):
            fix = (
                '. Run "apt-get install libgl1 libglib2.0-0", or "pip uninstall -y opencv-python '
                '&& pip install --force-reinstall --no-deps opencv-python-headless"'
            )
        return Finding(module, f'cannot be imported: {error}{fix}', False)
    return Finding(
        module, ' '.join([version, *(f'({name})' for name in installed if name != module)])
    )


def _stock_tools() -> Finding:
    """What MMDetection's test.py does first, in a process that has not imported us."""
    code = 'import mmcv.ops, mmengine.config.utils as u; assert "mmhybrid" in u.MODULE2PACKAGE'
    if subprocess.run([sys.executable, '-c', code], capture_output=True).returncode == 0:
        return Finding('stock tools', 'the start-up hook works')
    return Finding('stock tools', 'the start-up hook is missing; pip install mmhybrid again', False)


def diagnose() -> Iterator[Finding]:
    from mmhybrid import __version__, compat
    from mmhybrid.compat import mmcv_ops

    compat.install()
    yield Finding('mmhybrid', f'{__version__} on Python {platform.python_version()}')
    libraries = [_library(module) for module in ('cv2', 'torch', 'torchvision', *_HOSTS)]
    yield from libraries
    if all(finding.ok for finding in libraries):
        from mmhybrid.engine.hardware import describe_device

        ops = 'compiled' if mmcv_ops.are_compiled() else 'NMS and RoIAlign through torchvision'
        yield Finding('mmcv ops', ops)
        yield _stock_tools()
        yield Finding('device', describe_device())
    for module, name in _EXTRAS.items():
        yield Finding(module, _version(name) or f'optional: pip install {name}')
