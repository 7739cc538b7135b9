"""Fitting anchors to a data set's boxes."""

import numpy as np

MAX_SIDE_RATIO = 3.0


def coverage(sizes: np.ndarray, anchors: np.ndarray) -> float:
    """The share of box ``sizes`` (N, 2) whose sides are both within 3x of some anchor's."""
    distance = np.abs(np.log(sizes[:, None] / anchors.reshape(-1, 2))).max(-1)
    return float((distance.min(-1) < np.log(MAX_SIDE_RATIO)).mean())


def fit_anchors(sizes: np.ndarray, levels: int = 2, per_level: int = 3) -> list[list[list[int]]]:
    """K-means on the logarithms of box ``sizes`` (N, 2). The finest level comes first."""
    from scipy.cluster.vq import kmeans

    rng = np.random.default_rng(0)
    # Training rescales boxes, so the anchors should span that range too. The jitter also keeps
    # them apart when all boxes are alike.
    samples = np.log(rng.choice(sizes, 5000)) + rng.uniform(-0.4, 0.4, (5000, 1))
    count = levels * per_level
    by_area = samples[samples.sum(1).argsort()]
    start = np.stack([part.mean(0) for part in np.array_split(by_area, count)])
    centres = np.resize(kmeans(samples, start)[0], (count, 2))
    anchors = np.exp(centres[centres.sum(1).argsort()]).round().clip(min=2).astype(int)
    return anchors.reshape(levels, per_level, 2).tolist()
