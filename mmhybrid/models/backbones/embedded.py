"""A host backbone with a block in place of its 3x3 convolutions: the B2SE and VGG16 studies."""

import inspect
from collections.abc import Sequence
from typing import Any

from torch import Tensor, nn

from mmhybrid.core.errors import InputError
from mmhybrid.layers.b2se import B2SE
from mmhybrid.layers.bsconv import BSConvS, BSConvU
from mmhybrid.layers.cir import CIRBlock
from mmhybrid.layers.common import NormCfg
from mmhybrid.layers.embedding import PROBE_SIZE, embed, fit_small_input, probe
from mmhybrid.layers.mobile import GhostModule, InvertedResidual
from mmhybrid.registry import MODELS

from .base import Backbone

for _block in (B2SE, BSConvS, BSConvU, CIRBlock, GhostModule, InvertedResidual):
    MODELS.register_module(module=_block)


def _takes(config: dict[str, Any], argument: str) -> bool:
    kind = MODELS.get(config['type'])
    return kind is not None and argument in inspect.signature(kind).parameters


@MODELS.register_module()
class Embedded(Backbone):
    """Builds ``host``, and embeds ``block`` in it.

    Args:
        host: The config of any backbone that returns NCHW maps, such as ``mmdet.ResNet``.
        block: The config of a block that takes ``in_channels``, ``out_channels`` and ``stride``:
            ``mmhybrid.B2SE``, ``BSConvU``, ``BSConvS``, ``CIRBlock``, ``InvertedResidual``,
            ``GhostModule`` or your own. With None the host keeps its convolutions.
        small_input: The host's form for 32-pixel images: its first two halvings are skipped.
        out_indices, frozen_stages, norm_cfg: Handed to the host, so they mean what they mean
            there, and default to its own. The blocks use the host's ``norm_cfg``.
        norm_eval: Keep BN's statistics fixed in training. It is off unless given here or in
            ``host``, although MMDetection's ResNet has it on: new blocks have no statistics yet.
        init_cfg: ``Pretrained`` loads a model with the same host and block. To start from the
            plain host's weights, give ``host`` an ``init_cfg`` instead.
    """

    prefers_channels_last = True

    def __init__(
        self,
        *,
        host: dict[str, Any],
        block: dict[str, Any] | None = None,
        small_input: bool = False,
        out_indices: Sequence[int] | None = None,
        frozen_stages: int | None = None,
        norm_cfg: NormCfg = None,
        norm_eval: bool = False,
        init_cfg: Any = None,
    ) -> None:
        super().__init__(norm_eval=norm_eval, init_cfg=init_cfg)
        for name, config in (('host', host), ('block', block)):
            if config is not None and not (isinstance(config, dict) and 'type' in config):
                raise InputError(f'{name} must be a dict with a type; got {config!r}')
        given = dict(out_indices=out_indices, frozen_stages=frozen_stages, norm_cfg=norm_cfg)
        host = {**host, **{name: value for name, value in given.items() if value is not None}}
        if _takes(host, 'norm_eval'):
            host.setdefault('norm_eval', False)
        self.host = MODELS.build(host)
        if small_input:
            fit_small_input(self.host)
        self._blocks: list[nn.Module] = []
        if block is not None:
            settings = dict(norm_cfg=host.get('norm_cfg')) if _takes(block, 'norm_cfg') else {}
            settings.update(block)

            def make_block(in_channels: int, out_channels: int, stride: int) -> nn.Module:
                shape = dict(in_channels=in_channels, out_channels=out_channels, stride=stride)
                return MODELS.build({**settings, **shape})

            self._blocks = embed(self.host, make_block)
        maps = probe(self.host)
        self.out_channels = tuple(x.shape[1] for x in maps)
        self.out_strides = tuple(PROBE_SIZE // x.shape[2] for x in maps)
        self.train()

    def init_layers(self) -> None:
        # A host initialises every convolution inside it, but a block starts alike in any host.
        starts = [{k: v.clone() for k, v in b.state_dict().items()} for b in self._blocks]
        super().init_layers()
        for block, start in zip(self._blocks, starts):
            block.load_state_dict(start)

    def maps(self, x: Tensor) -> tuple[Tensor, ...]:
        return tuple(self.host(x))
