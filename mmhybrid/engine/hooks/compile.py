"""Choosing how much of a run's step to compile."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from mmengine.device import get_device
from mmengine.hooks import Hook

from mmhybrid.core.errors import InputError
from mmhybrid.registry import HOOKS

from ..compiled_step import CompiledStep
from ..plan import AUTO


@HOOKS.register_module()
class CompileHook(Hook):
    """Compiles the step on the first batch, checks it against the plain step, and else falls back.

    On the fast path that covers the augmentation, network and loss, and otherwise the backbone and
    neck. ``'auto'`` is on for a GPU, fixed shapes and a run long enough to repay the wait.

    Args:
        kernels: Generate fused kernels with ``torch.compile``, which needs a C compiler.
        graphs: Replay the step as CUDA graphs, which needs none.
        min_steps: The shortest run for automatic kernels. Graphs need a fifth of this.
    """

    priority = 'LOW'

    def __init__(
        self, kernels: bool | str = AUTO, graphs: bool | str = AUTO, min_steps: int = 5000
    ) -> None:
        if not {kernels, graphs} <= {True, False, AUTO}:
            raise InputError("CompileHook's kernels and graphs must be True, False or 'auto'")
        self.kernels, self.graphs, self.min_steps = kernels, graphs, min_steps
        self.step: CompiledStep | None = None

    def _attempts(self, runner: Any) -> Iterator[tuple[str, bool, dict[str, Any]]]:
        """From the fastest: a name, whether it has graphs, and ``torch.compile``'s arguments."""
        store = getattr(runner.train_dataloader.dataset, 'store', None)
        fixed = not getattr(runner.bare_model.data_preprocessor, 'size_varies', False)
        fixed &= store is not None or runner.cfg.get('default_scope') == 'mmpretrain'
        steps = runner.max_iters - runner.iter if fixed and get_device() == 'cuda' else 0
        kernels = steps >= self.min_steps if self.kernels == AUTO else self.kernels
        graphs = steps >= self.min_steps / 5 if self.graphs == AUTO else bool(self.graphs)
        # A replay would overwrite the gradients that are being added up.
        graphs &= getattr(runner.optim_wrapper, '_accumulative_counts', 1) == 1
        if kernels:
            options = {'fallback_random': True}  # The plain step's random numbers.
            if graphs:
                both = options | {'triton.cudagraphs': True}
                yield 'fused kernels in CUDA graphs', True, dict(options=both)
            yield 'fused kernels', False, dict(options=options)
        if graphs:
            yield 'CUDA graphs', True, dict(backend='cudagraphs')

    def _start(self, runner: Any, batch: Any) -> CompiledStep:
        model = runner.bare_model
        stage, whole = model.data_preprocessor, 'images' in batch
        parts = [(stage, 'augmented'), (model, 'loss')] if whole else [(model, 'extract_feat')]
        step = CompiledStep(model, parts, partial(runner.optim_wrapper.optim_context, model))
        for name, graphs, options in self._attempts(runner):
            runner.logger.info(f'Compiling the step into {name}, which can take minutes')
            if whole and stage.most_objects is None:
                dataset = runner.train_dataloader.dataset
                infos = map(dataset.get_data_info, range(len(dataset)))
                stage.most_objects = max(len(info['instances']) for info in infos)
            try:
                step.install(batch, graphs, options)
                return step
            except Exception as error:  # A compiler can raise anything.
                step.remove()
                reason = str(error).strip().partition('\n')[0]
                runner.logger.warning(f'Going on without {name}: {type(error).__name__}: {reason}')
        if whole:
            stage.most_objects = None
        return step

    def before_train_iter(self, runner: Any, batch_idx: int, data_batch: Any = None) -> None:
        self.step = self.step or self._start(runner, data_batch)
        self.step.begin()

    def after_train(self, runner: Any) -> None:
        if self.step:
            self.step.remove()
        self.step = None
