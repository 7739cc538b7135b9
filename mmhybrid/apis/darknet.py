"""Importing darknet weights."""

from pathlib import Path

from mmhybrid.core.errors import InputError
from mmhybrid.deploy import darknet
from mmhybrid.engine import model_file


def import_darknet(
    weights: str | Path,
    output: str | Path,
    cfg: str | Path | None = None,
    names: str | Path | None = None,
) -> list[str]:
    """Write a YOLOv3-Tiny's darknet weights as a checkpoint, and return notes for the user."""
    output = Path(output)
    if output.suffix not in ('.pth', '.pt'):
        raise InputError(f'{output}: the name of a checkpoint ends in .pth')
    imported = darknet.read(
        Path(weights), Path(cfg) if cfg else None, Path(names) if names else None
    )
    if not imported.complete:
        model_file.write_checkpoint(output, dict(state_dict=imported.state_dict))
        return ['The file holds only the first layers. Fine-tune it with train --load.']
    model_file.save_model(output, imported.state_dict, imported.cfg, imported.classes)
    return imported.notes
