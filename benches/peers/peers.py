"""Times the Python peers. Answers each description on standard input with a line of JSON.

Each peer imports its own packages, because they do not all live in one environment.
"""

import json
import os
import sys
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import numpy as np
from timing import best_time

Description = dict[str, Any]
Timed = tuple[float, list[float]]


def matrix(work: Description) -> tuple[Any, np.ndarray]:
    return np.fromfile(work["x"]).reshape(work["n"], work["p"]), np.fromfile(work["y"])


def arrays(work: Description) -> dict[str, Any]:
    """The arguments of an estimator's `fit`."""
    import polars as pl
    from scipy import sparse

    extras = {"sample_weight": "weights", "offset": "offset"}
    extras = {key: name for key, name in extras.items() if name in work}
    if "csv" not in work:
        x, y = matrix(work)
        layouts = {"sparse": sparse.csr_matrix, "column-major": np.asfortranarray}
        x = layouts.get(work["task"], np.asarray)(x)
        return {"X": x, "y": y} | {k: np.fromfile(work[v]) for k, v in extras.items()}
    factors = work.get("factors", [])
    kinds = dict.fromkeys(factors, pl.Categorical)
    table = pl.read_csv(work["csv"], schema_overrides=kinds)
    if factors:
        x = table.select(work["numbers"] + factors).to_pandas()
        for name in factors:
            x[name] = x[name].cat.reorder_categories(sorted(x[name].cat.categories))
    else:
        x = table.select("^x.*$").to_numpy()
    named = {"y": "y", **extras}.items()
    return {"X": x} | {key: table[name].cast(float).to_numpy() for key, name in named}


def time_on(work: Description, call: Callable[..., Any]) -> tuple[float, Any]:
    """Times a call on the arrays, and the reading of them if they come from a file."""
    data = None if "from_file" in work else arrays(work)
    return best_time(lambda: call(**(data or arrays(work))), work["window"])


def coefficients(fit: Any) -> list[float]:
    """Those of a multinomial model are against its first class."""
    rows = np.column_stack([np.ravel(fit.intercept_), np.atleast_2d(fit.coef_)])
    return (rows[1:] - rows[0] if len(rows) > 1 else rows).ravel().tolist()


def scikit_learn(work: Description) -> Timed:
    import polars as pl
    from sklearn import linear_model, pipeline, preprocessing

    # It has no plain gradient descent; the averaged stochastic one is the nearest.
    first_order = {"gradient-descent": "sag", "lbfgs": "lbfgs"}
    task = work["task"]
    solver = first_order.get(task, "newton-cholesky")
    options = {"solver": solver, "tol": 1e-4 if solver == "sag" else 1e-8}
    model = {
        "poisson": linear_model.PoissonRegressor(alpha=0, **options),
        "gamma": linear_model.GammaRegressor(alpha=0, **options),
    }.get(work["family"], linear_model.LogisticRegression(C=np.inf, **options))

    if task in first_order:
        # These do not converge on columns in assorted units.
        scaler = preprocessing.StandardScaler()
        seconds, _ = time_on(work, pipeline.make_pipeline(scaler, model).fit)
        model.coef_ /= scaler.scale_
        model.intercept_ -= model.coef_ @ scaler.mean_
        return seconds, coefficients(model)
    if task.startswith("predict"):

        def predict(X: np.ndarray, y: np.ndarray) -> np.ndarray:
            means = model.predict_proba(X[:1] if task == "predict-one" else X)[:, 1]
            if "out" in work:
                pl.DataFrame({"mean": means}).write_csv(work["out"])
            return means

        model.fit(*matrix(work))
        seconds, means = time_on(work, predict)
        return seconds, means[:100].tolist()
    seconds, fit = time_on(work, model.fit)
    return seconds, coefficients(fit)


def glum(work: Description) -> Timed:
    from glum import GeneralizedLinearRegressor

    family = work["family"].replace("(", " (")
    options = {"family": family, "alpha": 0, "drop_first": True}
    seconds, fit = time_on(
        work, lambda **data: GeneralizedLinearRegressor(**options).fit(**data)
    )
    return seconds, coefficients(fit)


def adelie(work: Description) -> Timed:
    """adelie does not standardise, so that is done for it, off the clock."""
    import adelie

    x, y = matrix(work)
    centre, spread = x.mean(axis=0), x.std(axis=0)
    z = np.asfortranarray((x - centre) / spread)
    options = {"lmda_path": np.fromfile(work["penalties"]), "early_exit": False}

    def run(threads: int) -> tuple[float, Any]:
        return best_time(
            lambda: adelie.grpnet(
                z,
                adelie.glm.binomial(y),
                alpha=work["l1_ratio"],
                n_threads=threads,
                progress_bar=False,
                **options,
            ),
            work["window"],
        )

    seconds, path = min(map(run, {1, os.cpu_count() or 1}), key=lambda timed: timed[0])
    slopes = path.betas[-1].toarray().ravel() / spread
    return seconds, np.append(path.intercepts[-1] - centre @ slopes, slopes).tolist()


if __name__ == "__main__":
    peers = {"scikit-learn": scikit_learn, "glum": glum, "adelie": adelie}
    for work in map(json.loads, sys.stdin):
        seconds, values = peers[work["contestant"]](work)
        result = {"seconds": seconds, "values": values}
        print(json.dumps(result | {"version": version(work["contestant"])}), flush=True)
