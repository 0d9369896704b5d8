//! A user's link and family, written out plainly, give R's figures for their built-in twins.

use glmfit::{Family, Link, check_link, traits};

use crate::fixtures::problem::{METHODS, Problem, Storage};
use crate::fixtures::reference::{differences, entries};
use crate::fixtures::{assert_close, assert_refused, warns};
use crate::parity::case;

/// The logit, with each of three methods multiplied by a factor that should be 1.
#[derive(Debug)]
struct Logistic([f64; 3]);

const SOUND: Logistic = Logistic([1.0; 3]);

impl traits::Link for Logistic {
    fn name(&self) -> String {
        "my-logit".into()
    }

    fn link(&self, mu: f64) -> f64 {
        self.0[0] * (mu / (1.0 - mu)).ln()
    }

    fn inverse(&self, eta: f64) -> f64 {
        1.0 / (1.0 + (-eta).exp())
    }

    fn derivative(&self, eta: f64) -> f64 {
        self.0[1] * self.inverse(eta) * self.inverse(-eta)
    }

    fn second_derivative(&self, eta: f64) -> f64 {
        self.0[2] * self.derivative(eta) * (1.0 - 2.0 * self.inverse(eta))
    }
}

/// The Poisson, with a likelihood and a fixed dispersion unless it is `quasi`.
#[derive(Debug)]
struct Counts {
    quasi: bool,
}

impl traits::Family for Counts {
    fn name(&self) -> String {
        "my-counts".into()
    }

    fn default_link(&self) -> Link {
        Link::Log
    }

    fn range(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn variance(&self, mu: f64) -> f64 {
        mu
    }

    fn variance_derivative(&self, _mu: f64) -> f64 {
        1.0
    }

    fn deviance(&self, y: f64, mu: f64) -> f64 {
        2.0 * (if y > 0.0 { y * (y / mu).ln() } else { 0.0 } - y + mu)
    }

    fn has_fixed_dispersion(&self) -> bool {
        !self.quasi
    }

    fn saturated_log_likelihood(&self, y: f64, weight: f64, _dispersion: f64) -> f64 {
        let own = if y > 0.0 { y * y.ln() } else { 0.0 };
        if self.quasi { f64::NAN } else { weight * (own - y - libm::lgamma(y + 1.0)) }
    }
}

fn counts(quasi: bool) -> Family {
    Family::custom(Counts { quasi })
}

fn matches_r(name: &str, customise: impl Fn(Problem) -> Problem) {
    let (problem, expected) = (customise(case(name)), &entries("parity.json")[name]);
    for (method, slack) in METHODS.into_iter().zip([1.0, 100.0, 100.0]) {
        let fit = problem.fit_by(method, Storage::Dense).unwrap();
        let faults = differences(&problem, &fit, &expected["expect"], slack);
        assert!(faults.is_empty(), "{name} by {method:?}: {faults:#?}");
        assert!(fit.to_string().contains("my-"), "{fit}");
    }
}

#[test]
fn a_custom_link_matches_r() {
    for name in ["binomial logit birthwt everything", "binomial logit menarche plain"] {
        matches_r(name, |problem| Problem { link: Link::custom(SOUND), ..problem });
    }
}

#[test]
fn a_custom_family_matches_r() {
    for (name, quasi) in [
        ("poisson log warpbreaks everything", false),
        ("poisson identity warpbreaks plain", false),
        ("quasipoisson log quine weights", true),
    ] {
        matches_r(name, |problem| Problem { family: counts(quasi), ..problem });
    }
}

#[test]
fn check_link_names_the_faulty_method() {
    check_link(&SOUND).unwrap();
    assert_refused(check_link(&Logistic([1.01, 1.0, 1.0])), &["my-logit", "inverse("]);
    assert_refused(check_link(&Logistic([1.0, 1.01, 1.0])), &[" derivative("]);
    assert_refused(check_link(&Logistic([1.0, 1.0, -1.0])), &["second_derivative("]);
}

#[test]
fn a_custom_family_refuses_a_response_outside_its_range() {
    let problem = Problem::new(counts(false), Link::Log, &[], &[1.0, -2.0]);
    assert_refused(problem.fit(), &["response", "row index 1"]);
}

#[test]
fn separation_and_boundaries_are_found_from_the_traits_alone() {
    let levels = |family, link| Problem::new(family, link, &[], &[1.0, 0.0, 0.0, 0.0]);
    for (family, link, expected, warning) in [
        (Family::Binomial, Link::custom(SOUND), [0.0, f64::NEG_INFINITY], "separat"),
        (counts(false), Link::Log, [0.5f64.ln(), f64::NEG_INFINITY], "separat"),
        (counts(false), Link::Identity, [0.5, -0.5], "boundary"),
    ] {
        let fit = levels(family, link).grouped(&[0, 0, 1, 1]).fit().unwrap();
        assert_close(fit.coefficients(), &expected, 1e-7);
        assert!(warns(&fit, &[warning]), "{:?}", fit.warnings());
    }
}

/// The Poisson, with no care taken of 0 × ln 0.
#[derive(Debug)]
struct Careless;

impl traits::Family for Careless {
    fn name(&self) -> String {
        "careless".into()
    }

    fn default_link(&self) -> Link {
        Link::Log
    }

    fn range(&self) -> (f64, f64) {
        (0.0, f64::INFINITY)
    }

    fn variance(&self, mu: f64) -> f64 {
        mu
    }

    fn variance_derivative(&self, _mu: f64) -> f64 {
        1.0
    }

    fn deviance(&self, y: f64, mu: f64) -> f64 {
        2.0 * (y * (y / mu).ln() - y + mu)
    }
}

#[test]
fn a_fit_names_the_method_that_gives_no_number() {
    let fit = |family, link| Problem::new(family, link, &[], &[1.0, 0.0]).fit();
    assert_refused(fit(Family::custom(Careless), Link::Log), &["careless", "deviance(0, ", "NaN"]);
    let flat = Link::custom(Logistic([1.0, 0.0, 1.0]));
    assert_refused(fit(Family::Binomial, flat), &["my-logit", "derivative("]);
}
