"""Reading a family's ``arch`` argument."""

from collections.abc import Mapping
from typing import Any, TypeVar

from mmhybrid.core.errors import InputError

Arch = TypeVar('Arch', bound=tuple[Any, ...])


def pick_arch(arch: str | Mapping[str, Any], variants: Mapping[str, Arch]) -> Arch:
    """A variant by name, or a dict of its fields. ``base`` names a variant for the missing ones."""
    changes = dict(arch) if isinstance(arch, Mapping) else {'base': arch}
    base = changes.pop('base', None)
    if base is not None and str(base).lower() not in variants:
        raise InputError(f'arch must be a dict or one of {", ".join(variants)}; got {base!r}')
    example: Any = next(iter(variants.values())) if base is None else variants[base.lower()]
    fields = set(example._fields)
    if not changes.keys() <= fields or (base is None and changes.keys() != fields):
        raise InputError(
            f'arch needs the fields {", ".join(example._fields)}, or some of them and a '
            f'"base" variant; got {", ".join(changes) or "none"}'
        )
    for name, value in changes.items():
        usual = getattr(example, name)
        if isinstance(usual, tuple) and (isinstance(value, int) or len(value) != len(usual)):
            raise InputError(f'arch: {name} needs one value for each of {len(usual)} stages')
    return example._replace(**changes)
