//! Separated, aliased, boundary and saturated fits, against closed forms.

use glmfit::inference::TermTest;
use glmfit::ndarray::{Array2, array};
use glmfit::{Covariance, Data, Family, Glm, Link, Residual, Table};

use crate::fixtures::{assert_close, assert_refused};
use crate::{CHI_SQUARED_95, fit, read};

const INFINITY: f64 = f64::INFINITY;

fn counts(y: [i32; 6]) -> Table {
    Table::new().with("g", ["a", "a", "b", "b", "c", "c"]).unwrap().with("y", y).unwrap()
}

#[test]
fn a_separated_level_has_one_finite_limit() {
    // Given 8 events in all, none falls in the second level with chance (1 + ratio)⁻⁸.
    let bound = ((CHI_SQUARED_95 / 16.0).exp() - 1.0).ln();
    let table = counts([3, 5, 0, 0, 7, 9]);
    let model = fit(Family::Poisson, "y ~ g", &table);
    assert_close(&model.profile_interval(&table, "gb", 0.95).unwrap(), &[-INFINITY, bound], 1e-8);

    let table = counts([0, 0, 3, 5, 7, 9]);
    let model = fit(Family::Poisson, "y ~ g", &table);
    assert_close(&model.profile_interval(&table, "gb", 0.95).unwrap(), &[-bound, INFINITY], 1e-8);
    // Two zeros at a mean of μ have a deviance of 4μ.
    let intercept = model.profile_interval(&table, "(Intercept)", 0.95).unwrap();
    assert_close(&intercept, &[-INFINITY, (CHI_SQUARED_95 / 4.0).ln()], 1e-8);
}

#[test]
fn a_coefficient_that_separation_leaves_open_has_no_limits() {
    let table = counts([0, 0, 0, 0, 7, 9]);
    let limits = fit(Family::Poisson, "y ~ g", &table).profile_interval(&table, "gb", 0.95);
    assert_eq!(limits.unwrap(), [-INFINITY, INFINITY]);
}

#[test]
fn separated_rows_have_no_influence() {
    let table = counts([0, 0, 3, 5, 7, 9]);
    let model = fit(Family::Poisson, "y ~ 0 + g", &table);
    let influence = model.influence(&table).unwrap();
    assert_close(&influence.fitted, &[0.0, 0.0, 4.0, 4.0, 8.0, 8.0], 1e-9);
    assert_close(&influence.leverage, &[0.0, 0.0, 0.5, 0.5, 0.5, 0.5], 1e-9);
    let cook = [0.0, 0.0, 1.0 / 6.0, 1.0 / 6.0, 1.0 / 12.0, 1.0 / 12.0];
    assert_close(&influence.cooks_distance, &cook, 1e-8);
    let working = model.residuals(&table, Residual::Working).unwrap();
    assert_close(&working, &[-1.0, -1.0, -0.25, 0.25, -0.125, 0.125], 1e-8);
    assert!(model.residuals(&table, Residual::Quantile { seed: 1 }).unwrap().sum().is_finite());
    assert!(model.overdispersion(&table).unwrap().statistic.is_finite());

    // A level's HC0 error is √Σ(y − μ)² / Σy.
    let robust = model.with_covariance(&table, Covariance::Hc0).unwrap();
    let errors = [f64::NAN, 2f64.sqrt() / 8.0, 2f64.sqrt() / 16.0];
    assert_close(robust.fit().standard_errors(), &errors, 1e-8);

    let effects = model.marginal_effects(&table, 0.95).unwrap().coefficients;
    assert_close(&[effects[1].estimate, effects[1].std_error], &[8.0, f64::NAN], 1e-8);
}

#[test]
fn a_separated_term_has_a_deviance_test_but_no_wald_test() {
    let table = counts([0, 0, 3, 5, 7, 9]);
    let model = fit(Family::Poisson, "y ~ g", &table);
    let line = &model.anova(&table, TermTest::Drop).unwrap().terms[0];
    assert_close(&[line.df as f64, line.deviance], &[2.0, 32.0 * 2f64.ln()], 1e-9);
    assert!(model.anova(&table, TermTest::Wald).unwrap().terms[0].p_value.is_nan());
    assert_refused(model.wald_test(["gb = gc"]), &["gb", "separated"]);
}

#[test]
fn a_boundary_fit_has_profile_limits_that_stop_at_the_edge() {
    let table = counts([0, 0, 3, 5, 7, 9]);
    let identity = Glm::builder(Family::Poisson).link(Link::Identity);
    let model = identity.fit_formula("y ~ g", &table).unwrap();
    let [low, high] = model.profile_interval(&table, "(Intercept)", 0.95).unwrap();
    assert!(low.abs() < 1e-8, "{low}");
    assert_close(&[high], &[CHI_SQUARED_95 / 4.0], 1e-7);

    let leverage = model.leverage(&table).unwrap();
    assert_close(&leverage, &[0.5; 6], 1e-6);
    let robust = model.with_covariance(&table, Covariance::Hc0).unwrap();
    assert!(robust.fit().standard_errors().iter().all(|error| error.is_nan()));
}

#[test]
fn a_risk_of_one_has_a_lower_limit() {
    // Ten successes at a risk of p have a deviance of −20 ln p.
    let data = Data::new(array![[0.0], [1.0]], &[1.0, 0.4]).weights(&[10.0, 10.0]);
    let fit = Glm::builder(Family::Binomial).link(Link::Log).fit_data(&data).unwrap();
    let limits = fit.profile_intervals(&data, 0.95).unwrap();
    assert_close(&[limits[[0, 0]]], &[-CHI_SQUARED_95 / 20.0], 1e-7);
    assert!(limits[[0, 1]].abs() < 1e-8 && limits[[1, 1]] < 0.0 && limits[[1, 0]] < -1.0);
}

