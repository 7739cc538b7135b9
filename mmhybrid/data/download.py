"""Downloading and unpacking the Pascal VOC archives."""

import filecmp
import hashlib
import shutil
import tarfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

import requests

from mmhybrid.core.errors import InputError
from mmhybrid.core.files import MB, about
from mmhybrid.core.progress import progress

MAX_UNPACKED_BYTES = 8192 * MB
MAX_MEMBERS = 200_000


@dataclass(frozen=True)
class Archive:
    name: str
    md5: str  # The checksums in common use for these files are MD5.
    split: str
    images: int


ARCHIVES = {
    'VOC2007': (
        Archive(
            'VOCtrainval_06-Nov-2007.tar', 'c52e279531787c972589f7e41ab4ae64', 'trainval', 5011
        ),
        Archive('VOCtest_06-Nov-2007.tar', 'b6e924de25625d8de591ea690078ad9f', 'test', 4952),
    ),
    'VOC2012': (
        Archive(
            'VOCtrainval_11-May-2012.tar', '6cd6e144f989b92b3379bac3b3de84fd', 'trainval', 11540
        ),
    ),
}


def official_mirrors(year: str) -> list[str]:
    return [
        f'https://thor.robots.ox.ac.uk/pascal/VOC/{year.lower()}',
        f'http://host.robots.ox.ac.uk/pascal/VOC/{year.lower()}',
        'https://data.pjreddie.com/files',
    ]


def md5(path: Path) -> str:
    digest = hashlib.md5(usedforsecurity=False)
    with path.open('rb') as file:
        while chunk := file.read(MB):
            digest.update(chunk)
    return digest.hexdigest()


def _fetch(url: str, part: Path) -> None:
    """Append what ``part`` still lacks. pooch is not used because it cannot resume."""
    have = part.stat().st_size if part.exists() else 0
    headers = {'Range': f'bytes={have}-'} if have else {}
    with requests.get(url, headers=headers, stream=True, timeout=30) as response:
        if response.status_code == requests.codes.range_not_satisfiable:
            return  # It is all here already, and the checksum will judge it.
        response.raise_for_status()
        have = have if response.status_code == requests.codes.partial_content else 0
        total = have + int(response.headers.get('Content-Length', 0))
        bar = progress(None, part.stem, total=total, initial=have, unit='B', unit_scale=True)
        with bar, part.open('ab' if have else 'wb') as file:
            for chunk in response.iter_content(2**16):
                bar.update(file.write(chunk))
                if file.tell() > MAX_UNPACKED_BYTES:
                    raise requests.RequestException('the download is far larger than the archive')


def download(archive: Archive, mirrors: Sequence[str], folder: Path) -> Path:
    target = folder / archive.name
    if target.exists():
        if md5(target) != archive.md5:
            raise InputError(f'{target} fails its checksum; remove it to download it again')
        return target
    folder.mkdir(parents=True, exist_ok=True)
    part, failures = folder / f'{archive.name}.part', {}
    for url in [f'{mirror.rstrip("/")}/{archive.name}' for mirror in mirrors] * 2:
        try:
            _fetch(url, part)
        except requests.RequestException as error:
            status = getattr(error.response, 'status_code', None)
            failures[url] = f'HTTP {status}' if status else type(error).__name__
            continue
        if md5(part) == archive.md5:
            return part.replace(target)
        part.unlink()
        failures[url] = 'wrong checksum'
    tried = ''.join(f'\n  {url}: {why}' for url, why in failures.items())
    raise InputError(
        f'{archive.name} could not be downloaded.{tried}\nTry again, or use --archive.'
    )


def _extract(archive: Path, stage: Path) -> None:
    total = 0
    with tarfile.open(archive) as tar:
        for index, member in enumerate(progress(tar, f'Unpacking {archive.name}', unit=' files')):
            name = PureWindowsPath(member.name)  # It knows both kinds of slash, and drives.
            if name.anchor or '..' in name.parts or not (member.isfile() or member.isdir()):
                raise InputError(f'refused: {member.name!r} is a link or leaves the folder')
            if (total := total + member.size) > MAX_UNPACKED_BYTES or index >= MAX_MEMBERS:
                raise InputError(
                    f'refused: over the limit of {MAX_UNPACKED_BYTES // MB} MB or '
                    f'{MAX_MEMBERS:,} files'
                )
            if source := tar.extractfile(member):
                target = stage.joinpath(*name.parts)
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open('wb') as file:
                    shutil.copyfileobj(source, file)


def unpack(archive: Path, year: str, devkit: Path) -> int:
    """Add an archive's ``year`` folder to ``devkit``. Return how many differing files were kept."""
    devkit.mkdir(parents=True, exist_ok=True)
    with about(archive), TemporaryDirectory(prefix='.unpacking-', dir=devkit) as stage:
        try:
            _extract(archive, Path(stage))
        except (tarfile.TarError, EOFError) as error:
            raise InputError('not a tar archive, or a truncated one') from error
        if (source := next(Path(stage).rglob(year), None)) is None:
            raise InputError(f'it has no {year} folder')
        kept = 0
        for file in filter(Path.is_file, list(source.rglob('*'))):
            target = devkit / year / file.relative_to(source)
            if target.exists():
                kept += not filecmp.cmp(file, target, shallow=False)
            else:
                target.parent.mkdir(parents=True, exist_ok=True)
                file.replace(target)
    return kept
