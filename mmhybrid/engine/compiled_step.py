"""A training step whose parts run compiled, and the check that it equals the plain step."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from copy import deepcopy
from typing import Any

import torch
from torch import Tensor
from torch.utils._pytree import tree_flatten

ROUNDING = 2**-8  # bf16's.


class _Part:
    """A method that runs compiled on the shapes of its first training batch, and else plain."""

    def __init__(self, owner: Any, name: str, options: dict[str, Any]) -> None:
        self.owner, self.plain = owner, getattr(owner, name)
        self.compiled = torch.compile(self.plain, dynamic=False, **options)
        self.shapes: list[Any] | None = None

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.owner.training:
            shapes = [getattr(leaf, 'shape', leaf) for leaf in tree_flatten((args, kwargs))[0]]
            self.shapes = self.shapes or shapes
            if shapes == self.shapes:
                return self.compiled(*args, **kwargs)
        return self.plain(*args, **kwargs)


class CompiledStep:
    """Swaps ``parts``, each a module and the name of its method, for their compiled forms.

    The optimiser stays outside, so that every scheduler, hook and wrapper works as before.
    """

    def __init__(
        self,
        model: Any,
        parts: list[tuple[Any, str]],
        precision: Callable[[], AbstractContextManager],
    ) -> None:
        self.model, self.parts, self.precision = model, parts, precision
        self.graphs = False

    def begin(self) -> None:
        """Call before each step: it frees the last step's outputs in the CUDA graphs."""
        if self.graphs:
            torch.compiler.cudagraph_mark_step_begin()

    def remove(self) -> None:
        self.graphs = False
        if any([vars(owner).pop(name, None) for owner, name in self.parts]):
            # The graphs hold memory, and a study's later runs would hit the limit on recompiling.
            torch.compiler.reset()

    def install(self, batch: Any, graphs: bool, options: dict[str, Any]) -> None:
        """Compile, and raise unless the result agrees with the plain step on ``batch``.

        Agreeing means differing by little more than the plain step does from itself, when its
        weights move by one rounding error.
        """
        plain, nudged = self._trial(batch, 0), self._trial(batch, 0, ROUNDING)
        torch.cuda.empty_cache()  # CUDA graphs have a pool of their own.
        self.graphs = graphs
        for owner, name in self.parts:
            setattr(owner, name, _Part(owner, name, options))
        # A CUDA graph is warmed up by its first call, recorded by the second, and then replayed.
        for seed in (2, 1, 0) if graphs else (0,):
            tuned = self._trial(batch, seed)
        floor = 1e-3 * torch.stack([v.norm() for k, v in plain.items() if 'gradient' in k]).norm()
        for name, value in plain.items():
            allowed = 3 * (nudged[name] - value).norm() + 0.02 * value.norm()
            if not (tuned[name] - value).norm() <= allowed + floor * ('gradient' in name) + 1e-4:
                raise ArithmeticError(f'{name} differs from that of the plain step')

    def _trial(self, batch: Any, seed: int, nudge: float = 0) -> dict[str, Tensor]:
        """One step's loss, gradients and BN statistics. The model and the generators are kept."""
        model, before = self.model, deepcopy(self.model.state_dict())
        weights = {name: p for name, p in model.named_parameters() if p.requires_grad}
        device = next(iter(weights.values())).device
        try:
            with torch.random.fork_rng([device] if device.type == 'cuda' else []):
                for weight in weights.values() if nudge else ():
                    weight.data *= 1 + nudge * torch.randn_like(weight)
                torch.manual_seed(seed)
                self.begin()
                with self.precision():
                    data = model.data_preprocessor(deepcopy(batch), True)
                    loss = model.parse_losses(model(**data, mode='loss'))[0]
                gradients = torch.autograd.grad(loss, list(weights.values()), allow_unused=True)
            found = {'the loss': loss, **dict(model.named_buffers())}
            found |= {f'the gradient of {name}': value for name, value in zip(weights, gradients)}
            return {k: v.detach().float().clone() for k, v in found.items() if v is not None}
        finally:
            model.load_state_dict(before)
