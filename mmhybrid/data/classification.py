"""Classification data sets: the user's folders, and views of MMPreTrain's data sets.

They subclass MMEngine's base and not MMPreTrain's, which users of MMDetection alone do not have.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from mmengine.dataset import BaseDataset

from mmhybrid.core.class_folders import read_class_folders, split_each_class
from mmhybrid.core.errors import InputError
from mmhybrid.registry import DATASETS

Record = dict[str, Any]


class LabelledImages(BaseDataset):
    """What MMPreTrain's wrappers and tools ask of a data set."""

    @property
    def CLASSES(self) -> Sequence[str]:
        return self._metainfo['classes']

    def get_cat_ids(self, idx: int) -> list[int]:
        return [self.get_data_info(idx)['gt_label']]

    def get_gt_labels(self) -> np.ndarray:
        return np.array([self.get_cat_ids(index)[0] for index in range(len(self))])


def _build_source(source: Record) -> tuple[list[Record], Sequence[str]]:
    # Not the data set's own methods: they would copy every record, and CIFAR's hold the images.
    dataset = DATASETS.build(dict(source, lazy_init=True))
    return dataset.load_data_list(), dataset.metainfo.get('classes') or ()


@DATASETS.register_module()
class ClassFolders(LabelledImages):
    """A split of :func:`read_class_folders`. Classes given in ``metainfo`` fix the labels."""

    def __init__(self, data_root: str, split: str = 'training', **options: Any) -> None:
        self.split = split
        super().__init__(data_root=data_root, **options)

    def load_data_list(self) -> list[Record]:
        found = read_class_folders(str(self.data_root), self.split, check=False)
        classes = self._metainfo.setdefault('classes', found.classes)
        if unknown := [name for name in found.classes if name not in classes]:
            raise InputError(
                f'{self.data_root} has classes that the config lacks: {", ".join(unknown)}'
            )
        labels = [classes.index(name) for name in found.classes]
        return [
            dict(img_path=str(path), gt_label=labels[label])
            for path, label in zip(found.paths, found.labels)
        ]


@DATASETS.register_module()
class SeededSplit(LabelledImages):
    """Pools data sets and divides each class at random, the same way on every machine.

    Args:
        sources: Configs of data sets of image files, with the same classes.
        shares: The proportions, such as ``dict(train=6, val=2, test=2)``.
        split: The key of ``shares`` to serve.
        exclude: Classes to leave out.
    """

    def __init__(
        self,
        sources: Sequence[Record],
        shares: Mapping[str, float],
        split: str,
        seed: int = 0,
        exclude: Sequence[str] = (),
        **options: Any,
    ) -> None:
        if split not in shares:
            raise InputError(f'split must be one of {", ".join(shares)}; got {split!r}')
        self.sources, self.shares, self.split = sources, shares, split
        self.seed, self.exclude = seed, exclude
        super().__init__(**options)

    def load_data_list(self) -> list[Record]:
        parts, class_lists = zip(*map(_build_source, self.sources))
        if len({tuple(classes) for classes in class_lists}) > 1 or not class_lists[0]:
            raise InputError('the sources of a SeededSplit must all name the same classes')
        kept = [label for label, name in enumerate(class_lists[0]) if name not in self.exclude]
        self._metainfo['classes'] = tuple(class_lists[0][label] for label in kept)
        relabel = {old: new for new, old in enumerate(kept)}
        records: list[Record] = [
            dict(record, gt_label=relabel[record['gt_label']])
            for part in parts
            for record in part
            if record['gt_label'] in relabel
        ]
        names = ['/'.join(Path(record['img_path']).parts[-2:]) for record in records]
        labels = [record['gt_label'] for record in records]
        chosen = split_each_class(names, labels, self.shares, self.seed)[self.split]
        return [records[index] for index in chosen]


@DATASETS.register_module()
class BGRArrays(LabelledImages):
    """MMPreTrain's CIFAR, whose arrays are RGB, in the order in which files are read.

    One ``data_preprocessor`` then serves training, a user's folders and prediction.
    """

    def __init__(self, source: Record, **options: Any) -> None:
        self.source = source
        super().__init__(**options)

    def load_data_list(self) -> list[Record]:
        records, classes = _build_source(self.source)
        self._metainfo['classes'] = tuple(classes)
        return [dict(r, img=np.ascontiguousarray(r['img'][..., ::-1])) for r in records]


@DATASETS.register_module()
class StanfordDogs(LabelledImages):
    """The official ``Images`` folder, with ``train_list.mat`` and ``test_list.mat`` beside it."""

    def __init__(self, data_root: str, split: str = 'train', **options: Any) -> None:
        super().__init__(ann_file=f'{split}_list.mat', data_root=data_root, **options)

    def load_data_list(self) -> list[Record]:
        from scipy.io import loadmat  # Slow to import, and only this needs it.

        if not Path(str(self.ann_file)).is_file():
            raise InputError(f'{self.ann_file} is missing; it comes from the set\'s "lists.tar"')
        lists = loadmat(self.ann_file, squeeze_me=True)
        files = {str(file): int(n) - 1 for file, n in zip(lists['file_list'], lists['labels'])}
        breeds = {label: Path(file).parent.name.partition('-')[2] for file, label in files.items()}
        self._metainfo['classes'] = tuple(breeds[label] for label in sorted(breeds))
        images = Path(str(self.data_root), 'Images')
        return [dict(img_path=str(images / file), gt_label=label) for file, label in files.items()]
