"""What the training device is good at."""

import ctypes
import platform

import torch


def has_fast_bf16(device: str) -> bool:
    """Whether bf16 is native. Where it is emulated it is slower than fp32."""
    if device == 'cuda':
        return torch.cuda.get_device_capability()[0] >= 8
    native = getattr(torch.cpu, '_is_avx512_bf16_supported', None)  # Absent from old torch.
    return device == 'cpu' and native is not None and native()


def keep_freed_memory() -> None:
    """Have glibc reuse large blocks.

    By default it unmaps each freed activation, and the next step pays for its page faults again.
    """
    if platform.libc_ver()[0] == 'glibc':
        trim_threshold, mmap_max = -1, -4  # The option numbers in malloc.h.
        libc = ctypes.CDLL(None)
        libc.mallopt(mmap_max, 0)
        libc.mallopt(trim_threshold, 2**31 - 1)
