//! Likelihoods that keep rising as η runs away. The finite parts are group means, in closed form.

use std::f64::consts::LN_2;

use glmfit::ndarray::array;
use glmfit::{Family, FitResult, Link};

use crate::fixtures::optimality::{Ending, judge};
use crate::fixtures::problem::Problem;
use crate::fixtures::{assert_close, assert_refused, warns};

const INFINITY: f64 = f64::INFINITY;
const BINARY_LINKS: [Link; 5] =
    [Link::Logit, Link::Probit, Link::CLogLog, Link::LogLog, Link::Cauchit];

fn for_each_limit(problem: &Problem, check: impl Fn(&FitResult)) {
    problem.for_each_outcome(|outcome| {
        assert_eq!(judge(problem, &outcome), Ok(Ending::Limit));
        check(&outcome.unwrap());
    });
}

fn is_refused(problem: &Problem, words: &[&str]) {
    problem.for_each_outcome(|outcome| assert_refused(outcome, words));
}

#[test]
fn complete_separation_names_the_column_and_the_remedies() {
    for link in BINARY_LINKS {
        let (x, y) = ([1.0, 2.0, 4.0, 4.001, 7.0], [0.0, 0.0, 0.0, 1.0, 1.0]);
        let problem = Problem::new(Family::Binomial, link, &[&x], &y);
        is_refused(&problem, &["separat", "x1", "Firth", "penal"]);
    }
}

#[test]
fn complete_separation_by_a_combination_of_columns() {
    let (a, b) = ([1.0, 5.0, 9.0, 2.0, 6.0, 10.0], [2.0, 6.0, 10.0, 1.0, 5.0, 9.0]);
    let y = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0];
    is_refused(
        &Problem::new(Family::Binomial, Link::Logit, &[&a, &b], &y),
        &["separat", "x1", "x2"],
    );
}

#[test]
fn more_columns_than_rows() {
    let mut problem = Problem::new(Family::Binomial, Link::Logit, &[], &[0.0, 1.0, 1.0, 0.0, 1.0]);
    problem.x = glmfit::ndarray::Array2::from_shape_fn((5, 9), |(i, j)| {
        ((i * i * 9 + j * j * i + j) as f64).sin()
    });
    is_refused(&problem, &["separat", "as many coefficients as rows"]);
}

#[test]
fn a_response_made_constant_by_dropped_rows_says_so() {
    let table = glmfit::Table::new().with("death", vec![1.0, 0.0, 1.0, 0.0, 1.0]).unwrap();
    let table = table.with("cause", vec![1.0, f64::NAN, 2.0, f64::NAN, 4.0]).unwrap();
    let outcome = glmfit::Glm::builder(Family::Binomial).fit_formula("death ~ cause", &table);
    assert_refused(outcome, &["constant", "is 1 on every row", "3 of 5 rows", "2 in cause"]);
}

#[test]
fn a_constant_binary_response_or_no_counts_at_all() {
    let x = [1.0, 2.0, 3.0];
    is_refused(&Problem::new(Family::Binomial, Link::Logit, &[&x], &[1.0; 3]), &["separat"]);
    is_refused(&Problem::new(Family::Binomial, Link::Probit, &[&x], &[0.0; 3]), &["separat"]);
    is_refused(&Problem::new(Family::Poisson, Link::Log, &[&x], &[0.0; 3]), &["separat"]);
}

#[test]
fn a_row_of_zero_weight_does_not_prevent_separation() {
    let (x, y) = ([1.0, 2.0, 3.0, 4.0, 5.0], [0.0, 0.0, 1.0, 1.0, 0.0]);
    let problem = Problem::new(Family::Binomial, Link::Logit, &[&x], &y);
    is_refused(&problem.weighted(&[1.0, 1.0, 1.0, 1.0, 0.0]), &["separat", "x1"]);
}

#[test]
fn a_level_of_events_under_any_link() {
    let y = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 1.0];
    for link in BINARY_LINKS {
        let (base, half) = (link.link(0.25), link.link(0.5));
        let problem =
            Problem::new(Family::Binomial, link, &[], &y).grouped(&[0, 0, 0, 0, 1, 1, 2, 2]);
        for_each_limit(&problem, |fit| {
            assert_close(fit.coefficients(), &[base, INFINITY, half - base], 1e-6);
            assert_close(&[fit.deviance()], &[20.0 * LN_2 - 6.0 * 3f64.ln()], 1e-10);
            assert!(warns(fit, &["separat", "g1"]), "{:?}", fit.warnings());
        });
    }
}

#[test]
fn a_level_of_zeros_under_a_log_link() {
    let families = [
        Family::Poisson,
        Family::QuasiPoisson,
        Family::NegativeBinomial { theta: 2.0 },
        Family::Tweedie { power: 1.5 },
        Family::Gaussian,
    ];
    for family in families {
        let problem = Problem::new(family, Link::Log, &[], &[1.0, 3.0, 0.0, 0.0, 0.0, 8.0])
            .grouped(&[0, 0, 1, 1, 2, 2]);
        for_each_limit(&problem, |fit| {
            assert_close(fit.coefficients(), &[LN_2, -INFINITY, LN_2], 1e-6);
            assert_close(&problem.means(fit), &[2.0, 2.0, 0.0, 0.0, 4.0, 4.0], 1e-6);
        });
    }
}

/// The standard error of a log mean count is 1 / √Σy.
#[test]
fn the_finite_part_keeps_its_standard_errors() {
    let problem = Problem::new(Family::Poisson, Link::Log, &[], &[7.0, 9.0, 0.0, 0.0, 4.0, 5.0])
        .grouped(&[0, 0, 1, 1, 2, 2]);
    for_each_limit(&problem, |fit| {
        let errors = fit.standard_errors();
        assert_close(&[errors[0], errors[2]], &[0.25, 5.0 / 12.0], 1e-6);
        assert!(!errors[1].is_finite());
    });
}

