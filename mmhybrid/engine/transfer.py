"""Whether a checkpoint fits a model, and taking what fits for fine-tuning."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from torch import Tensor, nn

from mmhybrid.core.errors import InputError

from .model_file import classes_of, description

_NEW_IN_A_FUSION = ('_gates.', '_gate.', '_projection.', '_projections.')


def _layers(names: Iterable[str]) -> str:
    layers = list(dict.fromkeys(name.rpartition('.')[0] for name in names))
    return ', '.join(layers[:6]) + (f' and {len(layers) - 6} more' if len(layers) > 6 else '')


def check_class_count(model: nn.Module, classes: Sequence[str]) -> None:
    head = getattr(model, 'bbox_head', None)
    if classes and (count := getattr(head, 'num_classes', len(classes))) < len(classes):
        raise InputError(
            f'the data has {len(classes)} classes and the head has {count}; '
            f'set model.bbox_head.num_classes={len(classes)}'
        )
    if classes and hasattr(head, 'scale_xy') and count > len(classes):
        raise InputError(
            f'the head has {count} classes and the data has {len(classes)}; '
            f'set model.bbox_head.num_classes={len(classes)}, or list all in metainfo.classes'
        )


def check_same_model(
    model: nn.Module, checkpoint: Mapping[str, Any], classes: Sequence[str], name: str
) -> None:
    """Refuse what MMEngine would load with a warning, and then score or resume wrongly."""
    offered = checkpoint['state_dict']
    unfit = [
        key
        for key, tensor in model.state_dict().items()
        if tensor.ndim
        and (
            offered[key].shape != tensor.shape
            if key in offered
            else not any(part in key for part in _NEW_IN_A_FUSION)  # These start as the identity.
        )
    ]
    unfit += [k for k in offered.keys() - model.state_dict().keys() if 'fusions.' in k]
    hint = f'"mmhybrid test {name} --data DIR" needs no config.'
    if unfit:
        raise InputError(f"{name} does not fit the config's model, in {_layers(unfit)}. {hint}")
    if classes and (stored := classes_of(checkpoint)) and stored != tuple(classes):
        raise InputError(f'{name} has the classes {stored}, and the config {classes}. {hint}')
    saved = (description(checkpoint) or {}).get('model', {}).get('bbox_head', {})
    head: Any = getattr(model, 'bbox_head', None)
    if 'anchors' in saved and hasattr(head, 'scale_xy'):
        anchors = tuple(tuple(map(tuple, level)) for level in saved['anchors'])
        if (anchors, saved.get('scale_xy', head.scale_xy)) != (head.anchors, head.scale_xy):
            raise InputError(
                f'{name} has other anchors or another scale_xy than the config. {hint}'
            )


def _predictor_rows(
    own: Tensor, offered: Tensor, classes: Sequence[str], old_classes: Sequence[str]
) -> Tensor | None:
    """A YOLO predictor with the offered rows for boxes, objectness and the shared classes."""
    anchors = len(own) // (5 + len(classes))
    if offered.shape != (anchors * (5 + len(old_classes)), *own.shape[1:]):
        return None
    old = {name.casefold(): 5 + index for index, name in enumerate(old_classes)}
    old |= {name: 5 + index for index, name in enumerate(old_classes)}
    rows = {index: index for index in range(5)}
    for index, name in enumerate(classes):
        if source := old.get(name, old.get(name.casefold())):
            rows[5 + index] = source
    result = own.cpu().clone().unflatten(0, (anchors, -1))
    result[:, list(rows)] = offered.to(own.dtype).unflatten(0, (anchors, -1))[
        :, list(rows.values())
    ]
    return result.flatten(0, 1)


def load_fitting(model: nn.Module, checkpoint: Mapping[str, Any], classes: Sequence[str]) -> str:
    """Load each tensor whose name and shape fit, and say what was loaded."""
    own, offered = model.state_dict(), dict(checkpoint['state_dict'])
    old_classes, remark = classes_of(checkpoint), ''
    if old_classes and old_classes != tuple(classes):
        for name in own.keys() & offered.keys():
            if name.startswith('bbox_head.predictors.'):
                rows = _predictor_rows(own[name], offered[name], classes, old_classes)
                if rows is not None:
                    offered[name] = rows
                    known = {name.casefold() for name in old_classes}
                    shared = sum(name.casefold() in known for name in classes)
                    remark = (
                        ' The predictors keep their boxes, objectness and '
                        f'{shared} of {len(classes)} classes, matched by name.'
                    )
    fitting = {k: offered[k] for k in own if k in offered and offered[k].shape == own[k].shape}
    if not any(tensor.ndim for tensor in fitting.values()):
        raise InputError(f"none of the checkpoint's {len(offered)} tensors fits this model")
    model.load_state_dict(fitting, strict=False)
    if fresh := [name for name in own if name not in fitting]:
        remark += f' These start afresh: {_layers(fresh)}.'
    return f'Loaded {len(fitting)} of {len(own)} tensors.{remark}'
