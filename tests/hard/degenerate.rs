//! Shapes with too few rows or columns, and fits with nothing left over.

use std::f64::consts::LN_2;

use glmfit::{Family, Link};

use crate::fixtures::problem::{Method, Problem, Storage};
use crate::fixtures::{assert_close, assert_refused};

const NAN: f64 = f64::NAN;

#[test]
fn one_row() {
    Problem::new(Family::Poisson, Link::Log, &[&[3.0]], &[4.0]).for_each_fit(|fit| {
        assert_close(fit.coefficients(), &[2.0 * LN_2, NAN], 1e-7);
        assert_close(fit.standard_errors(), &[0.5, NAN], 1e-7);
        assert_close(&[fit.deviance(), fit.df_residual()], &[0.0, 0.0], 1e-12);
    });
}

#[test]
fn one_row_leaves_no_estimate_of_the_dispersion() {
    Problem::new(Family::Gamma, Link::Inverse, &[], &[4.0]).for_each_fit(|fit| {
        assert_close(fit.coefficients(), &[0.25], 1e-7);
        assert_close(
            &[fit.dispersion(), fit.standard_errors()[0], fit.p_values()[0]],
            &[NAN; 3],
            0.0,
        );
    });
}

#[test]
fn as_many_rows_as_coefficients() {
    let (x, y) = ([0.0, 1.0], [4.0, 16.0]);
    Problem::new(Family::Poisson, Link::Log, &[&x], &y).for_each_fit(|fit| {
        assert_close(fit.coefficients(), &[2.0 * LN_2; 2], 1e-6);
        assert_close(fit.standard_errors(), &[0.5, 5f64.sqrt() / 4.0], 1e-6);
    });
    Problem::new(Family::Gaussian, Link::Identity, &[&x], &y).for_each_fit(|fit| {
        assert_close(fit.coefficients(), &[4.0, 12.0], 1e-6);
        assert_close(fit.standard_errors(), &[NAN; 2], 0.0);
        assert_eq!(fit.df_residual(), 0.0);
    });
}

#[test]
fn an_exact_fit() {
    let x = [0.1, 0.7, 1.3, 2.9, 3.1];
    let models = [
        (Family::Gaussian, Link::Identity),
        (Family::Gaussian, Link::Log),
        (Family::Poisson, Link::Sqrt),
        (Family::Gamma, Link::Inverse),
        (Family::Gamma, Link::Log),
        (Family::InverseGaussian, Link::InverseSquared),
        (Family::QuasiBinomial, Link::Probit),
    ];
    for (family, link) in models {
        println!("{family}, {link}");
        let y = x.map(|x| link.inverse(0.3 + 0.4 * x));
        Problem::new(family, link, &[&x], &y).for_each_fit(|fit| {
            assert_close(fit.coefficients(), &[0.3, 0.4], 1e-6);
            assert!((0.0..1e-12).contains(&fit.deviance()), "deviance {}", fit.deviance());
        });
    }
}

#[test]
fn a_constant_response() {
    for (family, link) in [(Family::Gaussian, Link::Identity), (Family::Gamma, Link::Log)] {
        let intercept = link.link(7.0);
        Problem::new(family, link, &[&[1.0, 2.0, 4.0]], &[7.0; 3]).for_each_fit(|fit| {
            assert_close(fit.coefficients(), &[intercept, 0.0], 1e-9);
            assert_close(&[fit.deviance(), fit.null_deviance()], &[0.0; 2], 1e-12);
        });
    }
}

#[test]
fn no_columns_but_the_intercept() {
    Problem::new(Family::Gaussian, Link::Identity, &[], &[1.0, 2.0, 6.0]).for_each_fit(|fit| {
        assert_close(fit.coefficients(), &[3.0], 1e-9);
        assert_close(fit.standard_errors(), &[(7.0f64 / 3.0).sqrt()], 1e-9);
        assert_close(&[fit.deviance(), fit.null_deviance()], &[14.0; 2], 1e-12);
    });
}

#[test]
fn no_coefficients_at_all() {
    let problem = Problem::new(Family::Binomial, Link::Logit, &[], &[1.0, 0.0, 1.0]);
    let problem = Problem { intercept: false, ..problem };
    problem.for_each_fit(|fit| {
        assert_eq!((fit.coefficients().len(), fit.rank(), fit.df_residual()), (0, 0, 3.0));
        assert_close(&[fit.deviance(), fit.null_deviance(), fit.aic()], &[6.0 * LN_2; 3], 1e-12);
        assert_close(&problem.means(fit), &[0.5; 3], 1e-15);
        assert!(fit.to_string().contains("4.158883"), "{fit}");
    });
}

#[test]
fn a_constant_column_stands_in_for_a_missing_intercept() {
    let problem = Problem::new(Family::Poisson, Link::Log, &[&[0.5; 3]], &[1.0, 2.0, 3.0]);
    Problem { intercept: false, ..problem }
        .for_each_fit(|fit| assert_close(fit.coefficients(), &[2.0 * LN_2], 1e-6));
}

#[test]
fn every_weight_zero() {
    Problem::new(Family::Poisson, Link::Log, &[&[1.0, 2.0]], &[1.0, 2.0])
        .weighted(&[0.0; 2])
        .for_each_outcome(|outcome| assert_refused(outcome, &["weight"]));
}

/// It has no contrast to estimate, so it is refused, as in R.
#[test]
fn a_factor_with_one_level() {
    let problem = Problem::new(Family::Poisson, Link::Log, &[], &[1.0, 2.0, 3.0]).grouped(&[0; 3]);
    assert_refused(problem.fit_by(Method::Irls, Storage::Categorical), &["`g`", "level"]);
}
