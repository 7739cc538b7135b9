"""Training images, decoded and resized once and kept as uint8, or streamed if they do not fit."""

import os
from collections.abc import Sequence
from contextlib import suppress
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


def default_budget() -> float:
    """Half of the free memory, shared among this machine's training processes, in bytes."""
    free = psutil.virtual_memory().available
    with suppress(OSError, ValueError):  # A container's limit, which psutil does not see.
        free = min(free, int(Path('/sys/fs/cgroup/memory.max').read_text()))
    return free / 2 / int(os.environ.get('LOCAL_WORLD_SIZE', 1))


class ImageStore:
    """Gives each image stretched to ``size`` (w, h): the same pixels whether kept or streamed."""

    def __init__(
        self, paths: Sequence[Path], size: tuple[int, int], max_gib: float | None = None
    ) -> None:
        self.paths, self.size = paths, size
        shape = len(paths), size[1], size[0], 3
        self.bytes = int(np.prod(shape))
        self.resident = self.bytes <= (default_budget() if max_gib is None else max_gib * GIB)
        self._on_device: Tensor | None = None
        if self.resident:
            self._on_host = torch.empty(shape, dtype=torch.uint8)
            images = progress(threaded(self._decode, paths), 'Decoding', total=len(paths))
            for slot, image in zip(self._on_host.numpy(), images):
                slot[:] = image

    def _decode(self, path: Path) -> np.ndarray:
        with about(path):
            return cv2.resize(read_image(path), self.size)

    def __getitem__(self, index: int) -> Tensor:
        if not self.resident:
            return torch.from_numpy(self._decode(self.paths[index]))
        if get_worker_info() is not None:  # A forked worker cannot touch the GPU.
            return self._on_host[index]
        if self._on_device is None:
            fits = get_device() == 'cuda' and self.bytes < torch.cuda.mem_get_info()[0] / 3
            self._on_device = self._on_host.cuda() if fits else self._on_host
        return self._on_device[index]

    def __deepcopy__(self, memo: dict) -> 'ImageStore':
        """MMEngine copies a data set along with its config. The images never change."""
        return self
