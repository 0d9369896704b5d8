//! `classify`, `debias` and `plot`. Figures are from tests/r/classification.R and sur_candes.R.

use approx::assert_relative_eq;

use crate::{assert_refused, data, json, printed, run};

#[test]
fn classify_scores_the_fitted_rows_or_a_test_file() {
    let pima = data("Pima.tr.csv");
    let words = ["classify", &pima, "type ~ glu + bmi", "--threshold", "0.3"];
    let report = json(&words, "");
    assert_eq!(
        report["confusion_matrix"]["counts"],
        serde_json::json!([[91.0, 41.0], [19.0, 49.0]])
    );
    assert_eq!(report["roc"][0]["threshold"], "inf");

    let words = [&words[..], &["--test", "-"]].concat();
    let report = json(&words, "type,bmi,glu\nYes,40,190\nYes,20,70\n");
    assert_eq!(report["confusion_matrix"]["counts"], serde_json::json!([[0.0, 0.0], [1.0, 1.0]]));

    let labels = printed(&[&words[..], &["--labels"]].concat(), "bmi,glu\n40,190\n,90\n20,70\n");
    let classes: Vec<_> = labels.lines().map(|line| line.split(',').next().unwrap()).collect();
    assert_eq!(classes, ["class", "Yes", "", "No"]);
}

#[test]
fn debias_gives_the_table_and_the_tests_asked_for() {
    let words = ["debias", &data("Pima.tr.csv"), "type ~ .", "--test", "glu"];
    let report = json(&words, "");
    let number = |pointer| report.pointer(pointer).unwrap().as_f64().unwrap();
    assert_relative_eq!(number("/coefficients/2/std_error"), 6.17301798277e-3, max_relative = 1e-7);
    assert_relative_eq!(number("/tests/terms/0/statistic"), 26.2262009828, max_relative = 1e-7);
    assert_refused(&[&words[..], &["--test", "sugar"]].concat(), "", 2, &["no term `sugar`"]);
    assert_refused(&[&words[..], &["--link", "probit"]].concat(), "", 1, &["probit link"]);
}

#[test]
fn plot_draws_every_kind() {
    let pima = data("Pima.tr.csv");
    let kinds: [(&[&str], &str); 7] = [
        (&["curve", "-x", "glu", "--at", "bmi=41", "--level", "0.9"], "bmi = 41"),
        (&["contour", "-x", "glu", "-y", "bmi", "--threshold", "0.3"], "boundary at 0.3"),
        (&["residuals", "--title", "Checks"], "Checks"),
        (&["coefficients", "--covariance", "hc3", "--exponentiate"], "HC3"),
        (&["roc", "--size", "300x320"], r#"width="300" height="320""#),
        (&["calibration", "--bins", "5"], "Calibration for type = Yes"),
        (&["trace"], "Iteration"),
    ];
    for (kind, expected) in kinds {
        let model = [&pima, "type ~ glu + bmi", "--family", "binomial"];
        let svg = printed(&[&["plot"], kind, &model].concat(), "");
        assert!(svg.starts_with("<svg") && svg.contains(expected), "{kind:?}");
    }
    assert_refused(&["plot", "curve", &pima, "bmi ~ glu", "-x", "age"], "", 1, &["`age`"]);
}

#[test]
fn the_trace_of_a_failed_fit_is_still_written() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("trace.svg");
    let model = [&data("Pima.tr.csv"), "type ~ .", "--family", "binomial", "--max-iterations", "2"];
    let output = run(&[&["plot", "trace", "-o", path.to_str().unwrap()], &model[..]].concat(), "");
    assert_eq!(output.status.code(), Some(1));
    assert!(std::fs::read_to_string(path).unwrap().contains("Deviance"));
}
