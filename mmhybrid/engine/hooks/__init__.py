from .average import WeightAverageHook
from .checkpoint import CheckpointHook
from .console import ConsoleHook
from .info import RunInfoHook
from .report import ReportHook

__all__ = ['CheckpointHook', 'ConsoleHook', 'ReportHook', 'RunInfoHook', 'WeightAverageHook']
