"""Getting and checking data."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from mmhybrid.core import annotations
from mmhybrid.core.annotations.splits import seeded_order
from mmhybrid.core.errors import InputError
from mmhybrid.core.images import read_image, write_image
from mmhybrid.core.postprocess import Detections
from mmhybrid.data import download
from mmhybrid.data.check import DataReport, check_folder
from mmhybrid.engine import settings
from mmhybrid.evaluation import drawing

DEFAULT_CONFIG = 'yolov3-tiny_b-cat_voc07'


def check_data(data: str | Path, config: str | Path = DEFAULT_CONFIG) -> DataReport:
    """Check every label and image. Box sizes and anchor coverage are those under ``config``."""
    cfg = settings.load_config(config)
    return check_folder(data, settings.input_size(cfg), cfg.model.bbox_head.anchors)


def draw_samples(report: DataReport, path: Path, count: int = 12) -> bool:
    """Write a sheet of labelled images, if any can be read."""
    unreadable = {problem.file for problem in report.errors}
    records = [record for record in report.records if str(record.image) not in unreadable]
    names = sorted(annotations.class_counts(records))
    pictures = []
    for record in seeded_order(records, [record.image.name for record in records])[:count]:
        labels = np.array([names.index(name) for name in record.names], int)
        objects = Detections(record.boxes, np.ones(len(labels)), labels)
        image, objects = drawing.shrink(read_image(record.image), objects)
        pictures.append(drawing.draw_boxes(image, objects, names, scores=False))
    if pictures:
        write_image(path, drawing.sheet(pictures))
    return bool(pictures)


def get_voc(
    year: str, root: Path, archives: Sequence[Path] = (), mirrors: Sequence[str] = ()
) -> list[str]:
    """Download or take the archives of ``'VOC2007'`` or ``'VOC2012'``, unpack and verify them."""
    official, notes = download.ARCHIVES[year], []
    for path in archives:
        if not path.is_file():
            raise InputError(f'{path}: no such file')
        if download.md5(path) not in {archive.md5 for archive in official}:
            if path.name in {archive.name for archive in official}:
                raise InputError(f'{path} fails its checksum: it is damaged or incomplete')
            notes.append(f'{path.name} is not an official archive, so only its content is checked.')
    mirrors = mirrors or download.official_mirrors(year)
    devkit = root if root.name == 'VOCdevkit' else root / 'VOCdevkit'
    for path in archives or [download.download(a, mirrors, devkit.parent) for a in official]:
        if kept := download.unpack(path, year, devkit):
            notes.append(
                f'{kept} files differ from those in {path.name}, and were left as they are.'
            )
    folder = annotations.open_folder(devkit / year)
    for archive in official:
        records, problems = (
            folder.read(archive.split) if archive.split in folder.splits else ([], [])
        )
        annotations.refuse_errors(problems)
        remark = (
            '' if len(records) == archive.images else f'; the official set has {archive.images}'
        )
        notes.append(f'{folder.root}: {len(records)} images in {archive.split}{remark}')
    return notes
