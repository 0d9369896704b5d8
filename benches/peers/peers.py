"""Times one Python peer: peers.py PEER DESCRIPTION. Prints the result as JSON.

Each peer imports its own packages, because they do not all live in one environment.
"""

import json
import os
import sys
from importlib.metadata import version
from typing import Any

import numpy as np
from timing import best_time

Description = dict[str, Any]
Timed = tuple[float, list[float]]


def matrix(work: Description) -> tuple[np.ndarray, np.ndarray]:
    return np.fromfile(work["x"]).reshape(work["n"], work["p"]), np.fromfile(work["y"])


def scikit_learn(work: Description) -> Timed:
    from sklearn import linear_model

    options = {"solver": "newton-cholesky", "tol": 1e-8}
    model = {
        "binomial": linear_model.LogisticRegression(C=np.inf, **options),
        "poisson": linear_model.PoissonRegressor(alpha=0, **options),
        "gamma": linear_model.GammaRegressor(alpha=0, **options),
    }[work["family"]]
    x, y = matrix(work)
    seconds, fit = best_time(lambda: model.fit(x, y))
    return seconds, np.append(fit.intercept_, fit.coef_).tolist()


def glum(work: Description) -> Timed:
    import polars as pl
    from glum import GeneralizedLinearRegressor

    def read() -> tuple[Any, np.ndarray]:
        kinds = dict.fromkeys(work["factors"], pl.Categorical)
        table = pl.read_csv(work["csv"], schema_overrides=kinds).to_pandas()
        for name in work["factors"]:
            levels = sorted(table[name].cat.categories)
            table[name] = table[name].cat.reorder_categories(levels)
        return table[work["numbers"] + work["factors"]], table["y"].to_numpy(float)

    def run(x: Any, y: np.ndarray) -> Any:
        options = {"family": work["family"], "alpha": 0, "drop_first": True}
        return GeneralizedLinearRegressor(**options).fit(x, y)

    data = read() if "csv" in work else matrix(work)
    seconds, fit = best_time(lambda: run(*(read() if "from_file" in work else data)))
    return seconds, np.append(fit.intercept_, fit.coef_).tolist()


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
                n_threads=threads,
                progress_bar=False,
                **options,
            )
        )

    seconds, path = min(map(run, {1, os.cpu_count() or 1}), key=lambda timed: timed[0])
    slopes = path.betas[-1].toarray().ravel() / spread
    return seconds, np.append(path.intercepts[-1] - centre @ slopes, slopes).tolist()


if __name__ == "__main__":
    name, description = sys.argv[1:]
    peer = {"scikit-learn": scikit_learn, "glum": glum, "adelie": adelie}[name]
    seconds, coefficients = peer(json.loads(description))
    result = {"seconds": seconds, "coefficients": coefficients}
    print(json.dumps({**result, "version": version(name)}))
