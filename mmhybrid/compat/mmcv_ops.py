"""Without the compiled ``mmcv._ext`` (mmcv-lite, or onedl-mmcv built bare), mmdet cannot import.

This stand-in gives NMS and RoIAlign through torchvision. Any other op fails when it is called.
"""

from __future__ import annotations

from collections.abc import Callable
from importlib.abc import Loader
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import TYPE_CHECKING, Any, NoReturn

if TYPE_CHECKING:
    from torch import Tensor

AVERAGE_POOLING = 1


def _missing(name: str) -> Callable[..., NoReturn]:
    def op(*args: Any, **kwargs: Any) -> NoReturn:
        raise NotImplementedError(
            f"mmcv's compiled op {name!r} is not installed; mmhybrid supplies only NMS and "
            'RoIAlign. Replace mmcv-lite with a compiled mmcv 2.1.0, such as the one from '
            '"conda install -c conda-forge mmcv=2.1.0".'
        )

    return op


def nms(boxes: Tensor, scores: Tensor, iou_threshold: float, offset: int) -> Tensor:
    from torchvision import ops

    boxes = boxes.float() + boxes.new_tensor([0, 0, offset, offset])
    return ops.nms(boxes, scores.float(), iou_threshold)


def _geometry(options: dict[str, Any]) -> tuple[Any, ...]:
    if options['pool_mode'] != AVERAGE_POOLING:
        _missing('roi_align with max pooling')()
    return options['spatial_scale'], options['aligned_height'], options['aligned_width']


def roi_align_forward(
    features: Tensor, rois: Tensor, output: Tensor, *argmax: Tensor, **options: Any
) -> None:
    from torchvision import ops

    scale, *size = _geometry(options)
    sampling = options['sampling_ratio'], options['aligned']
    output.copy_(ops.roi_align(features.float(), rois.float(), size, scale, *sampling))


def roi_align_backward(
    grad: Tensor, rois: Tensor, argmax_y: Tensor, argmax_x: Tensor, result: Tensor, **options: Any
) -> None:
    import torch

    sampling = options['sampling_ratio'], options['aligned']
    backward = torch.ops.torchvision._roi_align_backward
    result.copy_(
        backward(grad.float(), rois.float(), *_geometry(options), *result.shape, *sampling)
    )


class _Fallback(ModuleType):
    def __getattr__(self, name: str) -> Callable[..., NoReturn]:
        if name.startswith('_'):
            raise AttributeError(name)
        return _missing(name)


class FallbackFinder(Loader):
    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name == 'mmcv._ext' else None

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _Fallback(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        for op in (nms, roi_align_forward, roi_align_backward):
            setattr(module, op.__name__, op)


def are_compiled() -> bool:
    from mmcv import _ext

    return not isinstance(_ext, _Fallback)
