//! `glmfit fit --penalty` and `glmfit path`.

use crate::{assert_refused, data, json, printed};

#[test]
fn a_lasso_has_glmnets_coefficients_and_no_tests() {
    let (cars, formula) = (data("mtcars.csv"), "mpg ~ wt + hp + disp + qsec");
    let report = json(&["fit", &cars, formula, "--weights", "gear", "--penalty", "0.4"], "");
    let [weight, displacement] = [1, 3].map(|at| &report["coefficients"][at]);
    assert!((weight["estimate"].as_f64().unwrap() + 4.103_506_822_951).abs() < 1e-8);
    assert_eq!((displacement["estimate"].as_f64(), weight["p_value"].as_f64()), (Some(0.0), None));
}

#[test]
fn cross_validation_saves_a_model_and_draws_its_pictures() {
    let (folder, births) = (tempfile::tempdir().unwrap(), data("birthwt.csv"));
    let [model, picture] =
        ["m.json", "v.svg"].map(|name| folder.path().join(name).display().to_string());
    let words = ["path", &births, "race ~ age + lwt + smoke", "--family", "multinomial"];
    let options =
        ["--folds", "5", "--choose", "one-se", "--save", &model, "--plot-validation", &picture];
    let report = json(&[&words[..], &options].concat(), "");
    assert_eq!(report["path"].as_array().unwrap().len(), 100);
    assert_eq!(report["fit"]["penalty"], report["one_se_penalty"]);
    assert!(std::fs::read_to_string(picture).unwrap().contains("5-fold"));
    assert_eq!(printed(&["predict", &model, &births], "").lines().count(), 190);
}

#[test]
fn meaningless_options_are_refused_by_name() {
    let fit = ["fit", "-", "y ~ x", "--family", "binomial"];
    let options: [&[&str]; 4] = [
        &["--firth"],
        &["--covariance", "hc0"],
        &["--interval", "profile"],
        &["--solver", "lbfgs"],
    ];
    for option in options {
        assert_refused(
            &[&fit[..], &["--penalty", "1"], option].concat(),
            "",
            2,
            &[option[0], "penalty"],
        );
    }
    assert_refused(
        &[&fit[..], &["--l1-ratio", "0.5"]].concat(),
        "",
        2,
        &["--l1-ratio", "--penalty"],
    );
}

#[test]
fn a_pruned_model_needs_only_the_selected_columns() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("model.json").display().to_string();
    // The least-squares slopes are 2 and 0.5, and the lasso takes λ off each.
    let rows = "y,dose,age\n5.5,1,1\n4.5,1,-1\n1.5,-1,1\n0.5,-1,-1\n";
    printed(&["fit", "-", "y ~ .", "--penalty", "1", "--save", &model, "--prune"], rows);
    let output = printed(&["predict", &model, "-", "--no-intervals"], "dose\n1\n");
    let fitted = output.lines().nth(1).and_then(|line| line.split(',').next()).unwrap();
    approx::assert_relative_eq!(fitted.parse::<f64>().unwrap(), 4.0, max_relative = 1e-9);
}
