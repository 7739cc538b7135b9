from .average import WeightAverageHook
from .checkpoint import CheckpointHook
from .compile import CompileHook
from .console import ConsoleHook
from .info import RunInfoHook
from .report import ReportHook

__all__ = [
    'CheckpointHook',
    'CompileHook',
    'ConsoleHook',
    'ReportHook',
    'RunInfoHook',
    'WeightAverageHook',
]
