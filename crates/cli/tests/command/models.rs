//! The families and methods beyond the plain ones. Expected values are R's.

use serde_json::Value;

use crate::{assert_refused, data, json, printed};

/// Fits the first of R's cases whose `key` is `value`, and checks its estimates.
fn against_r(key: &str, value: &str, flags: &[&str]) -> (Value, Value) {
    let cases: Vec<Value> =
        serde_json::from_str(include_str!("../../../../tests/expected/models.json")).unwrap();
    let case = cases.into_iter().find(|case| case[key] == value).unwrap();
    let file = data(&format!("{}.csv", case["data"].as_str().unwrap()));
    let mut words = [&["fit", &file, case["formula"].as_str().unwrap()], flags].concat();
    words.extend(case["weights"].as_str().into_iter().flat_map(|column| ["--weights", column]));
    let report = json(&words, "");
    for (index, expected) in case["estimates"].as_array().unwrap().iter().enumerate() {
        assert_near(&report["coefficients"][index]["estimate"], expected);
    }
    (report, case)
}

#[track_caller]
fn assert_near(found: &Value, expected: &Value) {
    let ratio = found.as_f64().unwrap() / expected.as_f64().unwrap();
    assert!((ratio - 1.0).abs() < 1e-6, "found {found}, expected {expected}");
}

#[test]
fn every_family_is_reached() {
    let families: [(&str, &[&str]); 5] = [
        ("quasipoisson", &[]),
        ("quasibinomial", &[]),
        ("exponential", &["--link", "log"]),
        ("negative-binomial", &["--theta", "2.5"]),
        ("tweedie", &["--power", "1.1"]),
    ];
    for (family, flags) in families {
        against_r("family", family, &[&["--family", family], flags].concat());
    }
    for family in ["multinomial", "one-versus-rest", "ordinal"] {
        let (report, case) = against_r("model", family, &["--family", family]);
        assert_near(&report["deviance"], &case["deviance"]);
        assert_eq!(report["coefficients"][0]["class"].is_null(), family == "ordinal");
    }
    let (report, case) =
        against_r("model", "negative-binomial", &["--family", "negative-binomial"]);
    assert_near(&report["theta"], &case["theta"]);
    assert_near(&report["theta_standard_error"], &case["theta_error"]);
}

#[test]
fn firth_s_limits_are_the_profile_s_unless_wald_s_are_asked_for() {
    let firth = |flags: &[&str]| {
        against_r("model", "firth", &[&["--family", "binomial", "--firth"], flags].concat())
    };
    for (flags, key) in [(&[][..], "limits"), (&["--level", "0.8"], "limits_80")] {
        let (report, case) = firth(flags);
        assert_eq!(report["interval"], "profile");
        assert_near(&report["coefficients"][1]["conf_low"], &case[key][2]);
        assert_near(&report["coefficients"][1]["p_value"], &case["p_values"][1]);
    }
    assert_eq!(firth(&["--interval", "wald"]).0["interval"], "wald");
}

#[test]
fn a_separated_multinomial_is_reported_saved_and_predicted() {
    let (folder, iris) = (tempfile::tempdir().unwrap(), data("iris.csv"));
    let file = folder.path().join("iris.json").display().to_string();
    let words = ["fit", &iris, "Species ~ .", "--family", "multinomial", "--save", &file];
    let summary = printed(&words, "");
    assert!(summary.contains("Warning: separation") && summary.contains("98.7%"), "{summary}");
    let predictions = printed(&["predict", &file, &iris], "");
    assert!(predictions.lines().nth(1).unwrap().starts_with("setosa,1"), "{predictions}");

    let report = json(&[&words[..5], &["--reference", "Species=versicolor"]].concat(), "");
    assert!(report["coefficients"][9]["estimate"].is_f64());
}

#[test]
fn flags_and_subcommands_with_no_meaning_are_refused_by_name() {
    let cars = data("mtcars.csv");
    let flags = [
        ["--link", "probit"],
        ["--solver", "lbfgs"],
        ["--power", "1.5"],
        ["--theta", "2"],
        ["--event", "4"],
        ["--firth", "--json"],
        ["--interval", "profile"],
        ["--covariance", "hc0"],
        ["--cluster", "cyl"],
    ];
    let model = [&cars, "gear ~ wt", "--family", "ordinal"];
    for flag in flags {
        assert_refused(&[&["fit"], &model[..], &flag].concat(), "", 2, &[flag[0], "ordinal"]);
    }
    assert_refused(&[&["anova"], &model[..]].concat(), "", 2, &["ordinal"]);
    assert_refused(&["fit", &cars, "am ~ wt", "--firth"], "", 2, &["--firth", "binomial"]);
    let firth = [&cars, "am ~ wt", "--family", "binomial", "--firth"];
    assert_refused(&[&["anova"], &firth[..]].concat(), "", 1, &["Firth"]);
    assert_refused(&[&["fit"], &firth[..], &["--covariance", "hc1"]].concat(), "", 1, &["Firth"]);
}
