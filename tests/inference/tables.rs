//! The tables as values, as text and as JSON.

use glmfit::inference::TermTest;
use glmfit::{Covariance, Family, Table};
use serde_json::{Value, json, to_value};

use crate::fixtures::assert_close;
use crate::{fit, read};

#[test]
fn odds_ratios_keep_their_standard_errors() {
    // The table of low by smoke has cells of 86, 29, 44 and 30.
    let model = fit(Family::Binomial, "low ~ smoke", &read("birthwt"));
    let table = model.tidy(0.9).unwrap().exponentiate().exponentiate();
    let (line, ratio) = (table.get("smoke").unwrap(), 86.0 * 30.0 / (29.0 * 44.0));
    let error = [86.0, 29.0, 44.0, 30.0].map(f64::recip).iter().sum::<f64>().sqrt();
    let factor = (1.6448536269514722 * error).exp();
    let found = [line.estimate, line.std_error, line.conf_low, line.conf_high];
    assert_close(&found, &[ratio, error, ratio / factor, ratio * factor], 1e-8);
}

#[test]
fn a_gaussian_pseudo_r_squared_is_the_squared_correlation() {
    // cor(mtcars$mpg, mtcars$wt) is −0.8676593765.
    let glance = fit(Family::Gaussian, "mpg ~ wt", &read("mtcars")).glance();
    assert_close(&[glance.pseudo_r_squared], &[0.8676593765f64.powi(2)], 1e-9);
    assert_eq!((glance.nobs, glance.df_residual, glance.rank), (32.0, 30.0, 2));
}

#[test]
fn every_table_names_its_method() {
    let table = read("warpbreaks");
    let model = fit(Family::QuasiPoisson, "breaks ~ wool + tension", &table);
    let robust = model.with_covariance(&table, Covariance::Hc3).unwrap();
    let clustered = model.with_clusters(&table, "breaks").unwrap();
    let profile = model.tidy_profile(&table, 0.995).unwrap().exponentiate();
    for (text, words) in [
        (model.to_string(), &["95% Wald", "model-based", "2.5%", "97.5%"][..]),
        (model.summary(&profile), &["99.5% profile", "0.25%", "exp(estimate)", "Formula"]),
        (robust.to_string(), &["HC3"]),
        (clustered.marginal_effects(&table, 0.95).unwrap().to_string(), &["31 clusters"]),
        (robust.wald_test(["woolB"]).unwrap().to_string(), &["Wald test: F", "1 and 50", "HC3"]),
        (robust.anova(&table, TermTest::Wald).unwrap().to_string(), &["Wald", "HC3"]),
        (model.anova(&table, TermTest::Drop).unwrap().to_string(), &["Likelihood-ratio", "drop"]),
    ] {
        assert!(words.iter().all(|word| text.contains(word)), "{words:?} are not all in:\n{text}");
    }
}

#[test]
fn infinities_survive_json_and_names_stay_text() {
    let levels = ["a", "a", "b\u{1b}[2J", "b\u{1b}[2J"];
    let table = Table::new().with("g", levels).unwrap().with("y", [2, 4, 0, 0]).unwrap();
    let tidy = fit(Family::Poisson, "y ~ g", &table).tidy_profile(&table, 0.95).unwrap();
    assert!(!tidy.to_string().contains('\u{1b}'));
    let value = to_value(&tidy).unwrap();
    let line = &value["coefficients"][1];
    assert_eq!([&line["estimate"], &line["std_error"]], [&json!("-inf"), &Value::Null]);
    assert!(line["conf_high"].is_f64() && value["interval"] == "profile");
}
