"""Out-of-fold logits in seconds: a trained model's own, plus a linear correction for this set."""

import numpy as np
from scipy.optimize import minimize

from fer_ros.learning.cleaning.posterior import even_noise, noisy_loss
from fer_ros.learning.cleaning.verdict import Doubles
from fer_ros.learning.datasets.samples import Labels, Mask

_PENALTY = 2.0  # Keeps the correction small where the images are few.
_BIAS_INPUT = 3.0  # Large, so that the penalty hardly holds the class priors back.
_ASSUMED_NOISE = 0.1  # With it, a label that is plainly wrong has little pull.
_STEPS = 60


def adapted_logits(features: Doubles, logits: Doubles, given: Labels, folds: list[Mask]) -> Doubles:
    """From N×D features, N×K logits and N labels below K, to N×K logits."""
    centred = features - features.mean(0)
    centred /= np.sqrt((centred**2).sum(1).mean()) + 1e-9
    inputs = np.c_[centred, np.full(len(centred), _BIAS_INPUT)]
    likelihoods = even_noise(logits.shape[1], _ASSUMED_NOISE)[given]
    adapted = logits.copy()
    for held in folds:
        adapted[held] += inputs[held] @ _correction(
            inputs[~held], logits[~held], likelihoods[~held]
        )
    return adapted


def _correction(inputs: Doubles, logits: Doubles, likelihoods: Doubles) -> Doubles:
    shape = inputs.shape[1], logits.shape[1]

    def loss(weights: Doubles) -> tuple[float, Doubles]:
        value, slope = noisy_loss(logits + inputs @ weights.reshape(shape), likelihoods)
        value += _PENALTY * float(weights @ weights) / 2
        return value, (inputs.T @ slope).ravel() + _PENALTY * weights

    start = np.zeros(shape).ravel()
    fit = minimize(loss, start, jac=True, method="L-BFGS-B", options={"maxiter": _STEPS})
    return np.asarray(fit.x.reshape(shape))
