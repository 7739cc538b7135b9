"""Writes a checkpoint as the safetensors file that the package ships: ``CHECKPOINT NAME``."""

import sys
from pathlib import Path

from mmhybrid.core.zoo import WEIGHTS
from mmhybrid.engine.model_file import read_checkpoint, write_safetensors

if __name__ == '__main__':
    checkpoint, name = sys.argv[1:]
    write_safetensors(WEIGHTS / f'{name}.safetensors', read_checkpoint(Path(checkpoint)))
