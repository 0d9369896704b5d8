//! Awkward units and nearly dependent columns cost no more digits than they must.

use glmfit::ndarray::{Array1, Array2};
use glmfit::{Error, Family, Glm, Link};

use crate::fixtures::assert_close;
use crate::fixtures::problem::{Method, Problem, STORAGES};
use crate::fixtures::reference::{entries, numbers};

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

const STEPS: [f64; 6] = [0.0, 1.0, 3.0, 4.0, 6.0, 7.0];
const AMOUNTS: [f64; 6] = [2.0, 1.0, 4.0, 7.0, 3.0, 9.0];

#[test]
fn a_standard_error_whose_square_is_out_of_range() {
    let fit = |unit: f64| {
        Problem::new(Family::Poisson, Link::Log, &[&STEPS.map(|x| x * unit)], &AMOUNTS)
            .fit()
            .unwrap()
    };
    for unit in [1e-200, 1e200] {
        assert_close(&fit(unit).statistics(), &fit(1.0).statistics(), 1e-9);
    }
}

#[test]
fn a_column_that_is_nearly_all_in_a_far_tail() {
    let bell = |row: usize| (-0.5 * ((row as f64 - 350.0) / 1.8).powi(2)).exp();
    let y: Vec<_> = (0..700).map(|row| f64::from(row % 5)).collect();
    let fit = |least: f64| {
        let x = Array2::from_shape_fn((700, 1), |(row, _)| bell(row).max(least));
        Glm::fit(x, &y, Family::Poisson).unwrap()
    };
    assert_close(fit(0.0).coefficients(), fit(1e-20).coefficients(), 1e-8);
}

#[test]
fn squares_out_of_range_are_refused_as_such() {
    for unit in [1e-170, 1e170] {
        for link in [Link::Identity, Link::InverseSquared] {
            let problem =
                Problem::new(Family::Gaussian, link, &[&STEPS], &AMOUNTS.map(|y| y * unit));
            assert!(matches!(problem.fit(), Err(Error::Overflow)), "{problem:?}");
        }
        let x = Array1::from_iter(STEPS.map(|x| x * unit)).insert_axis(glmfit::ndarray::Axis(1));
        let sparse = glmfit::sprs::CsMat::csr_from_dense(x.view(), 0.0);
        assert!(matches!(Glm::fit(sparse, &AMOUNTS, Family::Poisson), Err(Error::Overflow)));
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

/// The correct digits of the worst entry.
fn digits(found: &Array1<f64>, exact: &[f64]) -> f64 {
    let errors = found.iter().zip(exact).map(|(found, exact)| (found / exact - 1.0).abs());
    -errors.max_by(f64::total_cmp).unwrap().log10()
}

/// Compares with the 100-digit answers of `tests/r/polynomials.py`, allowing one digit fewer than
/// its QR got: two QR programs differ by about that much through the luck of rounding.
fn is_as_accurate_as_qr(name: &str) {
    let case = &entries("polynomials.json")[name];
    let (t, coefficients) = (numbers(&case["t"]), numbers(&case["coefficients"]));
    let mut problem = Problem::new(Family::Gaussian, Link::Identity, &[], &numbers(&case["y"]));
    let power = |(i, j): (usize, usize)| std::iter::repeat_n(t[i], j + 1).product();
    problem.x = Array2::from_shape_fn((t.len(), coefficients.len() - 1), power);

    for storage in STORAGES {
        let fit = problem.fit_by(Method::Irls, storage).unwrap();
        let found = [
            (digits(fit.coefficients(), &coefficients), "qr_coefficient_digits"),
            (digits(fit.standard_errors(), &numbers(&case["standard_errors"])), "qr_error_digits"),
        ];
        for (digits, key) in found {
            let qr = case[key].as_f64().unwrap();
            assert!(digits >= qr - 1.0, "{storage:?}: {digits:.1} digits, but {key} is {qr}");
        }
    }
    problem.for_each_fit(|fit| assert_close(fit.coefficients(), &coefficients, 1e-4));
}

macro_rules! polynomials {
    ($($name:ident,)*) => {$(
        #[test]
        fn $name() {
            is_as_accurate_as_qr(stringify!($name));
        }
    )*};
}

polynomials! {
    degree_five,
    degree_five_in_loud_noise,
    degree_eight,
    degree_ten_away_from_zero,
    cubic_in_calendar_years,
    quadratic_in_millions,
}
