"""The files under a data folder, and which image belongs to which label file."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from ..errors import InputError
from ..images import SUFFIXES

MAX_FILES = 5_000_000
_SKIPPED = ('.', '__MACOSX', 'work_dirs')
_MASK_FOLDER = re.compile('segmentation|mask')


def fold(text: str) -> str:
    """Names compare without letter case, and without macOS's other spelling of accents."""
    return unicodedata.normalize('NFC', text).casefold()


def name_parts(name: str) -> tuple[str, ...]:
    """A file name from a label or list as folded folders and a stem."""
    path = PurePosixPath(fold(name.strip().replace('\\', '/')))
    return (*path.parts[:-1], path.stem if path.suffix in {*SUFFIXES, '.xml'} else path.name)


def walk(root: Path) -> Iterator[Path]:
    """Every file that is not hidden, in a fixed order, through links but not round their loops."""
    count = 0
    above: dict[str, set[str]] = {str(root): set()}
    for folder, folders, files in os.walk(root, followlinks=True):
        real, ancestors = os.path.realpath(folder), above.pop(folder)
        if real in ancestors:
            folders.clear()
            continue
        folders[:] = sorted(name for name in folders if not name.startswith(_SKIPPED))
        above |= {os.path.join(folder, name): ancestors | {real} for name in folders}
        if (count := count + len(files)) > MAX_FILES:
            raise InputError(f'{root} holds over {MAX_FILES:,} files, which is the limit')
        parent = Path(folder)
        yield from (parent / name for name in sorted(files) if not name.startswith('.'))


class Tree:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.by_suffix: dict[str, list[Path]] = defaultdict(list)
        self.images: list[Path] = []
        self._by_stem: dict[str, list[Path]] = defaultdict(list)
        for path in walk(root):
            if path.suffix.lower() not in SUFFIXES:
                self.by_suffix[path.suffix.lower()].append(path)
            else:
                self._by_stem[fold(path.stem)].append(path)
                if not self._is_mask(path):
                    self.images.append(path)

    def folders(self, path: Path) -> tuple[str, ...]:
        """The folded names of the folders between the root and a file."""
        return tuple(map(fold, path.parts[len(self.root.parts) : -1]))

    def _is_mask(self, image: Path) -> bool:
        """VOC and CVAT keep a PNG mask under each image's own name."""
        return image.suffix == '.png' and any(map(_MASK_FOLDER.match, self.folders(image)[-1:]))

    def images_for(self, name: str, label_file: Path) -> list[Path]:
        """The images called ``name`` that lie nearest to ``label_file``. Several is a tie."""
        *folders, stem = name_parts(name)
        candidates = self._by_stem.get(stem, [])
        if len(candidates) < 2:
            return candidates
        near = {*self.folders(label_file), *folders}
        hint = fold(label_file.stem)  # As in instances_train2017.json and train2017/.
        file_name = name.strip().replace('\\', '/').rpartition('/')[2]

        def rank(image: Path) -> tuple[int, ...]:
            own = set(self.folders(image))
            return (
                not self._is_mask(image),
                len(own & near) + any(folder in hint for folder in own),
                image.name == file_name,
                image.stem == file_name,
                image.parent == label_file.parent,
                bool(own & {'images', 'jpegimages'}),
            )

        best = max(map(rank, candidates))
        return [image for image in candidates if rank(image) == best]
