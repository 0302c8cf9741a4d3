"""Logistic regression with sample weights and L2 regularisation. `c` is the inverse of its strength."""

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit, log_softmax

Doubles = NDArray[np.float64]


def fit_binary(
    inputs: Doubles, labels: ArrayLike, sample_weights: ArrayLike, c: float
) -> tuple[Doubles, float]:
    """The weights and the intercept, for a few dense columns. The intercept is not regularised."""
    design = np.column_stack([inputs, np.ones(len(inputs))])
    is_positive = np.asarray(labels, np.float64)
    costs = c * np.asarray(sample_weights, np.float64)
    penalties = np.append(np.ones(inputs.shape[1]), 0)

    def loss_and_gradient(weights: Doubles) -> tuple[float, Doubles]:
        scores = design @ weights
        log_losses = np.logaddexp(0, scores) - is_positive * scores
        errors = expit(scores) - is_positive
        loss = costs @ log_losses + penalties @ weights**2 / 2
        return loss, design.T @ (costs * errors) + penalties * weights

    def hessian(weights: Doubles) -> Doubles:
        chances = expit(design @ weights)
        curvatures = costs * chances * (1 - chances)
        return np.asarray((design.T * curvatures) @ design + np.diag(penalties))

    start = np.zeros(design.shape[1])
    weights = minimize(loss_and_gradient, start, jac=True, hess=hessian, method="trust-exact").x
    return weights[:-1], float(weights[-1])


def fit_multinomial(
    inputs: csr_array, labels: NDArray[np.integer], sample_weights: ArrayLike, c: float
) -> Doubles:
    """A column of weights for each class, and no intercept. The classes count from 0."""
    is_label = np.eye(labels.max() + 1)[labels]
    total = np.sum(sample_weights, dtype=np.float64)
    shares = np.asarray(sample_weights)[:, None] / total
    strength = 1 / (c * total)
    shape = (inputs.shape[1], is_label.shape[1])

    def loss_and_gradient(flat_weights: Doubles) -> tuple[float, Doubles]:
        weights = flat_weights.reshape(shape)
        log_chances = log_softmax(inputs @ weights, axis=1)
        errors = np.exp(log_chances) - is_label
        loss = strength * np.sum(weights**2) / 2 - np.sum(shares * is_label * log_chances)
        gradient = inputs.T @ (shares * errors) + strength * weights
        return float(loss), gradient.ravel()

    options = {"maxiter": 300, "maxls": 50, "gtol": 1e-4, "ftol": 1e-14}
    fitted = minimize(
        loss_and_gradient, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=options
    )
    return np.asarray(fitted.x.reshape(shape))
