"""The registered detection data set."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
import torch
from mmengine.dataset import BaseDataset
from mmengine.logging import print_log

from mmhybrid.core import annotations
from mmhybrid.core.annotations import Record
from mmhybrid.core.annotations.splits import resolve_role
from mmhybrid.core.errors import InputError
from mmhybrid.core.files import about
from mmhybrid.registry import DATASETS

from .batches import IGNORED, StoredSample
from .store import ImageStore, fits


@DATASETS.register_module()
class DetectionDataset(BaseDataset):
    """A folder of images with VOC XML, COCO JSON or YOLO text labels.

    With a ``pipeline`` it is an ordinary MMDetection data set. Without one it takes the fast path:
    it yields uint8 images of one size, which ``mmhybrid.AugmentingPreprocessor`` augments.

    Args:
        data_root: The folder. Its layout is found by looking.
        split: A split's name, ``'all'``, or a role:
            ``'training'``, ``'validation'``, ``'testing'``.
        subsets: The folders under ``data_root`` to join, such as ``['VOC2007', 'VOC2012']``.
        size: The fast path's image size, as a side or as (width, height).
        max_gib: The fast path streams a set that needs more memory than this. By default it may
            use half of what is free.
        options: Those of MMEngine's ``BaseDataset``. Without ``metainfo.classes``, the classes
            are those found in the folder.
    """

    METAINFO: ClassVar = dict(palette='random')

    def __init__(
        self,
        data_root: str,
        split: str = 'training',
        subsets: Sequence[str] = (),
        size: int | Sequence[int] = 416,
        max_gib: float | None = None,
        **options: Any,
    ) -> None:
        self.split, self.subsets, self.max_gib = split, subsets, max_gib
        self.size = (size, size) if isinstance(size, int) else (size[0], size[1])
        self.store: ImageStore | None = None
        # A record is a few arrays, which cost less to keep than to unpickle at each step.
        super().__init__(data_root=data_root, **{'serialize_data': False, **options})

    def load_data_list(self) -> list[dict[str, Any]]:
        folders = [annotations.open_folder(self.data_root, name) for name in self.subsets]
        folders = folders or [annotations.open_folder(self.data_root)]
        records, problems = [], []
        for folder in folders:
            split = self.split
            # VOC2012 has no public test split, and in a join it needs none.
            if folder is not folders[0] and split == 'training' and 'trainval' in folder.splits:
                split = 'trainval'
            found, faults = folder.read(split)
            records += found
            problems += faults
        annotations.refuse_errors(problems)
        self.split_name = folders[0].resolve(self.split)
        self.is_the_scored_split = self.split_name == resolve_role('testing', folders[0].splits)
        if self.split == 'validation':  # The training set has said so.
            problems = [problem for problem in problems if problem.kind != 'seeded split']
        if not records:
            raise InputError(f'the {self.split_name} split of {self.data_root} is empty')
        if not self._metainfo.get('classes'):
            self._metainfo['classes'] = folders[0].classes()
        with about(self.data_root):
            indices, notes = annotations.label_indices(
                annotations.class_counts(records), self._metainfo['classes']
            )
        if lines := annotations.summarise([*problems, *notes]):
            text = '\n'.join([f'Notes on the {self.split_name} split:', *lines])
            print_log(text, 'current', logging.INFO)
        return [self._data_info(index, record, indices) for index, record in enumerate(records)]

    @staticmethod
    def _data_info(index: int, record: Record, indices: dict[str, int]) -> dict[str, Any]:
        objects = zip(record.boxes.tolist(), record.names, record.difficult.tolist())
        return dict(
            img_id=index,
            img_path=str(record.image),
            width=record.width,
            height=record.height,
            instances=[
                dict(bbox=box, bbox_label=indices[name], ignore_flag=int(difficult))
                for box, name, difficult in objects
            ],
        )

    def filter_data(self) -> list[dict[str, Any]]:
        options = dict(self.filter_cfg or {})
        needs_objects, min_size = options.pop('filter_empty_gt', False), options.pop('min_size', 0)
        if options:
            raise InputError(f'filter_cfg takes filter_empty_gt and min_size, not {list(options)}')
        return [
            info
            for info in self.data_list
            if self.test_mode
            or (
                (info['instances'] or not needs_objects)
                and min(info['width'], info['height']) >= min_size
            )
        ]

    def full_init(self) -> None:
        if self._fully_initialized:
            return
        super().full_init()
        if not self.pipeline.transforms:
            self._fill_store()

    def _fill_store(self) -> None:
        paths, self._objects = [], []
        for info in map(self.get_data_info, range(len(self))):
            objects = info['instances']
            boxes = np.array([entry['bbox'] for entry in objects], np.float32).reshape(-1, 4)
            boxes *= np.tile(np.divide(self.size, (info['width'], info['height'])), 2)
            labels = [IGNORED if o['ignore_flag'] else o['bbox_label'] for o in objects]
            self._objects.append((boxes, np.array(labels, np.int64)))
            paths.append(Path(info['img_path']))
        self.store = ImageStore(paths, self.size, fits(len(paths), self.size, self.max_gib))
        print_log(str(self.store), 'current')

    def prepare_data(self, index: int) -> Any:
        if self.store is None:
            return super().prepare_data(index)
        return StoredSample(self.store[index], *map(torch.from_numpy, self._objects[index]))

    def get_cat_ids(self, index: int) -> list[int]:
        return [entry['bbox_label'] for entry in self.get_data_info(index)['instances']]
