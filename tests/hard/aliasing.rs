//! A column that the earlier ones span gets NaN and changes nothing else.

use glmfit::ndarray::{Array2, Axis};
use glmfit::{Family, Link};

use crate::fixtures::problem::Problem;
use crate::fixtures::{assert_close, warns};

const A: [f64; 8] = [0.3, 1.1, 1.9, 2.2, 3.7, 4.1, 5.3, 6.9];
const B: [f64; 8] = [2.0, 0.5, 1.5, 3.0, 0.1, 2.5, 0.7, 1.2];
const Y: [f64; 8] = [2.0, 1.0, 4.0, 7.0, 3.0, 9.0, 8.0, 15.0];

fn poisson(columns: &[&[f64]]) -> Problem {
    Problem::new(Family::Poisson, Link::Log, columns, &Y)
}

/// Compares with the fit that never had the coefficient at `aliased`, counting the intercept.
fn equals_the_fit_without(problem: &Problem, aliased: usize) {
    let mut reduced = Problem { x: problem.matrix(), groups: None, ..problem.clone() };
    reduced.x.remove_index(Axis(1), aliased - 1);
    let expected = reduced.fit().unwrap();
    let with_gap = |values: &glmfit::ndarray::Array1<f64>| {
        let mut values = values.to_vec();
        values.insert(aliased, f64::NAN);
        values
    };
    problem.for_each_fit(|fit| {
        assert_close(fit.coefficients(), &with_gap(expected.coefficients()), 1e-5);
        assert_close(fit.standard_errors(), &with_gap(expected.standard_errors()), 1e-5);
        assert!(fit.p_values()[aliased].is_nan());
        assert_eq!((fit.rank(), fit.df_residual()), (expected.rank(), expected.df_residual()));
        assert_close(&[fit.deviance(), fit.aic()], &[expected.deviance(), expected.aic()], 1e-7);
        assert_close(&problem.means(fit), &reduced.means(&expected), 1e-5);
        assert!(warns(fit, &[&fit.names()[aliased]]), "{:?}", fit.warnings());
    });
}

#[test]
fn the_later_of_two_copies() {
    equals_the_fit_without(&poisson(&[&A, &A.map(|a| -3.0 * a), &B]), 2);
}

#[test]
fn a_sum_of_columns() {
    let sum: Vec<f64> = A.iter().zip(B).map(|(a, b)| 0.1 * a + 0.7 * b - 3.0).collect();
    equals_the_fit_without(&poisson(&[&A, &B, &sum]), 3);
}

/// What is left of the sum is rounding: large beside its spread, but not beside its size.
#[test]
fn a_sum_of_timestamps() {
    let start = A.map(|a| 1.7e9 + 100.0 * a + 0.123);
    let end: Vec<f64> = start.iter().zip(B).map(|(start, length)| start + length).collect();
    equals_the_fit_without(&poisson(&[&start, &B, &end]), 3);
}

#[test]
fn a_constant_column_or_one_of_zeros() {
    for value in [0.0, 0.1, 1e9] {
        equals_the_fit_without(&poisson(&[&[value; 8], &A]), 1);
    }
}

#[test]
fn a_dummy_that_a_number_already_marks() {
    let groups = [0, 1, 2, 0, 1, 2, 0, 1];
    let marker = groups.map(|group| 2.5 * f64::from(group == 1));
    equals_the_fit_without(&poisson(&[&marker]).grouped(&groups), 2);
}

#[test]
fn a_level_whose_rows_have_no_weight() {
    let problem = poisson(&[&A]).grouped(&[0, 0, 0, 1, 1, 2, 2, 2]);
    equals_the_fit_without(&problem.weighted(&[1.0, 2.0, 1.0, 0.0, 0.0, 1.0, 3.0, 1.0]), 2);
}

/// The pair spans what A and B span, so it has their deviance.
#[test]
fn a_column_that_only_nearly_repeats_another_is_kept() {
    let near: Vec<f64> = A.iter().zip(B).map(|(a, b)| a + 1e-8 * b).collect();
    let expected = poisson(&[&A, &B]).fit().unwrap();
    poisson(&[&A, &near]).for_each_fit(|fit| {
        assert_eq!(fit.rank(), 3);
        assert_close(&[fit.deviance()], &[expected.deviance()], 1e-5);
        assert_close(&[1e-8 * fit.coefficients()[2]], &[expected.coefficients()[2]], 1e-5);
    });
}

#[test]
fn columns_beyond_the_number_of_rows() {
    let mut problem = Problem::new(Family::Gaussian, Link::Identity, &[], &[1.0, 2.0, 5.0]);
    problem.x = Array2::from_shape_fn((3, 4), |(i, j)| (i as f64).powi(j as i32 + 1));
    problem.for_each_fit(|fit| {
        assert_close(fit.coefficients(), &[1.0, 0.0, 1.0, f64::NAN, f64::NAN], 1e-6);
        assert_eq!((fit.rank(), fit.df_residual()), (3, 0.0));
    });
}
