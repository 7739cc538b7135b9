"""From a decoded image to final boxes at batch 1, for our exports and for two peers, in one run.

The peers live in environments of their own: OpenCV 4 for its darknet reader, and Ultralytics, which
is never a dependency. Each is a worker process that times itself while the others wait.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np

SIDE, SCORE, OVERLAP = 416, 0.25, 0.45
Job = Callable[[np.ndarray], object]


def ours(path: str) -> Job:
    import mmhybrid

    return mmhybrid.load(path, 'cpu')


def our_network(path: str) -> Job:
    predictor: Any = ours(path)
    batch = predictor.card.preprocess([np.zeros((SIDE, SIDE, 3), np.uint8)])
    return lambda image: predictor.run(batch)


def opencv(path: str) -> Job:
    reader: Any = cv2.dnn
    model = reader.DetectionModel(
        reader.readNetFromDarknet(str(Path(path).with_suffix('.cfg')), path)
    )
    model.setInputParams(1 / 255, (SIDE, SIDE), swapRB=True)
    return lambda image: model.detect(image, SCORE, OVERLAP)


def ultralytics(format: str) -> Job:
    """Its YOLOv3-Tiny with random weights, so its NMS has nothing to do. That is in its favour."""
    from ultralytics import YOLO

    model = YOLO('yolov3-tiny.yaml')
    format, _, int8 = format.partition('-')
    options = dict(int8=True, data='calibration.yaml') if int8 else {}
    model = YOLO(model.export(format=format, imgsz=SIDE, **options), task='detect')
    return lambda image: model(image, imgsz=SIDE, conf=SCORE, iou=OVERLAP, verbose=False)


def serve(kind: str, argument: str, *paths: str) -> None:
    """For each line read, run on every image and answer with the times."""
    answers = os.fdopen(os.dup(1), 'w', buffering=1)
    os.dup2(2, 1)
    with redirect_stdout(sys.stderr):
        job, images = globals()[kind](argument), [cv2.imread(path) for path in paths]
        for _ in sys.stdin:
            times = []
            for image in [images[0], *images]:
                start = time.perf_counter()
                job(image)
                times.append(1000 * (time.perf_counter() - start))
            print(*times[1:], file=answers)


def prepare(arguments: Any, scratch: Path) -> tuple[dict[str, list[str]], list[str]]:
    import mmhybrid
    from mmhybrid.core.annotations import open_folder

    def export(format: str, **options: Any) -> str:
        folder = scratch / f'{format}{len(options)}'
        return str(mmhybrid.export(arguments.model, folder, format, size=SIDE, **options).path)

    int8 = export('openvino', int8=True, data=arguments.data)
    workers = {
        'ours, OpenVINO int8': [sys.executable, 'ours', int8],
        'the same, network alone': [sys.executable, 'our_network', int8],
        'ours, OpenVINO fp32': [sys.executable, 'ours', export('openvino')],
        'ours, ONNX Runtime fp32': [sys.executable, 'ours', export('onnx')],
        'ours, ncnn fp32': [sys.executable, 'ours', export('ncnn')],
        'ours, PyTorch fp32': [sys.executable, 'ours', str(arguments.model.resolve())],
    }
    if arguments.opencv:
        workers["OpenCV's darknet reader"] = [arguments.opencv, 'opencv', export('darknet')]
    for format in ('openvino-int8', 'openvino', 'onnx') if arguments.ultralytics else ():
        workers[f'Ultralytics, {format}'] = [arguments.ultralytics, 'ultralytics', format]
    paths = [record.image for record in open_folder(arguments.data).read('testing')[0][:10]]
    (scratch / 'images').mkdir()
    for path in paths:
        (scratch / 'images' / path.name).symlink_to(path)
    (scratch / 'calibration.yaml').write_text(
        f'path: {scratch}\ntrain: images\nval: images\nnc: 80\n'
    )
    return workers, list(map(str, paths))


def main() -> None:
    from timing import hardware, offline

    from mmhybrid.evaluation.tables import table

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('model', type=Path, help='a YOLOv3-Tiny checkpoint with the plain Cat')
    parser.add_argument('--data', required=True, help='images to calibrate and to time on')
    parser.add_argument('--opencv', help='a Python that has OpenCV 4')
    parser.add_argument('--ultralytics', help='a Python that has ultralytics and its exporters')
    parser.add_argument('--rounds', type=int, default=4)
    arguments = parser.parse_args()
    with TemporaryDirectory() as scratch, ExitStack() as stack:
        workers, images = prepare(arguments, Path(scratch))
        pipes: dict[str, Any] = dict(stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        times: dict[str, list[float]] = {name: [] for name in workers}
        processes: dict[str, Any] = {}
        for turn in range(arguments.rounds + 1):
            for name, (python, *job) in workers.items():
                if not turn:
                    command = [
                        os.path.abspath(python),
                        os.path.abspath(__file__),
                        'serve',
                        *job,
                        *images,
                    ]
                    started = subprocess.Popen(command, cwd=scratch, env=offline(scratch), **pipes)
                    processes[name] = stack.enter_context(started)
                time.sleep(0.3)  # The last worker's threads stop spinning.
                print(file=processes[name].stdin, flush=True)
                if not (answer := processes[name].stdout.readline().split()):
                    sys.exit(f'{name} failed')
                times[name] += map(float, answer) if turn else ()
    medians = {name: statistics.median(values) for name, values in times.items()}
    base = medians['ours, OpenVINO int8']
    print(f'{hardware()}, {SIDE} pixels, median of {arguments.rounds * len(images)}')
    rows = [(name, f'{value:.1f}', f'{value / base:.2f}') for name, value in medians.items()]
    print(table(('', 'ms', 'times our int8'), *rows))


if __name__ == '__main__':
    serve(*sys.argv[2:]) if sys.argv[1:2] == ['serve'] else main()
