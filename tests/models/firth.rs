//! Firth's logistic regression.

use glmfit::inference::{Interval, TermTest};
use glmfit::ndarray::{Array2, array};
use glmfit::solver::Lbfgs;
use glmfit::{Covariance, Data, Family, Glm, GlmBuilder, Link};

use crate::fixtures::{assert_close, assert_refused, warns};
use crate::reference::cases;

fn firth() -> GlmBuilder {
    Glm::builder(Family::Binomial).firth()
}

#[test]
fn fits_agree_with_r() {
    for case in cases("firth") {
        let table = case.table();
        let model = firth().fit_formula(case.formula(), &table).unwrap();
        let fit = model.fit();
        case.check("estimates", fit.coefficients(), 1e-7);
        case.check("errors", fit.standard_errors(), 1e-7);
        case.check("penalised_log_likelihood", &fit.penalised_log_likelihood(), 1e-9);
        let tables = [("limits", fit.tidy(0.95)), ("limits_80", model.tidy_profile(&table, 0.8))];
        for (key, tidy) in tables {
            let tidy = tidy.unwrap();
            assert_eq!(tidy.interval, Interval::Profile);
            let lines = &tidy.coefficients;
            case.check(key, lines.iter().flat_map(|line| [&line.conf_low, &line.conf_high]), 1e-6);
            case.check("p_values", lines.iter().map(|line| &line.p_value), 1e-5);
        }
        assert_eq!(fit.warnings(), []);
    }
}

/// The ridge that leads out from the estimate would end the interval at 1.40. The limits are from
/// tests/r/firth_ridges.R.
#[test]
fn a_limit_follows_the_highest_ridge() {
    let x = array![
        [0.8, 1.4, -0.1, -0.6, 0.0, -0.8, -0.9, -1.1, -1.7, -0.4],
        [1.2, 0.0, 0.5, -2.1, 0.5, 0.6, -0.6, -0.8, 2.1, 1.8],
        [0.7, -1.4, 0.4, 2.1, -0.6, 1.0, -0.7, -0.1, -1.4, -0.4],
    ];
    let fit = firth().fit(x.t(), &[1.0, 1.0, 1.0, 0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 1.0]).unwrap();
    let line = &fit.tidy(0.95).unwrap().coefficients[2];
    assert_close([&line.conf_low, &line.conf_high], &[-1.808194, 1.789590], 1e-5);
}

/// In a saturated model the method adds half a success and half a failure to each group.
#[test]
fn many_groups_each_gain_a_half() {
    for groups in [1, 3, 60] {
        let trials: Vec<_> = (0..groups).map(|group| (1 + group % 7) as f64).collect();
        let shares: Vec<_> = (0..groups).map(|group| f64::from(group % 3 == 1)).collect();
        let data = Data::new(Array2::eye(groups), &shares).trials(&trials);
        let options = Glm::builder(Family::Binomial).intercept(false).firth_wald();
        let logit = |(n, y): (&f64, &f64)| ((n * y + 0.5) / (n - n * y + 0.5)).ln();
        let expected: Vec<_> = trials.iter().zip(&shares).map(logit).collect();
        assert_close(options.fit_data(&data).unwrap().coefficients(), &expected, 1e-7);
    }
}

#[test]
fn a_constant_response_has_an_estimate() {
    let fit = firth().fit(Array2::zeros((4, 0)), &[0.0; 4]).unwrap();
    assert_close(fit.coefficients(), &[(0.5f64 / 4.5).ln()], 1e-8);
    // The penalised log-likelihood is ½ ln p + 4½ ln(1 − p).
    let ratio = 2.0 * (0.5 * 0.1f64.ln() + 4.5 * 0.9f64.ln() - 5.0 * 0.5f64.ln());
    assert_close(&fit.statistics(), &[-ratio.sqrt()], 1e-8);
}

