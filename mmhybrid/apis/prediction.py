"""Predicting on images, folders and videos, one batch in memory at a time."""

import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from itertools import count, islice
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from mmhybrid.core import images
from mmhybrid.core.annotations.tree import walk
from mmhybrid.core.errors import InputError
from mmhybrid.core.files import staged
from mmhybrid.core.postprocess import Detections
from mmhybrid.core.progress import progress, threaded
from mmhybrid.deploy.predictor import SCORE_THRESHOLD, Predictor
from mmhybrid.evaluation import drawing

VIDEO_SUFFIXES = frozenset({'.mp4', '.m4v', '.mov', '.avi', '.mkv', '.webm', '.mpg', '.mpeg'})
Entry = dict[str, Any]


@dataclass
class Outcome:
    done: int = 0
    failures: list[str] = field(default_factory=list)


def is_video(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES


def find_inputs(inputs: Sequence[str | Path], out: Path | None = None) -> dict[Path, Path]:
    """Each file to read, with its name under the folder that it was found in."""
    names: dict[Path, Path] = {}
    for given in map(Path, inputs):
        if not given.is_dir():
            names[given] = Path(given.name)
            continue
        if out and out.resolve() == given.resolve():
            raise InputError(f'--out is the input folder {given}; choose another')
        own_output = out.resolve() if out and given.resolve() in out.resolve().parents else None
        for path in walk(given):
            wanted = path.suffix.lower() in images.SUFFIXES or is_video(path)
            if wanted and not (own_output and own_output in path.resolve().parents):
                names[path] = path.relative_to(given)
    if not names:
        raise InputError(f'there are no images or videos in {", ".join(map(str, inputs))}')
    return names


def _plan(inputs: Sequence[str | Path], out: Path | None) -> dict[Path, Path | None]:
    """Each file to read, and where its picture goes: never over another's, or over an input."""
    names = find_inputs(inputs, out)
    if out is None:
        return dict.fromkeys(names)
    taken = {str(path.resolve()).lower() for path in names}
    plan: dict[Path, Path | None] = {}
    for path, name in names.items():
        suffix = '.mp4' if is_video(path) else '.png' if name.suffix.lower() == '.png' else '.jpg'
        for number in count(1):
            stem = name.stem if number == 1 else f'{name.stem}-{number}'
            target = out / name.parent / f'{stem}{suffix}'
            beside_input = number == 1 and target.parent.resolve() == path.parent.resolve()
            if not beside_input and (key := str(target.resolve()).lower()) not in taken:
                break
        taken.add(key)
        plan[path] = target
    return plan


@dataclass
class _Job:
    predictor: Predictor
    score_thr: float

    def _entry(self, path: Path, image: np.ndarray, result: Any, **extra: int) -> Entry:
        key = 'detections' if self.predictor.card.detects else 'classes'
        size = dict(width=image.shape[1], height=image.shape[0])
        return {'image': str(path), **extra, **size, key: result.to_json(self.predictor.classes)}

    def _draw(self, image: np.ndarray, result: Any) -> np.ndarray:
        if isinstance(result, Detections):
            return drawing.draw_boxes(image, result, self.predictor.classes)
        text = f'{self.predictor.classes[result.label]} {result.scores.max():.2f}'
        return drawing.draw_caption(image, text, result.label)

    def stills(self, plan: dict[Path, Path | None]) -> Iterator[Entry]:
        def read(path: Path) -> tuple[Path, np.ndarray | InputError]:
            try:
                return path, images.read_image(path)
            except InputError as error:
                return path, error

        loaded = threaded(read, plan, ahead=4)
        while batch := list(islice(loaded, self.predictor.batch_size)):
            readable = [image for _, image in batch if isinstance(image, np.ndarray)]
            results = iter(self.predictor(readable, self.score_thr))
            for path, image in batch:
                if isinstance(image, InputError):
                    yield dict(image=str(path), error=str(image))
                    continue
                result = next(results)
                if target := plan[path]:
                    images.write_image(target, self._draw(image, result))
                yield self._entry(path, image, result)

    def video(self, path: Path, target: Path | None) -> Iterator[Entry]:
        with ExitStack() as stack:
            capture, writer, number = cv2.VideoCapture(), None, 0
            stack.callback(capture.release)
            if path.is_file():
                capture.open(str(path.absolute()))
            frames = iter(lambda: capture.read(), None)
            while batch := [f for ok, f in islice(frames, self.predictor.batch_size) if ok]:
                for frame, result in zip(batch, self.predictor(batch, self.score_thr)):
                    if target and writer is None:
                        stage = stack.enter_context(staged(target.parent, target.name))
                        codec, rate = cv2.VideoWriter.fourcc(*'mp4v'), capture.get(cv2.CAP_PROP_FPS)
                        size = frame.shape[1], frame.shape[0]
                        writer = cv2.VideoWriter(str(stage / target.name), codec, rate or 25, size)
                        stack.callback(writer.release)
                    if writer is not None:
                        writer.write(self._draw(frame, result))
                    yield self._entry(path, frame, result, frame=number)
                    number += 1
            if not number:
                yield dict(image=str(path), error='not found, or not a video that can be read')


def predict(
    predictor: Predictor,
    inputs: Sequence[str | Path],
    out: Path | None = None,
    json_file: Path | None = None,
    score_thr: float = SCORE_THRESHOLD,
    report: Callable[[Entry], None] | None = None,
) -> Outcome:
    """Draw results under ``out`` and list them in ``json_file``. A bad file stops no other."""
    plan, job, outcome = _plan(inputs, out), _Job(predictor, score_thr), Outcome()
    stills = {path: target for path, target in plan.items() if not is_video(path)}

    def entries() -> Iterator[Entry]:
        yield from job.stills(stills)
        for path in filter(is_video, plan):
            yield from job.video(path, plan[path])

    with ExitStack() as stack:
        file = None
        if json_file is not None:
            stage = stack.enter_context(staged(json_file.parent, json_file.name))
            opened = (stage / json_file.name).open('w', encoding='utf-8', errors='backslashreplace')
            file = stack.enter_context(opened)
        total = len(plan) if len(stills) == len(plan) else None
        for index, entry in enumerate(progress(entries(), 'Predicting', total=total)):
            if 'error' in entry:
                outcome.failures.append(f'{entry["image"]}: {entry["error"]}')
            else:
                outcome.done += 1
                if report:
                    report(entry)
            if file:
                file.write((',\n' if index else '[\n') + json.dumps(entry, ensure_ascii=False))
        if file:
            file.write('\n]\n')
    return outcome
