"""Training images, decoded and resized once and kept as uint8, or streamed if they do not fit."""

import os
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np
import psutil
import torch
from mmengine.device import get_device
from torch import Tensor
from torch.utils.data import get_worker_info

from mmhybrid.core.files import about
from mmhybrid.core.images import read_image
from mmhybrid.core.progress import progress, threaded

GIB = 2**30
Source = Path | np.ndarray


def default_budget() -> float:
    """Half of the free memory, shared among this machine's training processes, in bytes."""
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # A container's limit, which psutil does not see.
        free = min(free, int(Path('/sys/fs/cgroup/memory.max').read_text()))
    return free / 2 / int(os.environ.get('LOCAL_WORLD_SIZE', 1))


def fits(images: int, size: tuple[int, int], max_gib: float | None = None) -> bool:
    return images * size[0] * size[1] * 3 <= (
        default_budget() if max_gib is None else max_gib * GIB
    )


class ImageStore:
    """Gives each image stretched to ``size`` (w, h): the same pixels whether kept or streamed."""

    def __init__(self, sources: Sequence[Source], size: tuple[int, int], resident: bool) -> None:
        self.sources, self.size, self.resident = sources, size, resident
        shape = len(sources), size[1], size[0], 3
        self.bytes = int(np.prod(shape))
        if resident:
            self._on_host = torch.empty(shape, dtype=torch.uint8)
            self.original_sizes = torch.empty(len(sources), 2)
            run = threaded if isinstance(sources[0], Path) else map
            decoded = progress(run(self._decode, sources), 'Decoding', total=len(sources))
            pixels, sizes = self._on_host.numpy(), self.original_sizes.numpy()
            for index, result in enumerate(decoded):
                pixels[index], sizes[index] = result

    def __str__(self) -> str:
        how = 'kept in memory' if self.resident else 'streamed from disk'
        return f'{len(self.sources)} images ({self.bytes / GIB:.2f} GiB) are {how}'

    def _decode(self, source: Source) -> tuple[np.ndarray, tuple[int, int]]:
        if isinstance(source, Path):
            with about(source):
                source = read_image(source)
        return cv2.resize(source, self.size), (source.shape[1], source.shape[0])

    @cached_property
    def pixels(self) -> Tensor:
        """All of a resident set: on the GPU, if it takes under a third of the free memory there."""
        roomy = get_device() == 'cuda' and self.bytes < torch.cuda.mem_get_info()[0] / 3
        return self._on_host.cuda() if roomy else self._on_host

    def __getitem__(self, index: int) -> Tensor:
        if not self.resident:
            return torch.from_numpy(self._decode(self.sources[index])[0])
        # A forked worker cannot touch the GPU.
        return (self.pixels if get_worker_info() is None else self._on_host)[index]

    def __deepcopy__(self, memo: dict) -> 'ImageStore':
        """MMEngine copies a data set along with its config. The images never change."""
        return self
