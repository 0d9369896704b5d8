//! Awkward units and nearly dependent columns cost no more digits than they must.

use glmfit::{Family, Link};

use crate::fixtures::assert_close;
use crate::fixtures::problem::{Method, Problem, STORAGES};

/// A column in other units and from another origin gives the same slope, error and deviance.
fn equals_its_tidy_version(origin: f64, unit: f64) {
    let x = [0.0, 1.0, 3.0, 4.0, 6.0, 7.0, 9.0, 12.0];
    let counts = [2.0, 1.0, 4.0, 7.0, 3.0, 9.0, 8.0, 15.0];
    let models = [
        (Family::Gaussian, Link::Identity, counts),
        (Family::Poisson, Link::Log, counts),
        (Family::Gamma, Link::Inverse, counts),
        (Family::Binomial, Link::Logit, [0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 1.0]),
    ];
    for (family, link, y) in models {
        let tidy = Problem::new(family, link, &[&x], &y).grouped(&[0, 1, 0, 1, 0, 1, 0, 0]);
        let expected = tidy.fit().unwrap();
        let problem = Problem { x: origin + unit * &tidy.x, ..tidy };
        let check = |fit: &glmfit::FitResult, tolerance: f64| {
            assert_close(
                &[unit * fit.coefficients()[1], unit * fit.standard_errors()[1], fit.deviance()],
                &[expected.coefficients()[1], expected.standard_errors()[1], expected.deviance()],
                tolerance,
            );
        };
        for storage in [STORAGES[0], STORAGES[2]] {
            check(&problem.fit_by(Method::Irls, storage).unwrap(), 1e-8);
        }
        // Sparse columns are never shifted, so they lose the digits that the origin takes up.
        problem.for_each_fit(|fit| check(fit, 1e-5));
    }
}

#[test]
fn timestamps_in_seconds() {
    equals_its_tidy_version(1.7e9, 1.0);
}

#[test]
fn timestamps_in_milliseconds() {
    equals_its_tidy_version(1.7e12, 60_000.0);
}

#[test]
fn a_column_scaled_by_1e_minus_15() {
    equals_its_tidy_version(0.0, 1e-15);
}

#[test]
fn a_column_scaled_by_1e15() {
    equals_its_tidy_version(0.0, 1e15);
}

#[test]
fn columns_scaled_by_1e100_either_way() {
    equals_its_tidy_version(0.0, 1e100);
    equals_its_tidy_version(0.0, 1e-100);
}
