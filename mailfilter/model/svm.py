"""Two solvers for a linear SVM with squared hinge loss, whose samples start with a margin of their own.

Both find the coefficients w that minimise

    |w|² / 2  +  the sum over the samples of  sample weight * max(0, shortfall - features @ w)²

A sample's shortfall is what its margin lacks of 1 when w is 0. Its features are already multiplied by its
label, which is 1 or -1.

scikit-learn's LinearSVC cannot start from given margins. With them as one more column, it missed twice the
spam on present-day mail, and 20,000 lessons took 1.7 times as long and twice the memory.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, minimize
from scipy.sparse import csr_array

from mailfilter.model.table import Floats

Doubles = NDArray[np.float64]

# These trade the solvers' time against how near they come to the optimum.
_NEWTON_STEPS = 15
_LBFGS_OPTIONS = {"maxfun": 25, "maxcor": 5, "gtol": 0.005}


def solve_primal(features: Floats, shortfalls: Floats, sample_weights: Floats) -> Floats:
    """The coefficients of a few dense features, by Newton's method.

    Each step is a ridge regression on the active samples: those whose margin is still short.
    """
    feature_count = features.shape[1]
    coefficients: NDArray[np.floating] = np.zeros(feature_count)
    was_active = np.empty(0, np.bool_)
    for _ in range(_NEWTON_STEPS):
        is_active = features @ coefficients < shortfalls
        if np.array_equal(is_active, was_active):
            break
        active = features[is_active]
        weighted = active.T * (2 * sample_weights[is_active])
        hessian = weighted @ active + np.eye(feature_count)
        coefficients = np.linalg.solve(hessian, weighted @ shortfalls[is_active])
        was_active = is_active
    return coefficients.astype(np.float32)


def solve_dual(
    sparse_features: csr_array,
    dense_features: Floats,
    shortfalls: Floats,
    sample_weights: Floats,
    first_guess: Floats,
) -> Doubles:
    """The dual variable of each sample, by L-BFGS-B. The coefficients are features.T @ these.

    The dual problem is the smaller one here, since there are far more tokens than lessons.
    """
    transposed = sparse_features.T

    def loss_and_gradient(duals: Doubles) -> tuple[float, Doubles]:
        single = duals.astype(np.float32)  # or SciPy would copy the matrix to double precision
        sparse_gains = sparse_features @ (transposed @ single)
        dense_gains = dense_features @ (single @ dense_features)
        slacks = duals / (2 * sample_weights)
        covered = sparse_gains + dense_gains + slacks
        loss = float(duals @ (covered / 2 - shortfalls))
        return loss, covered - shortfalls

    solution = minimize(
        loss_and_gradient, first_guess, jac=True, method="L-BFGS-B", bounds=Bounds(0), options=_LBFGS_OPTIONS
    )
    return np.asarray(solution.x)
