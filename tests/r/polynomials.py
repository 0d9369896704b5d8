"""Writes tests/expected/polynomials.json: ill-conditioned least squares, solved to 100 digits.

Each case also records how many digits a plain Householder QR in double precision gets right.
Needs mpmath and numpy. Run from the repository's root: python tests/r/polynomials.py
"""

import json
import math
from pathlib import Path

import mpmath
import numpy as np

mpmath.mp.dps = 100


def digits(found: np.ndarray, exact: list[float]) -> float:
    error = float(np.max(np.abs(found / np.array(exact) - 1)))
    return round(-math.log10(max(error, 1e-16)), 1)


def solve(t: list[float], y: list[float], degree: int) -> dict[str, object]:
    # Powers by repeated multiplication, so that the tests can rebuild the same doubles.
    x = np.cumprod([[1.0] + [value] * degree for value in t], axis=1)
    df = len(t) - degree - 1

    exact_x, exact_y = mpmath.matrix(x.tolist()), mpmath.matrix(y)
    inverse = (exact_x.T * exact_x) ** -1
    beta = inverse * (exact_x.T * exact_y)
    variance = mpmath.norm(exact_y - exact_x * beta) ** 2 / df
    coefficients = [float(value) for value in beta]
    errors = [float(mpmath.sqrt(variance * inverse[j, j])) for j in range(degree + 1)]

    q, r = np.linalg.qr(x)
    qr_beta = np.linalg.solve(r, q.T @ y)
    qr_sigma = np.linalg.norm(y - q @ (q.T @ y)) / math.sqrt(df)
    qr_errors = qr_sigma * np.linalg.norm(np.linalg.inv(r), axis=1)
    return {
        "t": t,
        "y": y,
        "coefficients": coefficients,
        "standard_errors": errors,
        "qr_coefficient_digits": digits(qr_beta, coefficients),
        "qr_error_digits": digits(qr_errors, errors),
    }


def case(low: float, high: float, degree: int, noise: float) -> dict[str, object]:
    """A smooth step over 60 evenly spaced points, with a fixed ripple for noise."""
    t = [round(low + (high - low) * i / 59, 6) for i in range(60)]
    y = [math.tanh(i / 12 - 2) + noise * math.sin(i * i) for i in range(60)]
    return solve(t, [round(value, 9) for value in y], degree)


CASES = {
    "degree_five": case(0, 20, 5, 0.01),
    "degree_five_in_loud_noise": case(0, 20, 5, 1000),
    "degree_eight": case(1, 4, 8, 0.01),
    "degree_ten_away_from_zero": case(3, 9, 10, 0.01),
    "cubic_in_calendar_years": case(1960, 2019, 3, 0.01),
    "quadratic_in_millions": case(1e5, 6e6, 2, 0.001),
}
lines = [f'"{name}":{json.dumps(entry)}' for name, entry in CASES.items()]
Path("tests/expected/polynomials.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
