"""Calls a function on a module straight after its import, before anyone copies names from it."""

import sys
from collections.abc import Callable, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType

Patch = Callable[[ModuleType], None]


class _PatchingLoader(SourceFileLoader):
    patch: Patch

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        self.patch(module)


class _PatchingFinder:
    def __init__(self, patches: Mapping[str, Patch]) -> None:
        self.patches = patches

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name, path) if name in self.patches else None
        if spec is not None and spec.origin is not None:
            spec.loader = loader = _PatchingLoader(name, spec.origin)
            loader.patch = self.patches[name]
        return spec


def patch_on_import(patches: Mapping[str, Patch]) -> None:
    sys.meta_path.insert(0, _PatchingFinder(patches))
    for name, patch in patches.items():
        if name in sys.modules:
            patch(sys.modules[name])
