//! The subcommands and flags for what follows a fit. The figures are R's.

use approx::assert_relative_eq;
use serde_json::Value;

use crate::{assert_refused, data, json, printed};

const COUNTS: &str = "y,g,site\n1,a,p\n19,a,q\n2,b,p\n38,b,q\n,b,q\n5,,q\n";

fn looms(words: &[&str]) -> Value {
    let file = data("warpbreaks.csv");
    json(&[&words[..1], &[&file], &words[1..], &["--family", "poisson"]].concat(), "")
}

#[track_caller]
fn assert_figure(found: &Value, expected: f64) {
    assert_relative_eq!(found.as_f64().unwrap(), expected, max_relative = 1e-7);
}

#[test]
fn fit_takes_a_covariance_and_an_interval() {
    let fit = |flags: &[&str]| {
        json(&[&["fit", "-", "y ~ g", "--family", "poisson"], flags].concat(), COUNTS)
    };
    let robust = fit(&["--covariance", "hc0", "--exponentiate", "--level", "0.9"]);
    let line = &robust["coefficients"][1];
    assert_figure(&line["estimate"], 2.0);
    assert_figure(&line["std_error"], 0.9);
    assert_figure(&line["conf_high"], 2.0 * (0.9 * 1.6448536269514722f64).exp());
    assert_figure(&fit(&["--cluster", "site"])["coefficients"][0]["std_error"], 0.9);
    assert_eq!(fit(&["--interval", "profile"])["interval"], "profile");

    let clash = ["fit", "-", "y ~ g", "--interval", "profile", "--cluster", "site"];
    assert_refused(&clash, COUNTS, 2, &["profile", "--cluster"]);
}

#[test]
fn anova_adds_drops_and_compares() {
    let formula = "breaks ~ wool * tension";
    assert_figure(&looms(&["anova", formula])["terms"][1]["deviance"], 70.9415705080);
    for flags in [&["--drop"][..], &["--against", "breaks ~ wool + tension"]] {
        let table = looms(&[&["anova", formula], flags].concat());
        assert_eq!(table["terms"].as_array().unwrap().len(), 1);
        assert_figure(&table["terms"][0]["deviance"], 28.0867574766);
    }
    let wald = ["anova", "-", "y ~ g", "--family", "poisson", "--covariance", "hc0", "--wald"];
    assert_figure(&json(&wald, COUNTS)["terms"][0]["statistic"], (2f64.ln() / 0.9).powi(2));
    assert_refused(&wald[..7], COUNTS, 2, &["--covariance", "--wald"]);
}

#[test]
fn hypotheses_margins_and_diagnoses() {
    let formula = "breaks ~ wool + tension";
    let test = looms(&["test", formula, "tensionL = tensionM", "2 * woolB = -0.5"]);
    assert_figure(&test["statistic"], 29.1554521230);
    // Wool A has 838 breaks on its 27 looms, and wool B has 682.
    assert_figure(&looms(&["margins", formula])["coefficients"][0]["estimate"], -156.0 / 27.0);
    let diagnosis = looms(&["diagnose", formula]);
    assert_figure(&diagnosis["overdispersion"]["statistic"], 4.57965226891);
    assert_figure(&diagnosis["variance_inflation"]["terms"][1]["vif"], 1.0);
    assert!(printed(&["diagnose", "-", "y ~ g"], COUNTS).contains("gaussian family, whose"));
}

#[test]
fn augment_has_a_row_for_each_row() {
    let words = ["augment", "-", "y ~ g", "--family", "poisson", "--residual", "response"];
    let text = printed(&words, COUNTS);
    let rows: Vec<Vec<_>> = text.lines().map(|line| line.split(',').collect()).collect();
    let cell = |row: usize, name| rows[row][rows[0].iter().position(|it| *it == name).unwrap()];
    assert_eq!(rows.len(), 7);
    for (row, name, expected) in
        [(1, "leverage", 0.5), (4, "response_residual", 18.0), (5, "fitted", 20.0)]
    {
        assert_relative_eq!(cell(row, name).parse::<f64>().unwrap(), expected, max_relative = 1e-8);
    }
    assert_eq!(
        [cell(5, "leverage"), cell(6, "fitted"), cell(6, "status")],
        ["", "", "missing-input"]
    );
    assert_eq!(printed(&words, &COUNTS.replace("2,b,p", ",,\n2,b,p")).lines().count(), 8);
    assert_refused(&["augment", "-", "y ~ g", "--seed", "1"], COUNTS, 2, &["--seed"]);
}

#[test]
fn anova_says_what_it_compares() {
    let swapped = ["anova", "-", "y ~ g", "--against", "y ~ g + site"];
    assert_refused(&swapped, COUNTS, 2, &["`site`", "main formula lacks"]);
    let words =
        ["anova", &data("warpbreaks.csv"), "breaks ~ wool", "--family", "negative-binomial"];
    let text = printed(&words, "");
    assert!(text.contains("θ held") && !text.contains("binomial("), "{text}");
}

#[test]
fn a_robust_error_of_zero_is_flagged() {
    let warnings =
        |cluster| json(&["fit", "-", "y ~ g", "--cluster", cluster], COUNTS)["warnings"].clone();
    assert!(warnings("g")[0].as_str().unwrap().contains("zero but for rounding"));
    assert_eq!(warnings("site"), serde_json::json!([]));
}