#[test]
fn a_timestamp_and_an_aliased_column_change_no_slope() {
    let y = array![0.0, 0.0, 0.0, 1.0, 1.0, 1.0];
    let plain = firth().fit(Array2::from_shape_fn((6, 1), |(row, _)| row as f64), &y).unwrap();
    let x = Array2::from_shape_fn((6, 2), |(row, column)| [1.7e9, 0.0][column] + row as f64);
    let awkward = firth().fit(&x, &y).unwrap();
    assert!(warns(&awkward, &["aliased", "x2"]));
    let [a, b] = [&plain, &awkward].map(|fit| {
        let line = fit.tidy(0.95).unwrap().coefficients.swap_remove(1);
        [line.estimate, line.std_error, line.p_value, line.conf_low, line.conf_high]
    });
    assert_close(&a, &b, 1e-6);
    assert!(awkward.p_values()[2].is_nan());
}

#[test]
fn wald_tests_can_be_asked_for() {
    let data = Data::new(array![[1.0], [2.0], [3.0], [4.0]], &[0.0, 0.0, 1.0, 1.0]);
    let fit = Glm::builder(Family::Binomial).firth_wald().fit_data(&data).unwrap();
    assert_eq!(fit.tidy(0.9).unwrap().interval, Interval::Wald);
    assert_eq!(fit.statistics(), fit.coefficients() / fit.standard_errors());
}

#[test]
fn what_has_no_meaning_is_refused() {
    let data = Data::new(array![[1.0], [2.0], [3.0], [4.0]], &[0.0, 1.0, 0.0, 1.0]);
    let clashes = [
        (Glm::builder(Family::Poisson).firth(), "poisson"),
        (Glm::negative_binomial().firth(), "negative-binomial"),
        (firth().link(Link::Probit), "probit"),
        (firth().solver(Lbfgs::default()), "solver"),
        (firth().covariance(false), "covariance"),
    ];
    for (options, word) in clashes {
        assert_refused(options.fit_data(&data), &["Firth", word]);
    }
    let fit = firth().fit_data(&data).unwrap();
    assert_refused(fit.anova(&data, TermTest::Drop), &["Firth", "deviance"]);
    assert_refused(fit.with_covariance(&data, Covariance::Hc0), &["Firth", "robust"]);
    assert_refused(fit.tidy(0.9), &["tidy_profile"]);
}

#[test]
fn more_coefficients_than_observations_are_refused() {
    let x = glmfit::ndarray::Array2::from_shape_fn((4, 4), |(i, j)| ((i * 5 + j * j) as f64).sin());
    let error = Glm::builder(Family::Binomial).firth().fit(&x, &[0.0, 1.0, 1.0, 0.0]).unwrap_err();
    assert!(error.to_string().contains("use a penalty"));
}

#[test]
fn a_test_too_far_out_to_compute_does_not_cost_the_fit() {
    let x = glmfit::ndarray::array![
        [0.815_962_375_123_150_8, 0.0, 99_155.458_251_156_38],
        [0.311_961_709_284_537_7, 0.0, 100_711.749_946_039_53],
        [-0.211_655_869_307_444_54, 0.0, 99_000.619_593_615_9],
        [-1.836_013_497_334_816_3, 0.0, 100_583.663_073_019_21],
        [0.442_279_165_883_123_16, 1.0, 99_398.364_690_206_09],
        [-1.206_468_428_011_984, 1.0, 99_085.307_944_364_86],
    ];
    let data = glmfit::Data::new(&x, &[0.0, 1.0, 0.0, 0.0, 1.0, 0.0]);
    let data = data.frequencies(&[46.0, 28.0, 3.0, 38.0, 48.0, 35.0]);
    let fit = Glm::builder(Family::Binomial).firth().fit_data(&data).unwrap();
    let line = &fit.tidy(0.95).unwrap().coefficients[2];
    assert!(0.0 < line.conf_low && line.conf_low < line.estimate && line.estimate < line.conf_high);
    assert!(line.p_value.is_nan() || line.p_value < 1e-10);
}
