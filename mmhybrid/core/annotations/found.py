"""What a format's reader finds in a folder, before any image is opened."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from .records import Item, Labels, Problem, error


@dataclass
class Found:
    format: str
    items: list[Item] = field(default_factory=list)
    classes: tuple[str, ...] = ()  # In order, if the format declares them.
    problems: list[Problem] = field(default_factory=list)

    def add(self, images: list[Path], source: Path, parse: Callable[[], Labels], name: str) -> None:
        if len(images) > 1:
            message = f'fits several images: {images[0]} and {images[1]}'
            self.problems.append(error(source, 'image', message, 'ambiguous'))
        self.items.append(Item(images[0] if images else None, source, parse, name))
