"""The table of features: each one's data, its peers and its arguments to the command."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl
from workloads import Description, columns, respond, save

Arrays = dict[str, np.ndarray]
Shape = tuple[int, int]


@dataclass
class Rows:
    """The predictors `x`, the same standardised, and a linear predictor of unit variance."""

    rng: np.random.Generator
    x: np.ndarray
    z: np.ndarray
    eta: np.ndarray

    def respond(self, family: str, shift: np.ndarray | float = 0) -> np.ndarray:
        return respond(self.rng, family, self.eta + shift)


# Gives the response `y`, and any other array that the feature adds or replaces.
Draw = Callable[[Rows], Arrays]


def plain(family: str) -> Draw:
    return lambda rows: {"y": rows.respond(family)}


def gentle(draw: Callable[[np.random.Generator, np.ndarray], np.ndarray]) -> Draw:
    """Means that vary little, so that a power link stays well inside its range."""
    return lambda rows: {"y": draw(rows.rng, 5 * np.exp(rows.eta / 16))}


def exposures(rows: Rows) -> Arrays:
    offset, weights = rows.rng.uniform(0.5, 2, (2, len(rows.x))).round(4)
    y = rows.respond("poisson", 2 * offset)
    return {"y": y, "weights": weights, "offset": offset}


def claims(rows: Rows) -> Arrays:
    return {"y": rows.rng.gamma(2 * rows.respond("poisson"))}


def overdispersed(rows: Rows) -> Arrays:
    return {"y": rows.rng.poisson(3 * rows.respond("gamma"))}


def thinned(rows: Rows) -> Arrays:
    """One entry in twenty is not zero."""
    kept, p = rows.rng.random(rows.x.shape) < 0.05, rows.x.shape[1]
    eta = (rows.z * kept) @ rows.rng.normal(0, np.sqrt(5 / p), p)
    return {"x": rows.x * kept, "y": respond(rows.rng, "poisson", eta)}


def classes(rows: Rows) -> Arrays:
    p = rows.x.shape[1]
    scores = rows.z @ rows.rng.normal(0, np.sqrt(0.5 / p), (p, 4))
    return {"y": np.argmax(scores + rows.rng.gumbel(size=scores.shape), axis=1)}


def grades(rows: Rows) -> Arrays:
    return {"y": np.digitize(rows.rng.logistic(rows.eta), [-2, -0.5, 0.5, 2])}


def clustered(rows: Rows) -> Arrays:
    n = len(rows.x)
    cluster = rows.rng.integers(n // 20, size=n)
    y = rows.respond("binomial", rows.rng.normal(0, 0.5, n)[cluster])
    return {"y": y, "cluster": cluster}


def flagged(rows: Rows) -> Arrays:
    """The last column marks a few rows, none of which has an event."""
    flag = rows.rng.random(len(rows.x)) < 0.02
    y = rows.respond("binomial") * ~flag
    return {"x": np.column_stack([rows.x[:, :-1], flag]), "y": y}


def parted(rows: Rows) -> Arrays:
    score = rows.x @ (rows.rng.standard_normal(rows.x.shape[1]) / rows.x.std(axis=0))
    return {"y": score > np.median(score)}


def floored(rows: Rows) -> Arrays:
    """A straight line through these counts would go below zero."""
    return {"y": rows.rng.poisson(np.maximum(rows.eta + 2, 0))}


BINARY = plain("binomial")


@dataclass(frozen=True)
class Feature:
    """`task` names what each contestant does, and `command` is how glmfit's command does it.

    The command races the last of the peers, which is the quickest from a file.
    """

    peers: list[str]
    task: str = "fit"
    command: str | None = "fit"
    family: str = "binomial"
    link: str = "logit"
    draw: Draw = BINARY
    small: Shape = (500, 5)
    large: Shape = (200_000, 15)

    @property
    def is_scaled(self) -> bool:
        """Plain fits differ little among themselves, so the scaling table has few of them."""
        is_plain = self.task == "fit" and self.link not in ("logit", "log")
        return not is_plain and self.task != "predict-one"


def linked(family: str, link: str, draw: Draw, *peers: str) -> Feature:
    return Feature(["R glm", *peers], family=family, link=link, draw=draw)


def library(peers: list[str], task: str) -> Feature:
    return Feature(peers, task, command=None)


COUNTS = gentle(lambda rng, mean: rng.poisson(mean))
AMOUNTS = gentle(lambda rng, mean: rng.gamma(20, mean / 20))
SKEWED = gentle(lambda rng, mean: rng.wald(mean, 500))
# For peers that would take minutes over the usual large input.
MODEST = (30_000, 10)

FEATURES = {
    "identity": linked("gaussian", "identity", AMOUNTS, "glum"),
    "log": linked("poisson", "log", plain("poisson"), "glum"),
    "logit": linked("binomial", "logit", BINARY, "glum"),
    "probit": linked("binomial", "probit", BINARY),
    "cloglog": linked("binomial", "cloglog", BINARY),
    "loglog": linked("binomial", "loglog", BINARY),
    "cauchit": linked("binomial", "cauchit", BINARY),
    "inverse": linked("gamma", "inverse", AMOUNTS),
    "negative-inverse": linked("gamma", "negative-inverse", AMOUNTS),
    "inverse-squared": linked("inverse-gaussian", "inverse-squared", SKEWED),
    "sqrt": linked("poisson", "sqrt", COUNTS),
    "power": linked("poisson", "power(0.25)", COUNTS),
    "tweedie": Feature(["glum"], family="tweedie(1.5)", link="log", draw=claims),
    "weights-offset": linked("poisson", "log", exposures, "glum"),
    "column-major": library(["R glm", "glum"], "column-major"),
    "sparse": Feature(
        ["glum", "scikit-learn"],
        "sparse",
        None,
        "poisson",
        "log",
        thinned,
        small=(1_000, 20),
        large=(50_000, 100),
    ),
    "gradient-descent": Feature(
        ["scikit-learn"], "gradient-descent", "fit --solver gradient-descent"
    ),
    "lbfgs": Feature(["scikit-learn"], "lbfgs", "fit --solver lbfgs"),
    "multinomial": Feature(
        ["nnet", "scikit-learn"],
        "multinomial",
        family="multinomial",
        draw=classes,
        large=MODEST,
    ),
    "ordinal": Feature(
        ["MASS"], "ordinal", family="ordinal", draw=grades, large=MODEST
    ),
    "negative-binomial": Feature(
        ["MASS", "fixest"],
        "negative-binomial",
        family="negative-binomial",
        link="log",
        draw=overdispersed,
        large=(100_000, 10),
    ),
    "firth": Feature(
        ["logistf"], "firth", "fit --firth", small=(100, 4), large=(10_000, 10)
    ),
    "firth-wald": Feature(
        ["logistf"], "firth-wald", "fit --firth --interval wald", large=(100_000, 10)
    ),
    "hc0": Feature(["sandwich", "fixest"], "hc0", "fit --covariance hc0"),
    "hc3": Feature(["sandwich"], "hc3", "fit --covariance hc3"),
    "clustered": Feature(
        ["sandwich", "fixest"], "clustered", "fit --cluster cluster", draw=clustered
    ),
    "profile": Feature(
        ["R glm"], "profile", "fit --interval profile", large=(10_000, 10)
    ),
    "anova": Feature(["R glm"], "anova", "anova", large=MODEST),
    "drop1": Feature(["R glm"], "drop1", "anova --drop", large=MODEST),
    "residuals": library(["R glm"], "residuals"),
    "influence": Feature(["R glm"], "influence", "augment"),
    "cross-validation": Feature(
        ["glmnet"], "cross-validation", "path --folds 10", large=(10_000, 30)
    ),
    "quasi-separation": Feature(["R glm"], draw=flagged, large=(100_000, 15)),
    "complete-separation": Feature(
        ["R glm"], "separation", draw=parted, large=(100_000, 15)
    ),
    "boundary": Feature(
        ["R glm"], "boundary", "fit", "poisson", "identity", floored, large=MODEST
    ),
    "splines": Feature(["R glm"], "splines", large=(200_000, 4)),
    "predict-one": library(["R glm", "scikit-learn"], "predict-one"),
    "predict": Feature(
        ["R glm", "scikit-learn"], "predict", "predict", large=(1_000_000, 8)
    ),
    # 100 rows a fit.
    "many-fits": Feature(
        ["R glm"], "many-fits", None, small=(10_000, 3), large=(1_000_000, 3)
    ),
}


@lru_cache(maxsize=3)
def predictors(shape: Shape) -> tuple[np.ndarray, np.ndarray]:
    z, x = columns(np.random.default_rng(4), *shape)
    return z, x.round(4)


def write(feature: Feature, shape: Shape, folder: Path) -> Description:
    """Writes a feature's data as raw doubles."""
    rng = np.random.default_rng(5)
    z, x = predictors(shape)
    slopes = rng.standard_normal(shape[1])
    eta = z @ slopes / (z @ slopes).std() - 0.3
    work = save(
        folder, feature.family, **{"x": x, **feature.draw(Rows(rng, x, z, eta))}
    )
    terms = [f"x{j + 1}" for j in range(shape[1])]
    if feature.task == "splines":
        terms = [f"ns({term}, df = 5)" for term in terms]
    if "offset" in work:
        terms.append("offset(offset)")
    formula = "y ~ " + " + ".join(terms)
    return {**work, "task": feature.task, "link": feature.link, "formula": formula}


def as_file(work: Description, folder: Path) -> Description:
    """The same data as a CSV file, whose reading is then counted in the time."""
    x = np.fromfile(work["x"]).reshape(work["n"], work["p"])
    table = {f"x{j + 1}": x[:, j] for j in range(work["p"])}
    for name in {"y", "weights", "offset", "cluster"} & set(work):
        values = np.fromfile(work[name])
        table[name] = values if np.any(values % 1) else values.astype(int)
    pl.DataFrame(table).write_csv(folder / "table.csv")
    files = {"csv": str(folder / "table.csv"), "out": str(folder / "out.csv")}
    return {**work, **files, "from_file": True}
