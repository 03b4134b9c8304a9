"""The peers of packages solve and glm. Each fastest_ function returns a name and a call that reaches the given accuracy soonest."""

import time
import warnings

import numpy as np
import scipy.sparse.linalg
import scipy.special
import sklearn.decomposition
import sklearn.linear_model


def soonest(attempts, is_accurate):
    """attempts maps a name to calls of rising accuracy. The first accurate call of each is timed."""
    best = (np.inf, None, None)
    for name, calls in attempts.items():
        for call in calls:
            start = time.perf_counter()
            with warnings.catch_warnings(action="ignore"):
                result = call()
            seconds = time.perf_counter() - start
            if seconds > best[0]:
                break
            if is_accurate(result):
                best = (seconds, name, call)
                break
    return best[1:]


def fastest_svds(x, k, values, error):
    def calls(solver):
        return [lambda t=t: scipy.sparse.linalg.svds(x, k, tol=t, solver=solver, rng=1) for t in (1e-3, 1e-4, 1e-6, 0)]

    def is_accurate(result):
        u, s, vt = result
        residual = np.linalg.norm(x.T @ u - vt.T * s, axis=0).max()
        return max(abs(np.sort(s) - np.sort(values)).max(), residual) <= error * s.max()

    return soonest({s: calls(s) for s in ("propack", "arpack", "lobpcg")}, is_accurate)


def arpack_passes(x, k, error):
    """Counts each product with XᵀX as one pass."""
    count = [0]

    def product(v):
        count[0] += 1
        return x.T @ (x @ v)

    normal = scipy.sparse.linalg.LinearOperator((x.shape[1],) * 2, product, dtype=float)
    scipy.sparse.linalg.eigsh(normal, k, tol=error, rng=1)
    return count[0]


def fastest_pca(x, k, values, error):
    def call(solver):
        return [lambda: sklearn.decomposition.PCA(k, svd_solver=solver, copy=True).fit(x).singular_values_]

    solvers = "covariance_eigh", "randomized", "arpack"
    return soonest({s: call(s) for s in solvers}, lambda s: abs(s - values).max() <= error * s.max())


def glm(family, solver, tolerance, rows, penalty, intercept=True):
    options = dict(solver=solver, tol=tolerance, max_iter=10000, fit_intercept=intercept)
    if family == "gaussian":
        return sklearn.linear_model.Ridge(alpha=penalty, **options)
    if family == "poisson":
        return sklearn.linear_model.PoissonRegressor(alpha=penalty / rows, **options)
    return sklearn.linear_model.LogisticRegression(C=1 / penalty, **options)


def fastest_glm(x, y, family, least, error):
    """least is the minimum of Ballast's objective, for a penalty of 1."""

    def is_accurate(model):
        w = model.coef_.ravel()
        z = x @ w + model.intercept_
        if family == "poisson":
            loss = np.exp(z) - y - y * z + scipy.special.xlogy(y, y)
        else:
            loss = np.logaddexp(0, (1 - 2 * y) * z)
        return loss.sum() + w @ w / 2 <= least * (1 + error)

    def calls(solver):
        return [lambda d=d: glm(family, solver, 10.0**-d, len(y), 1).fit(x, y) for d in range(4, 12)]

    solvers = ["lbfgs"] + ["newton-cg"] * (family != "poisson") + ["newton-cholesky"] * (x.shape[1] <= 1000)
    return soonest({s: calls(s) for s in solvers}, is_accurate)
