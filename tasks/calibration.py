"""Temperature scaling: one number that makes a model's confidence match how often it is right."""

import numpy as np

IMPOSSIBLE = -1e4
"""The logit of a class that had no training image. It is finite, so that arithmetic on it stays quiet."""

_MOST_LOGITS = 500_000


def softmax(logits: np.ndarray) -> np.ndarray:
    weights = np.exp(logits - logits.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def rule_out(logits: np.ndarray, absent: np.ndarray) -> np.ndarray:
    """The logits, with the best at 0 and no chance left for the `absent` classes."""
    best = logits[:, ~absent].max(axis=1, keepdims=True)
    return np.where(absent, IMPOSSIBLE, logits - best)


def fit_temperature(logits: np.ndarray, labels: np.ndarray) -> float:
    """The T for which `softmax(logits / T)` makes the labels likeliest.

    On a set with no mistakes the likeliest T is 0, which claims certainty. So, as in Platt scaling, the
    targets are softened by the rule of succession: n right answers earn a confidence of (n + 1) / (n + 2).
    """
    step = max(1, logits.size // _MOST_LOGITS)
    logits, labels = logits[::step].astype(np.float64), labels[::step]
    gaps = logits - logits.max(axis=1, keepdims=True)
    if not gaps.any():
        return 1.0
    rows = np.arange(len(labels))
    own = gaps[rows, labels]
    rivals = gaps.copy()
    rivals[rows, labels] = -np.inf
    doubt = 1 / (len(labels) + 2)
    target = np.mean((1 - doubt) * own + doubt * rivals.max(axis=1))

    # The likelihood peaks where the logit that the model expects equals the target's, and that falls with T.
    scale = np.log(-np.median(gaps[gaps < 0]))
    low, high = scale - 10, scale + 6
    for _ in range(16):
        middle = (low + high) / 2
        expected = np.vdot(softmax(gaps / np.exp(middle)), gaps) / len(labels)
        low, high = (middle, high) if expected > target else (low, middle)
    return float(np.exp((low + high) / 2))
