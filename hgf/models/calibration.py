"""Temperature scaling (Guo et al., 2017), on the vote. It never changes which label wins."""

import numpy as np

LOWEST = 0.05
HIGHEST = 20.0


def with_temperature(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    """Soften `(rows, classes)` probabilities by a `temperature` over 1, or sharpen by one under."""
    return np.exp(_log_scaled(probabilities, temperature))


def fit_temperature(probabilities: np.ndarray, classes: np.ndarray) -> float:
    """The temperature at which `probabilities` make the true `classes` likeliest."""
    from scipy.optimize import minimize_scalar  # Prediction starts sooner without it.

    count, width = probabilities.shape
    # Platt's smoothed targets: without them, a small dev set with no error would teach certainty.
    doubt = 1 / (count + 2)
    targets = (1 - doubt) * np.eye(width)[classes] + doubt / width

    def loss(log_temperature: float) -> float:
        return float(-(targets * _log_scaled(probabilities, np.exp(log_temperature))).sum())

    return float(np.exp(minimize_scalar(loss, bounds=np.log([LOWEST, HIGHEST])).x))


def _log_scaled(probabilities: np.ndarray, temperature: float) -> np.ndarray:
    logits = np.log(probabilities.astype(np.float64).clip(min=1e-30))
    scaled = logits / temperature
    return scaled - np.logaddexp.reduce(scaled, axis=1, keepdims=True)
