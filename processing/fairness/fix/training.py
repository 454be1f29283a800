"""Linear models, trained with a growing penalty on the difference between groups' scores."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit

from processing.fairness.fix.penalties import PENALTIES, Family, Graded, unfairness

WEAKEST, STRONGEST = 0.03, 100.0  # the penalty's weight, from barely felt to overruling the loss
ITERATIONS = 200


def _logistic(margins: np.ndarray, signs: np.ndarray) -> Graded:
    agreement = signs * margins
    loss = np.maximum(-agreement, 0) + np.log1p(np.exp(-abs(agreement)))
    return float(loss.mean()), -signs * expit(-agreement) / len(signs)


def _svm(margins: np.ndarray, signs: np.ndarray) -> Graded:
    """The squared hinge, which unlike the plain one has a gradient everywhere."""
    short = np.maximum(1 - signs * margins, 0)
    return float((short**2).mean()), -2 * signs * short / len(signs)


LOSSES = {"logistic": _logistic, "svm": _svm}


def train_path(
    matrix: sparse.csr_array,
    outcomes: np.ndarray,
    strengths: Sequence[float] = (0.0,),
    families: Sequence[Family] = (),
    model: str = "logistic",
    penalty: str = "histogram",
) -> Iterator[np.ndarray]:
    """Weights, the intercept last, for each of the rising strengths. Each starts from the last.

    They are rescaled so that the logistic function of the margin estimates a probability.
    """
    signs, transposed = 2.0 * outcomes - 1, matrix.T.tocsr()
    # L-BFGS converges far sooner when a rare value's weight moves as freely as a common one's.
    stretch = np.r_[1 / np.sqrt((transposed**2).mean(axis=1) + 20 / len(signs)), 1]
    means = matrix.mean(axis=0)

    def unpack(point: np.ndarray) -> np.ndarray:
        weights = point * stretch
        weights[-1] -= means @ weights[:-1]
        return weights

    def objective(point: np.ndarray, weight: float) -> Graded:
        weights = unpack(point)
        slopes = weights[:-1]
        margins = matrix @ slopes + weights[-1]
        value, pull = LOSSES[model](margins, signs)
        if weight:
            unfair, push = unfairness(margins, families, PENALTIES[penalty])
            value, pull = value + weight * unfair, pull + weight * push
        gradient = np.r_[transposed @ pull - means * pull.sum() + slopes / len(signs), pull.sum()]
        return value + slopes @ slopes / (2 * len(signs)), gradient * stretch

    point = np.zeros(len(stretch))
    for strength in strengths:
        weight = WEAKEST * (STRONGEST / WEAKEST) ** strength if strength else 0.0
        settings = {"maxiter": ITERATIONS, "ftol": 1e-8}
        point = minimize(objective, point, (weight,), "L-BFGS-B", True, options=settings).x
        weights = unpack(point)
        slope, intercept = _platt(matrix @ weights[:-1] + weights[-1], signs)
        yield np.r_[slope * weights[:-1], slope * weights[-1] + intercept]


def _platt(margins: np.ndarray, signs: np.ndarray) -> np.ndarray:
    def objective(point: np.ndarray) -> Graded:
        value, pull = _logistic(point[0] * margins + point[1], signs)
        return value, np.array([(pull * margins).sum(), pull.sum()])

    bounds = [(0.1, 10), (None, None)]  # keeps the order of scores, and keeps them apart
    return minimize(objective, [1.0, 0.0], jac=True, method="L-BFGS-B", bounds=bounds).x
