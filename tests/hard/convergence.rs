//! Interior optima that are hard to reach. `tests/r/hard.R` makes the problems and their answers.

use glmfit::{Family, Link};
use serde_json::Value;

use crate::fixtures::assert_close;
use crate::fixtures::optimality::{Ending, judge};
use crate::fixtures::problem::{Method, Problem, STORAGES};
use crate::fixtures::reference::{differences, entries, problem};

fn case(name: &str) -> (Problem, Value) {
    let case = entries("hard.json")[name].clone();
    (problem(&case, &case), case)
}

/// IRLS matches R to the usual tolerance, and a first-order solver to a hundred times that.
fn reaches(problem: &Problem, case: &Value) {
    let check = |fit: &_, slack| {
        let faults = differences(problem, fit, &case["expect"], slack);
        assert!(faults.is_empty(), "{}", faults.join("\n"));
    };
    for storage in STORAGES {
        check(&problem.fit_by(Method::Irls, storage).unwrap(), 1.0);
    }
    problem.for_each_fit(|fit| check(fit, 100.0));
}

/// A true local maximum, no worse than that of `glm`, or than the script's where `glm` gives up.
fn equals_or_beats_r(problem: &Problem, case: &Value) {
    let bound = case["r_deviance"].as_f64().or(case["expect"]["deviance"].as_f64()).unwrap();
    problem.for_each_outcome(|outcome| {
        assert_eq!(judge(problem, &outcome), Ok(Ending::Interior));
        let deviance = outcome.unwrap().deviance();
        assert!(deviance <= bound * (1.0 + 1e-9), "deviance {deviance}, but R has {bound}");
    });
}

macro_rules! cases {
    ($check:ident: $($name:ident,)*) => {$(
        #[test]
        fn $name() {
            let (problem, case) = case(stringify!($name));
            $check(&problem, &case);
        }
    )*};
}

cases! {
    reaches:
    cloglog_overshoots,
    gamma_log_heavy_tail,
    poisson_identity_cycles,
    poisson_sqrt_leaves_domain,
    gamma_inverse_leaves_domain,
    inverse_gaussian_leaves_domain,
    log_binomial_leaves_domain,
    large_weights,
    tiny_weights,
    uneven_weights,
    responses_in_billions,
    responses_in_billionths,
    counts_in_billions,
    gaussian_log_in_billionths,
    gaussian_log_with_negatives,
    offset_makes_null_start_infeasible,
}

cases! {
    equals_or_beats_r:
    cauchit_defeats_glm,
    gamma_identity_defeats_glm,
    inverse_gaussian_log_defeats_glm,
    gaussian_log_has_two_optima,
    gamma_identity_has_two_optima,
}

#[test]
fn a_poor_start() {
    for name in ["large_weights", "cloglog_overshoots", "gamma_log_heavy_tail", "uneven_weights"] {
        let (problem, case) = case(name);
        for start in [[3.0, -2.0, 1.0, 1.0], [-40.0, 0.0, 0.0, 0.0], [30.0, 10.0, -30.0, 5.0]] {
            println!("{name} from {start:?}");
            reaches(&Problem { start: Some(start.to_vec()), ..problem.clone() }, &case);
        }
    }
}

/// Two points fix the line, and a third so far out that its μ rounds to its response adds nothing.
#[test]
fn a_row_far_in_the_tail() {
    for link in [Link::Logit, Link::Probit, Link::CLogLog, Link::LogLog] {
        let (low, high) = (link.link(0.25), link.link(0.75));
        let x = [0.0, 1.0, 900.0, -900.0];
        Problem::new(Family::Binomial, link, &[&x], &[0.25, 0.75, 1.0, 0.0])
            .weighted(&[4.0, 4.0, 1.0, 1.0])
            .for_each_fit(|fit| {
                assert_close(fit.coefficients(), &[low, high - low], 1e-6);
                assert!(fit.warnings().is_empty(), "{:?}", fit.warnings());
            });
    }
}

/// Heavy rows hold the line while a light one is left on the wrong side, where 1 − μ underflows.
#[test]
fn a_misfit_row_far_in_the_tail() {
    for (link, far) in [(Link::Logit, 500.0), (Link::Probit, 40.0), (Link::CLogLog, 6.0)] {
        let problem = Problem::new(Family::Binomial, link, &[&[0.0, 1.0, far]], &[0.25, 0.75, 0.0])
            .weighted(&[1e7, 1e7, 1.0]);
        problem.for_each_outcome(|fit| assert_eq!(judge(&problem, &fit), Ok(Ending::Interior)));
    }
}

#[test]
fn a_start_at_which_the_likelihood_is_flat_to_rounding() {
    let x = [1.0, 2.0, 3.0, 4.0, 6.0, 7.0];
    for (family, link, y, start) in [
        (Family::Gaussian, Link::Log, [2.0, 1.0, 4.0, 7.0, 3.0, 9.0], -800.0),
        (Family::Binomial, Link::Cauchit, [0.0, 1.0, 0.0, 0.0, 1.0, 1.0], 1e300),
    ] {
        let problem = Problem::new(family, link, &[&x], &y);
        let expected = problem.fit().unwrap();
        let fit = Problem { start: Some(vec![start; 2]), ..problem }.fit().unwrap();
        assert_close(fit.coefficients(), expected.coefficients(), 1e-7);
    }
}
