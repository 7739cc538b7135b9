"""Training a classifier on the fast path, and on MMPreTrain's pipeline under the stock runner."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import trainers

from mmhybrid.apis.configs import use_data
from mmhybrid.core.progress import cores
from mmhybrid.engine import hardware, settings


def main() -> None:
    on_gpu = hardware.choose_device().type == 'cuda'
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('config', nargs='?', default='cirnet-small_cifar10')
    parser.add_argument('--data', help="a folder for each class; by default the config's own data")
    parser.add_argument('--batch-size', type=int, default=128)
    parser.add_argument('--every', type=int, default=100 if on_gpu else 1, help='steps a mark')
    parser.add_argument('--marks', type=int, default=10)
    arguments = parser.parse_args()
    cfg = settings.load_config(arguments.config)
    if arguments.data:
        use_data(cfg, arguments.data)
    for part in settings.dicts_in(cfg.train_dataloader):
        if 'data_root' in part:
            part.data_root = str(Path(part.data_root).absolute())
    peer = settings.load_config(cfg)
    peer.pop('runner_type')
    peer.default_hooks, peer.train_cfg.val_interval = {}, 1
    peer.train_dataloader.num_workers = cores()
    counts = arguments.batch_size, arguments.every
    with TemporaryDirectory() as folder:
        ours = trainers.stock_train(cfg, Path(folder, 'ours.py'), *counts)
        jobs = {
            'ours, train.py': ours,
            'ours, mmhybrid train': trainers.our_train(ours[-1]),
            'stock pipeline': trainers.stock_train(peer, Path(folder, 'stock.py'), *counts),
        }
        trainers.compare(jobs, counts[0] * counts[1], arguments.marks, Path(folder))


if __name__ == '__main__':
    main()
