//! Optima on the edge of the mean's range.

use glmfit::{Family, Link};

use crate::fixtures::optimality::{Ending, judge};
use crate::fixtures::problem::Problem;
use crate::fixtures::{assert_close, warns};

fn ends_on_the_boundary(problem: &Problem, coefficients: &[f64]) {
    problem.for_each_outcome(|outcome| {
        assert_eq!(judge(problem, &outcome), Ok(Ending::Boundary));
        let fit = outcome.unwrap();
        assert_close(fit.coefficients(), coefficients, 1e-6);
        assert!(warns(&fit, &["boundary"]));
        // The intercept is what the edge pins in each of these problems.
        assert!(fit.standard_errors()[0].is_nan(), "{}", fit.standard_errors());
    });
}

const X: [f64; 5] = [0.0, 1.0, 2.0, 3.0, 4.0];

/// With μ(0) held at 0, μ = βx and β = Σy / Σx.
#[test]
fn poisson_identity() {
    let problem = Problem::new(Family::Poisson, Link::Identity, &[&X], &[0.0, 0.0, 2.0, 5.0, 8.0]);
    ends_on_the_boundary(&problem, &[0.0, 1.5]);
}

/// With μ(0) held at 0, μ = β²x² and β² = Σy / Σx².
#[test]
fn poisson_sqrt() {
    let problem = Problem::new(Family::Poisson, Link::Sqrt, &[&X], &[0.0, 0.0, 1.0, 9.0, 50.0]);
    ends_on_the_boundary(&problem, &[0.0, 2f64.sqrt()]);
}

/// With μ(0) held at 1, the likelihood in q = μ(1) is q³(1 − q²), which peaks at q² = 3/5.
#[test]
fn log_binomial() {
    let (x, y) = ([0.0, 1.0, 2.0, 2.0], [1.0, 1.0, 1.0, 0.0]);
    let problem = Problem::new(Family::Binomial, Link::Log, &[&x], &y);
    ends_on_the_boundary(&problem, &[0.0, 0.5 * 0.6f64.ln()]);
}

#[test]
fn binomial_identity_on_both_edges() {
    let problem = Problem::new(Family::Binomial, Link::Identity, &[&X], &[0.0, 0.0, 1.0, 1.0, 1.0]);
    ends_on_the_boundary(&problem, &[0.0, 0.25]);
}

/// Each level is fitted at its own mean, so tied rows hold the same edge together.
#[test]
fn a_level_of_zeros_under_the_identity_link() {
    let y = [0.0, 0.0, 0.0, 2.0, 5.0, 1.0, 9.0];
    let problem = Problem::new(Family::Poisson, Link::Identity, &[], &y);
    ends_on_the_boundary(&problem.grouped(&[0, 0, 0, 1, 1, 2, 2]), &[0.0, 3.5, 5.0]);
}

#[test]
fn a_level_of_events_under_the_log_link() {
    let y = [1.0, 1.0, 1.0, 0.0, 1.0, 0.0, 0.0];
    let problem = Problem::new(Family::Binomial, Link::Log, &[], &y);
    ends_on_the_boundary(&problem.grouped(&[0, 0, 1, 1, 1, 1, 1]), &[0.0, 0.4f64.ln()]);
}

/// The zeros at both ends invite an edge, but by symmetry the optimum is the flat line at the mean.
#[test]
fn an_edge_met_on_the_way_is_released() {
    let y = [0.0, 6.0, 3.0, 6.0, 0.0];
    let problem = Problem::new(Family::Poisson, Link::Identity, &[&X], &y);
    for start in [[1e-9, 1.0], [40.0, -9.999_999]] {
        Problem { start: Some(start.to_vec()), ..problem.clone() }.for_each_fit(|fit| {
            assert_close(fit.coefficients(), &[3.0, 0.0], 1e-6);
            assert!(fit.warnings().is_empty(), "{:?}", fit.warnings());
        });
    }
}

#[test]
fn an_optimum_just_inside_the_edge_raises_no_alarm() {
    Problem::new(Family::Binomial, Link::Log, &[], &[0.999_999, 0.5])
        .grouped(&[0, 1])
        .weighted(&[1e6, 10.0])
        .for_each_fit(|fit| {
            assert_close(&[fit.coefficients()[0]], &[0.999_999f64.ln()], 1e-5);
            assert!(fit.warnings().is_empty(), "{:?}", fit.warnings());
        });
}

/// Without an intercept, no slope gives a positive mean on both sides of zero.
#[test]
fn no_coefficients_are_feasible() {
    let problem = Problem::new(Family::Gamma, Link::Identity, &[&[-1.0, 1.0, 2.0]], &[1.0; 3]);
    Problem { intercept: false, ..problem }
        .for_each_outcome(|outcome| crate::fixtures::assert_refused(outcome, &["range"]));
}