#[test]
fn a_profile_that_levels_off_has_an_infinite_limit() {
    // A mean of zero raises the deviance by 2 × 0.5², which is far below 3.84 × 12.5.
    let data = Data::new(Array2::zeros((2, 0)), &[3.0, -2.0]);
    let fit = Glm::builder(Family::Gaussian).link(Link::Log).fit_data(&data).unwrap();
    let high = (0.5 + (CHI_SQUARED_95 * 12.5 / 2.0).sqrt()).ln();
    assert_close(&fit.profile_intervals(&data, 0.95).unwrap(), &[-INFINITY, high], 1e-8);
}

#[test]
fn an_aliased_term_has_no_degrees_of_freedom() {
    let table = read("trees");
    let model = fit(Family::Gaussian, "Volume ~ Girth + I(2 * Girth) + Height", &table);
    let df = |method| {
        let lines = model.anova(&table, method).unwrap().terms;
        assert!(lines.iter().all(|line| line.p_value.is_nan() == (line.df == 0)));
        lines.iter().map(|line| line.df).collect::<Vec<_>>()
    };
    assert_eq!(df(TermTest::Sequential), [1, 0, 1]);
    assert_eq!(df(TermTest::Drop), [0, 0, 1]);
    let limits = model.profile_interval(&table, "I(2 * Girth)", 0.95).unwrap();
    assert_close(&limits, &[f64::NAN; 2], 0.0);
    assert!(model.variance_inflation().unwrap().terms[1].vif.is_nan());
}

#[test]
fn a_row_with_its_own_coefficient_has_a_leverage_of_one() {
    let table = counts([1, 2, 3, 5, 7, 9]).filter(|row| row != 4);
    let model = fit(Family::Poisson, "y ~ g", &table);
    let influence = model.influence(&table).unwrap();
    assert_eq!(influence.leverage[4], 1.0);
    assert!(influence.std_residual[4].is_nan() && influence.cooks_distance[4].is_nan());
    assert_refused(model.with_covariance(&table, Covariance::Hc3), &["row 6", "leverage", "HC1"]);
}

#[test]
fn exact_and_empty_fits_still_have_leverage() {
    let data = Data::new(array![[0.0], [1.0], [2.0]], &[1.0, 3.0, 5.0]);
    let exact = Glm::builder(Family::Gaussian).covariance(false).fit_data(&data).unwrap();
    assert_close(&exact.leverage(&data).unwrap(), &[5.0 / 6.0, 1.0 / 3.0, 5.0 / 6.0], 1e-12);

    let data = Data::new(Array2::zeros((3, 0)), &[1.0, 3.0, 5.0]);
    let empty = Glm::builder(Family::Poisson).intercept(false).fit_data(&data).unwrap();
    assert_close(&empty.leverage(&data).unwrap(), &[0.0; 3], 0.0);
    assert!(empty.anova(&data, TermTest::Sequential).unwrap().terms.is_empty());
    assert!(empty.variance_inflation().unwrap().terms.is_empty());
    assert!(empty.profile_intervals(&data, 0.95).unwrap().is_empty());
    assert!(empty.with_clusters(&data, [1, 1, 2]).unwrap().standard_errors().is_empty());
}

#[test]
fn firth_profiles_its_own_likelihood() {
    let table = read("birthwt");
    let model = Glm::builder(Family::Binomial).firth().fit_formula("low ~ ht", &table).unwrap();
    let own = model.tidy(0.95).unwrap().coefficients.remove(1);
    let limits = model.profile_interval(&table, "ht", 0.95).unwrap();
    assert_close(&limits, &[own.conf_low, own.conf_high], 1e-6);
    assert!(model.tidy_profile(&table, 0.9).unwrap().coefficients[1].conf_low > own.conf_low);
    assert_refused(model.anova(&table, TermTest::Drop), &["Firth"]);
    assert_refused(model.with_covariance(&table, Covariance::Hc0), &["Firth"]);
}

/// Most values of a held slope put some row's probability above 1 at the last fit's intercept.
#[test]
fn a_log_binomial_profile_rises_by_the_quantile() {
    let (women, builder) = (read("Pima.tr"), Glm::builder(Family::Binomial).link(Link::Log));
    let model = builder.fit_formula("type ~ glu + bmi + age", &women).unwrap();
    model.tidy_profile(&women, 0.95).unwrap();
    for limit in model.profile_interval(&women, "glu", 0.95).unwrap() {
        let held = format!("type ~ bmi + age + offset({limit} * glu)");
        let held = builder.fit_formula(held.as_str(), &women).unwrap();
        assert_close(&[held.fit().deviance() - model.fit().deviance()], &[CHI_SQUARED_95], 1e-6);
    }
}

/// The first row's mean is the intercept, and its count of zero never rules out a mean of zero.
#[test]
fn a_profile_limit_stops_at_the_edge_of_a_coefficients_range() {
    let x =
        array![[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [2.0, 1.0], [3.0, 0.0], [0.0, 1.0], [4.0, 1.0]];
    let data = Data::new(&x, &[0.0, 3.0, 2.0, 3.0, 2.0, 1.0, 4.0]);
    let fit = Glm::builder(Family::Poisson).link(Link::Identity).fit_data(&data).unwrap();
    let limits = fit.profile_intervals(&data, 0.95).unwrap();
    assert!(limits[[0, 0]].abs() < 1e-6, "{limits}");
}
