"""What ``'auto'`` means in a config. An explicit value always stands."""

import math
import os

from mmhybrid.core.progress import cores

AUTO = 'auto'
BASE_BATCH_SIZE = 64
BASE_RATE = 0.002


def batch_size(images: int, device: str, processes: int) -> int:
    """The largest power of two, for each process, that leaves some 32 steps in an epoch."""
    largest = 16 if device == 'cpu' else BASE_BATCH_SIZE
    return max(8, 2 ** int(math.log2(max(1, min(largest, images / 32) / processes))))


def adamw_rate(total_batch_size: int, fine_tuning: bool) -> float:
    rate = BASE_RATE * (total_batch_size / BASE_BATCH_SIZE) ** (1 / 3)
    return rate / 4 if fine_tuning else rate


def workers(device: str, decodes: bool) -> int:
    """None for images that are in memory. On a CPU, workers take their cores from the network."""
    share = cores() // int(os.environ.get('LOCAL_WORLD_SIZE', 1))
    return min(8, share // 4 if device == 'cpu' else share) if decodes else 0


def validation_interval(epochs: int) -> int:
    """About ten points on the curve, and no more than one in two epochs."""
    return max(2, round(epochs / 10))
