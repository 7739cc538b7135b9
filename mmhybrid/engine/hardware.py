"""What the training device is good at."""

import ctypes
import platform

import torch

from mmhybrid.core.errors import InputError


def choose_device(name: str | None = None) -> torch.device:
    """The device that was asked for, or else a GPU if there is one."""
    gpus = torch.cuda.device_count() if torch.cuda.is_available() else 0
    known = ['cpu', *(['cuda'] if gpus else []), *(f'cuda:{index}' for index in range(gpus))]
    if name is not None and name not in known:
        raise InputError(f'there is no device {name!r} here, only {", ".join(known)}')
    return torch.device(name or ('cuda' if gpus else 'cpu'))


def describe_device() -> str:
    kind = choose_device().type
    threads = torch.get_num_threads()
    name = torch.cuda.get_device_name() if kind == 'cuda' else f'CPU, {threads} threads'
    return f'{name}, our detector trains in {"bf16" if has_fast_bf16(kind) else "fp32"}'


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
