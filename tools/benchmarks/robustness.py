"""Checks too slow for the suite, on generated data: python robustness.py kills|scale"""

import os
import random
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

from mmhybrid.data.shapes import make_shapes

COMMAND = [sys.executable, '-m', 'mmhybrid']
TRAIN = [*COMMAND, 'train', 'yolov3-tiny_b-cat_voc07']


def kills(scratch: Path, count: int = 20) -> None:
    """Kill one run again and again, then compare its result with an unbroken run's."""
    rng, work = random.Random(0), scratch / 'killed'
    data = make_shapes(scratch / 'data', train=16, test=4, side=64)
    train = [*TRAIN, f'--data={data}', '--size=32', '--epochs=30']
    subprocess.run([*train, f'--work-dir={scratch / "unbroken"}'], check=True, capture_output=True)
    train += [f'--work-dir={work}', '--resume']
    while_saving = 0
    for kill in range(count):
        with subprocess.Popen(train, stdout=subprocess.PIPE, text=True) as process:
            assert any(line.startswith('epoch') for line in process.stdout or ()), 'no resume'
            time.sleep(rng.uniform(0, 1.5 if kill % 2 else 0.5))
            assert process.poll() is None, 'the run ended before it was killed'
            process.kill()
        while_saving += any(work.glob('.epoch_*.partial'))
    subprocess.run(train, check=True, capture_output=True)

    from mmhybrid.engine.model_file import read_checkpoint

    a, b = (read_checkpoint(f / 'final.pth')['state_dict'] for f in (work, scratch / 'unbroken'))
    same = all(a[name].equal(b[name]) for name in b)
    print(f'{count} kills, {while_saving} leaving a half-saved file; same final weights: {same}')


def _measured(command: list[str], cwd: Path) -> str:
    with subprocess.Popen(command, cwd=cwd, stdout=subprocess.PIPE, text=True) as process:
        said = [line.strip() for line in process.stdout or () if 'GiB' in line]
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    seconds = usage.ru_utime + usage.ru_stime
    return ' '.join([f'{seconds:.1f} CPU seconds, peak {usage.ru_maxrss / 2**20:.2f} GiB.', *said])


def scale(scratch: Path) -> None:
    """Checking time and training memory at 5,000 and 50,000 images."""
    source = make_shapes(scratch / 'source', train=100, test=1)
    for count in (5_000, 50_000):
        for index in range(count + 1):
            split, stem = ('test', 100) if index == count else ('train', index % 100)
            (folder := scratch / str(count) / split).mkdir(parents=True, exist_ok=True)
            for path in source.glob(f'*/{stem:06}.*'):
                (folder / f'{index}{path.suffix}').hardlink_to(path)
        print(f'check {count}:', _measured([*COMMAND, 'data', 'check', str(count)], scratch))
    short = ['--epochs=1', '--cfg-options', 'train_dataloader.num_batch_per_epoch=6']
    print('train 50000, 6 steps:', _measured([*TRAIN, '--data=50000', *short], scratch))


if __name__ == '__main__':
    with TemporaryDirectory() as folder:
        {'kills': kills, 'scale': scale}[sys.argv[1]](Path(folder))