#[test]
fn a_gaussian_log_level_with_a_negative_mean() {
    let problem = Problem::new(Family::Gaussian, Link::Log, &[], &[1.0, 3.0, 1.0, -2.0, -1.0])
        .grouped(&[0, 0, 1, 1, 1]);
    for_each_limit(&problem, |fit| {
        assert_close(fit.coefficients(), &[LN_2, -INFINITY], 1e-6);
        assert_close(&[fit.deviance()], &[8.0], 1e-10);
    });
}

#[test]
fn the_reference_level_is_the_separated_one() {
    let y = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0, 0.0];
    let problem =
        Problem::new(Family::Binomial, Link::Logit, &[], &y).grouped(&[0, 0, 1, 1, 2, 2, 2, 2]);
    for_each_limit(&problem, |fit| {
        assert_close(fit.coefficients(), &[-INFINITY, INFINITY, INFINITY], 0.0);
        assert_close(&problem.means(fit), &[0.0, 0.0, 0.5, 0.5, 0.75, 0.75, 0.75, 0.75], 1e-6);
    });
}

#[test]
fn new_rows_are_predicted_on_both_sides_of_a_numeric_divide() {
    let (x, y) = ([1.0, 2.0, 3.0, 3.0, 3.0, 4.0, 6.0], [0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0]);
    for_each_limit(&Problem::new(Family::Binomial, Link::Logit, &[&x], &y), |fit| {
        assert_close(fit.coefficients(), &[-INFINITY, INFINITY], 0.0);
        let means = fit.predict(array![[-50.0], [2.999], [3.0], [3.001], [50.0]]).unwrap();
        assert_close(&means, &[0.0, 0.0, 2.0 / 3.0, 1.0, 1.0], 1e-6);
    });
}

/// The second column varies only among the separated rows, where any slope gives the same limit.
#[test]
fn a_term_left_open_is_nan() {
    let (x, y) = ([0.0, 0.0, 0.0, -1.0, 1.0], [1.0, 2.0, 3.0, 0.0, 0.0]);
    let problem = Problem::new(Family::Poisson, Link::Log, &[&x], &y).grouped(&[0, 0, 0, 1, 1]);
    for_each_limit(&problem, |fit| {
        assert_close(fit.coefficients(), &[LN_2, f64::NAN, -INFINITY], 1e-6);
    });
}

/// No single column gives these zeros away: x1 − x2 is zero on the counts and negative on them.
#[test]
fn zeros_separated_by_a_combination_of_columns() {
    let (a, b) = ([0.0, 0.0, 1.0, 1.0, -1.0, 2.0], [0.0, 0.0, 1.0, 1.0, 0.0, 4.0]);
    let problem =
        Problem::new(Family::Poisson, Link::Log, &[&a, &b], &[1.0, 3.0, 5.0, 7.0, 0.0, 0.0]);
    for_each_limit(&problem, |fit| {
        assert_close(fit.coefficients(), &[LN_2, INFINITY, -INFINITY], 1e-6);
        assert_close(&problem.means(fit), &[2.0, 2.0, 6.0, 6.0, 0.0, 0.0], 1e-6);
    });
}

#[test]
fn separation_and_a_boundary_together() {
    let y = [1.0, 0.0, 0.0, 0.0, 1.0, 1.0];
    let problem = Problem::new(Family::Binomial, Link::Log, &[], &y).grouped(&[0, 0, 1, 1, 2, 2]);
    for_each_limit(&problem, |fit| {
        assert_close(fit.coefficients(), &[-LN_2, -INFINITY, LN_2], 1e-6);
        assert!(warns(fit, &["boundary"]), "{:?}", fit.warnings());
    });
}

#[test]
fn a_tiny_probability_raises_no_alarm() {
    Problem::new(Family::Binomial, Link::Logit, &[], &[0.5, 1e-12])
        .grouped(&[0, 1])
        .weighted(&[10.0, 1e12])
        .for_each_fit(|fit| {
            assert_close(&[fit.coefficients()[1]], &[1e-12f64.ln()], 1e-6);
            assert!(fit.warnings().is_empty(), "{:?}", fit.warnings());
        });
}

#[test]
fn a_sliver_of_overlap_raises_no_alarm() {
    let (x, y) = ([-2.0, -1.0, 1e-6, -1e-6, 1.0, 2.0], [0.0, 0.0, 0.0, 1.0, 1.0, 1.0]);
    Problem::new(Family::Binomial, Link::Logit, &[&x], &y).for_each_fit(|fit| {
        // The score in the slope is about 2e^(−β) − 1e-6.
        assert_close(&[fit.coefficients()[1]], &[2e6f64.ln()], 1e-4);
        assert!(fit.warnings().is_empty(), "{:?}", fit.warnings());
    });
}

/// The link holds each mean under 1, so counts that average more drag even a zero up with them.
#[test]
fn rows_are_dragged_to_the_top_of_a_links_range() {
    let (x, y) = ([0.0, 0.0, 1.0, 1.0, 1.0], [0.0, 1.0, 0.0, 4.0, 5.0]);
    Problem::new(Family::Poisson, Link::Logit, &[&x], &y).for_each_fit(|fit| {
        assert_close(&[fit.coefficients()[0].exp(), fit.coefficients()[1]], &[1.0, INFINITY], 1e-6);
        assert_close(&[fit.pearson_chi_squared()], &[0.5 + 0.5 + 1.0 + 9.0 + 16.0], 1e-6);
    });
    is_refused(&Problem::new(Family::Poisson, Link::Logit, &[], &y), &["separat"]);
}
