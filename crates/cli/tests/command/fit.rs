//! `glmfit fit`

use std::io::Write;

use approx::assert_relative_eq;
use serde_json::{Value, json};

use crate::{assert_refused, command, data, json, printed};

const GROUPS: &str = "y,g,w\n1,b,1\n2,b,1\n4,a,9\n3,\"c,d\",1\n5,b,1\n-9,e,1\n";

fn terms(report: &Value) -> Vec<&str> {
    let coefficients = report["coefficients"].as_array().unwrap();
    coefficients[1..].iter().map(|row| row["term"].as_str().unwrap()).collect()
}

/// R 4.5: `glm(Claims ~ factor(District) + offset(log(Holders)), poisson, Insurance)`.
#[test]
fn json_has_rs_figures() {
    let formula = "Claims ~ factor(District) + offset(log(Holders))";
    let report = json(&["fit", &data("Insurance.csv"), formula, "--family", "poisson"], "");
    let last = &report["coefficients"][3];
    assert_eq!((&last["term"], &report["warnings"]), (&json!("factor(District)4"), &json!([])));
    for (got, want) in [
        (&last["estimate"], 0.221843370349),
        (&last["std_error"], 0.0615759500471),
        (&last["p_value"], 3.14856199926e-4),
        (&report["deviance"], 223.529759370),
        (&report["aic"], 548.851280619),
    ] {
        assert_relative_eq!(got.as_f64().unwrap(), want, max_relative = 1e-7);
    }
}

#[test]
fn csv_parquet_and_standard_input_give_one_summary() {
    let summary = |path: &str, input| printed(&["fit", path, "breaks ~ wool * tension"], input);
    let text = std::fs::read_to_string(data("warpbreaks.csv")).unwrap();
    let expected = summary(&data("warpbreaks.csv"), "");
    assert!(expected.contains("woolB:tensionM") && expected.contains("54 of 54 rows"));
    assert_eq!(summary(&data("warpbreaks.parquet"), ""), expected);
    assert_eq!(summary("-", &text), expected);
}

#[test]
fn flags_shape_the_table() {
    let with =
        |flags: &[&str]| terms(&json(&[&["fit", "-", "y ~ g"], flags].concat(), GROUPS)).join(" ");
    assert_eq!(with(&[]), "gb gc,d ge");
    assert_eq!(with(&["--missing", "-9"]), "gb gc,d");
    assert_eq!(with(&["--subset", "w < 5"]), "gc,d ge");
    assert_eq!(with(&["--levels", "g=e,\"c,d\",b,a"]), "gc,d gb ga");
    assert_eq!(with(&["--reference", "g=e"]), "ga gb gc,d");
    assert_eq!(with(&["--reference", "g"]), "ga gc,d ge");
    assert_eq!(with(&["--reference", "g", "--weights", "w"]), "gb gc,d ge");
    assert_eq!(with(&["--lump", "g=2"]), "gOther");
    assert_eq!(terms(&json(&["fit", "-", "y ~ w", "--type", "w=categorical"], GROUPS)), ["w9"]);
}

#[test]
fn json_spells_infinite_and_missing_numbers() {
    let input = "y,g,twin\n2,a,0\n3,a,0\n0,b,0\n0,b,0\n";
    let report = json(&["fit", "-", "y ~ g + twin", "--family", "poisson"], input);
    let estimates = [1, 2].map(|at| report["coefficients"][at]["estimate"].clone());
    assert_eq!(estimates, [json!("-inf"), Value::Null]);
    assert_eq!(report["warnings"].as_array().unwrap().len(), 2);
}

#[test]
fn refusals_name_their_cause() {
    assert_refused(&["fit", "-", "y ~ ww"], GROUPS, 1, &["did you mean `w`", "^^"]);
    assert_refused(&["fit", "absent.csv", "y ~"], "", 1, &["formula"]);
    assert_refused(&["fit", "absent.csv", "y ~ w"], "", 1, &["absent.csv"]);
    assert_refused(&["fit", "-", "y ~ x"], "y,x\n1,2\n2,n.a.\n3,5\n", 1, &["row 2", "--missing"]);
    assert_refused(&["fit", "-", "y ~ w", "--family", "poisson"], GROUPS, 1, &["row 6"]);
    assert_refused(&["fit", "-", "y ~ w", "--power", "1.5"], GROUPS, 2, &["tweedie"]);
    assert_refused(&["fit", "-", "y ~ w", "--reference", "g"], GROUPS, 2, &["does not use"]);
    assert_refused(
        &["fit", &data("warpbreaks.parquet"), "breaks ~ 1", "--missing", "x"],
        "",
        2,
        &["Parquet"],
    );
}

#[test]
fn names_bring_no_control_characters_to_the_terminal() {
    let input = "y,g\u{1b}[1m\n1,a\n2,a\n4,\"b\u{1b}[2J\n\u{9b}x\"\n";
    for flags in [&[][..], &["--json"]] {
        let text = printed(&[&["fit", "-", "y ~ ."], flags].concat(), input);
        assert!(text.contains("[2J\\n") && !text.contains(['\u{1b}', '\u{9b}']), "{text}");
    }
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let mut child = command(&["fit", "-", "y ~ w"]).spawn().unwrap();
    drop(child.stdout.take());
    child.stdin.take().unwrap().write_all(GROUPS.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}
