//! R's figures on public data, from `tests/r/parity.R`.

use crate::fixtures::problem::{Method, Problem, Storage};
use crate::fixtures::reference::{differences, entries, problem};

/// One of the cases, such as `"poisson log warpbreaks plain"`.
pub fn case(name: &str) -> Problem {
    let case = &entries("parity.json")[name];
    problem(case, &entries("parity_sets.json")[case["set"].as_str().unwrap()])
}

fn compare(wanted: impl Fn(&str) -> bool, method: Method, storage: Storage, slack: f64) {
    let sets = entries("parity_sets.json");
    let mut cases = entries("parity.json");
    cases.retain(|name, _| wanted(name));
    assert!(!cases.is_empty());

    let mut faults = Vec::new();
    for (name, case) in &cases {
        let problem = problem(case, &sets[case["set"].as_str().unwrap()]);
        let found = match problem.fit_by(method, storage) {
            Ok(fit) => differences(&problem, &fit, &case["expect"], slack),
            Err(error) => vec![error.to_string()],
        };
        faults.extend(found.iter().map(|fault| format!("{name}: {fault}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

macro_rules! families {
    ($($test:ident: $family:literal,)*) => {$(
        #[test]
        fn $test() {
            let wanted = |name: &str| name.starts_with(concat!($family, " "));
            compare(wanted, Method::Irls, Storage::Dense, 1.0);
        }
    )*};
}

families! {
    gaussian: "gaussian",
    binomial: "binomial",
    poisson: "poisson",
    gamma: "gamma",
    inverse_gaussian: "inverse-gaussian",
    quasibinomial: "quasibinomial",
    quasipoisson: "quasipoisson",
    exponential: "exponential",
    negative_binomial: "negative-binomial",
    tweedie: "tweedie",
}

#[test]
fn every_family_from_a_sparse_design() {
    compare(|_| true, Method::Irls, Storage::Sparse, 1.0);
}

// A first-order solver stops on the gradient, where Newton's last step would have gained digits.
#[test]
fn every_family_by_lbfgs() {
    compare(|_| true, Method::Lbfgs, Storage::Dense, 100.0);
}

#[test]
fn every_family_by_gradient_descent() {
    compare(|name| name.ends_with("plain"), Method::GradientDescent, Storage::Dense, 100.0);
}
