"""Reading users' files within limits, and writing ours whole or not at all."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .errors import InputError

MB = 2**20


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if not path.is_file():
            raise InputError('not found, or not an ordinary file')
        if (size := path.stat().st_size) > limit:
            raise InputError(f'{size / MB:.0f} MB is over the limit of {limit // MB} MB')
        return path.read_bytes()
    except OSError as error:
        raise InputError(f'cannot be read: {error.strerror}') from error


def read_text(path: Path, limit: int = 64 * MB) -> str:
    try:
        text = read_bytes(path, limit).decode('utf-8-sig')
    except UnicodeDecodeError:
        text = '\0'
    if '\0' in text:
        raise InputError('not UTF-8 text; save it again as UTF-8')
    return text


def read_lines(path: Path) -> list[str]:
    """The lines that are not blank, stripped."""
    return [line.strip() for line in read_text(path).splitlines() if line.strip()]


@contextmanager
def about(subject: object) -> Iterator[None]:
    """Put the name of a file or field before the message of any InputError raised inside."""
    try:
        yield
    except InputError as error:
        raise InputError(f'{subject}: {error}') from error


@contextmanager
def staged(folder: Path, name: str) -> Iterator[Path]:
    """Give an empty folder whose files move into ``folder`` only if the block succeeds.

    ``name`` is the main file's. A stage that a killed process left is cleared by the next.
    """
    stage = folder / f'.{name}.partial'
    shutil.rmtree(stage, ignore_errors=True)
    stage.mkdir(parents=True)
    try:
        yield stage
        files = sorted(stage.iterdir())
        for file in files:
            with file.open('rb+') as handle:
                os.fsync(handle.fileno())
        for file in files:
            file.replace(folder / file.name)
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def write_bytes(path: Path, content: bytes | memoryview) -> None:
    with staged(path.parent, path.name) as stage:
        (stage / path.name).write_bytes(content)


def write_json(path: Path, content: Any) -> None:
    text = json.dumps(content, indent=1, ensure_ascii=False, allow_nan=False)
    write_bytes(path, f'{text}\n'.encode(errors='backslashreplace'))
