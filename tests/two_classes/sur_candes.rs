//! Expected values are from tests/r/sur_candes.R or from Sur and Candès (2019).

use approx::{assert_abs_diff_eq, assert_relative_eq};
use glmfit::Error;
use glmfit::sur_candes::Constants;

use crate::message;

#[test]
fn known_constants_are_reproduced() {
    let table = [
        (0.1, 5.0, [1.1678, 3.3466, 0.9605]),
        (0.2, 5.0, [1.4994, 4.7436, 3.0269]),
        (0.3, 1.0, [1.6630, 4.5325, 3.7343]),
    ];
    for (kappa, signal, expected) in table {
        let found = Constants::solve(kappa, signal, 0.0).unwrap();
        let constants = [found.alpha, found.sigma, found.lambda];
        assert_abs_diff_eq!(constants[..], expected[..], epsilon = 5e-5);
        assert_abs_diff_eq!(found.fitted_intercept, 0.0, epsilon = 1e-9);
    }
}

#[test]
fn constants_with_an_intercept_match_r() {
    let table = [
        (0.2, 5.0, 1.0, [1.55720436289, 5.15279195767, 3.44563069155, 1.55853849266]),
        (0.1, 1.0, -2.0, [1.18338910140, 3.75567607449, 1.19523192907, -2.40780793890]),
    ];
    for (kappa, signal, intercept, expected) in table {
        let found = Constants::solve(kappa, signal, intercept).unwrap();
        let found = [found.alpha, found.sigma, found.lambda, found.fitted_intercept];
        assert_relative_eq!(found[..], expected[..], max_relative = 1e-7);
    }
}

#[test]
fn few_columns_need_no_correction() {
    let found = Constants::solve(1e-7, 0.0, 0.0).unwrap();
    let found = [found.alpha, found.sigma, found.likelihood_ratio_scale()];
    assert_relative_eq!(found[..], [1.0, 2.0, 1.0][..], max_relative = 1e-6);
}

#[test]
fn the_existence_limit_matches_r_and_covers_theorem() {
    let table = [
        (0.0, 0.0, 0.5),
        (5.0, 0.0, 0.3255886108475),
        (1.0, -2.0, 0.2886948865001),
        (100.0, 3.0, 0.0948147091143),
    ];
    for (signal, intercept, expected) in table {
        let limit = Constants::existence_limit(signal, intercept).unwrap();
        assert_relative_eq!(limit, expected, max_relative = 1e-8);
    }
    assert!(matches!(Constants::solve(0.33, 5.0, 0.0), Err(Error::BeyondExistence { .. })));
    assert!(message(Constants::estimate(0.6, 9.0, 0.5)).contains("beyond 0.5000"));
}

#[test]
fn estimating_undoes_solving_up_to_the_limit() {
    for (signal, intercept) in [(0.01, 0.0), (5.0, 0.0), (1.0, -5.0), (9.0, 2.0), (100.0, -3.0)] {
        let grid = (-8000..=8000).map(|step| f64::from(step) / 1000.0);
        let event = |z: f64| 1.0 / (1.0 + (-intercept - f64::sqrt(signal) * z).exp());
        let events = grid.map(|z| event(z) * (-0.5 * z * z).exp()).sum::<f64>()
            / (1000.0 * std::f64::consts::TAU.sqrt());
        let limit = Constants::existence_limit(signal, intercept).unwrap();
        for share in [0.001, 0.3, 0.8, 0.98] {
            let known = Constants::solve(share * limit, signal, intercept).unwrap();
            let found = Constants::estimate(known.kappa, known.logit_variance(), events).unwrap();
            assert_relative_eq!(found.alpha, known.alpha, max_relative = 1e-6);
            assert_abs_diff_eq!(found.signal, signal, epsilon = 1e-5);
            assert_abs_diff_eq!(found.intercept, intercept, epsilon = 1e-6);
        }
    }
}

#[test]
fn variance_below_the_noise_means_no_signal() {
    assert_eq!(
        Constants::estimate(0.2, 0.5, 0.5).unwrap(),
        Constants::solve(0.2, 0.0, 0.0).unwrap()
    );
}

#[test]
fn bad_arguments_are_named() {
    assert!(message(Constants::solve(0.0, 1.0, 0.0)).contains("p / n is 0"));
    assert!(message(Constants::solve(0.1, -1.0, 0.0)).contains("variance"));
    assert!(message(Constants::solve(0.1, 1.0, f64::NAN)).contains("intercept"));
    assert!(message(Constants::estimate(0.1, 1.0, 1.0)).contains("share of events"));
    assert!(message(Constants::estimate(0.1, f64::INFINITY, 0.5)).contains("so near the limit"));
}
