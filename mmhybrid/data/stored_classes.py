"""A classifier's fast path: any MMPreTrain data set, served from the image store by the batch."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from mmengine.device import get_device
from mmengine.logging import print_log

from .crops import BatchCrops, batch_crops
from .store import ImageStore, fits


class StoredClasses:
    """Stands in for ``dataset``. Its items are indices, from which ``collate`` draws a batch."""

    def __init__(self, dataset: Any, crops: BatchCrops, sample_each: bool) -> None:
        self.dataset, self.crops, self.sample_each = dataset, crops, sample_each
        self.metainfo, self.get_data_info = dataset.metainfo, dataset.get_data_info
        records = list(map(dataset.get_data_info, range(len(dataset))))
        self.labels = torch.tensor([int(record['gt_label']) for record in records])
        sources = [r['img'] if 'img' in r else Path(r['img_path']) for r in records]
        self.store = ImageStore(sources, (crops.crop.stored,) * 2, resident=True)

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> int:
        return index

    def __getattr__(self, name: str) -> Any:
        if name.startswith('__') or name == 'dataset':
            raise AttributeError(name)
        return getattr(self.dataset, name)

    def collate(self, indices: Sequence[int]) -> dict[str, Any]:
        from mmpretrain.structures import DataSample

        chosen, pixels, device = torch.tensor(indices), self.store.pixels, get_device()
        images = pixels[chosen.to(pixels.device, non_blocking=True)].to(device, non_blocking=True)
        labels = self.labels[chosen].to(device, non_blocking=True)
        # MMPreTrain's heads join the samples' labels, so one sample can carry them all.
        parts = labels.split(1) if self.sample_each else [labels]
        return dict(
            inputs=self.crops(images, self.store.original_sizes[chosen]).contiguous(),
            data_samples=[DataSample().set_gt_label(part) for part in parts],
        )


def stored_loader(dataset: Any, pipeline: Sequence[Any], model: Any) -> dict[str, Any]:
    """What to change in a data loader's config to take the fast path: nothing, if it cannot."""
    first = dataset.get_data_info(0) if pipeline and len(dataset) else {}
    height, width, channels = (*first['img'].shape, 0)[:3] if 'img' in first else (0, 0, 3)
    local = 'img' in first or Path(first.get('img_path') or '').is_file()
    single = torch.tensor(first.get('gt_label', ())).shape == ()
    usual = local and single and height == width and channels == 3
    crops = batch_crops(pipeline, height or None) if usual else None
    if crops is None or not fits(len(dataset), (crops.crop.stored,) * 2):
        why = 'do not fit in memory' if crops else 'need steps that have no batched form'
        print_log(f'The training images {why}, so the pipeline runs on each', 'current')
        return {}
    stored = StoredClasses(dataset, crops, getattr(model.data_preprocessor, 'to_onehot', True))
    print_log(str(stored.store), 'current')
    return dict(dataset=stored, collate_fn=stored.collate, num_workers=0, pin_memory=False)
