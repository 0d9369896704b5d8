//! `glmfit fit`

use std::io::Write;

use approx::assert_relative_eq;
use serde_json::{Value, json};

use crate::{assert_refused, command, data, json, printed, run};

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
    assert_eq!(with(&["--reference", "g", "--level-size", "w"]), "gb gc,d ge");
    assert_eq!(with(&["--lump", "g=2"]), "gOther");
    assert_eq!(terms(&json(&["fit", "-", "y ~ w", "--type", "w=categorical"], GROUPS)), ["w9"]);
}

#[test]
fn flags_that_would_mislead_are_explained() {
    assert_refused(&["fit", "-", "y ~ g", "--level-size", "w"], GROUPS, 2, &["needs --lump"]);
    let sized = ["fit", "-", "w ~ g", "--level-size", "y", "--lump", "g=1"];
    assert_refused(&sized, GROUPS, 1, &["`y` is negative in row 6"]);
    let banded = ["fit", "-", "y ~ cut(w, 2)", "--reference", "cut(w, 2)"];
    assert_refused(&banded, GROUPS, 2, &["relevel"]);
    assert_refused(&["plot", "residuals", "-", "y ~ w", "-o", "a.PNG"], GROUPS, 2, &[".svg"]);
    let errors = run(&["fit", "-", "y ~ w", "--exponentiate"], GROUPS).stderr;
    assert!(String::from_utf8(errors).unwrap().contains("under the identity link"));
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

#[test]
fn no_output_overwrites_the_data() {
    let folder = tempfile::tempdir().unwrap();
    let [file, link] = ["data.csv", "link.csv"].map(|name| folder.path().join(name));
    std::fs::write(&file, GROUPS).unwrap();
    std::fs::hard_link(&file, &link).unwrap();
    let [file, link] = [&file, &link].map(|path| path.to_str().unwrap());
    for words in [
        &["fit", file, "y ~ w", "--save", file][..],
        &["fit", file, "y ~ w", "--penalty", "1", "--save", link],
        &["path", file, "y ~ w", "--plot", file],
        &["plot", "residuals", file, "y ~ w", "-o", link],
        &["plot", "coefficients", file, "y ~ w", "-o", file],
        &["plot", "roc", "-", "y > 2 ~ w", "--test", file, "-o", file],
    ] {
        assert_refused(words, GROUPS, 2, &["overwrite the data"]);
    }
    let mut redirected = command(&["fit", "-", "y ~ w", "--save", file]);
    let output = redirected.stdin(std::fs::File::open(file).unwrap()).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert_eq!(std::fs::read_to_string(file).unwrap(), GROUPS);
}

#[test]
fn codes_stay_as_typed_however_late_they_come() {
    let input = format!("y,g\n{}2,1.10\n3,1.2\n7,1.2\n", "1,1.1\n4,1.1\n".repeat(600));
    let fit = |words: &[&str]| json(&[&["fit", "-"], words].concat(), &input);
    assert_eq!(terms(&fit(&["y ~ factor(g)"])), ["factor(g)1.10", "factor(g)1.2"]);
    assert_eq!(terms(&fit(&["y ~ g", "--levels", "g=1.2,1.10,1.1"])), ["g1.10", "g1.1"]);
    assert_eq!(fit(&["y ~ 1", "--subset", "g != '1.1'"])["nobs"], 3.0);
    let summary = printed(&["fit", "-", "y ~ 1", "--cluster", "g"], &input);
    assert!(summary.contains("3 clusters"), "{summary}");
}

#[test]
fn a_flag_finds_a_column_however_its_accent_is_typed() {
    let input = "y,r\u{e9}gion\n1,a\n2,a\n4,b\n6,b\n";
    let fit = json(&["fit", "-", "y ~ r\u{e9}gion", "--reference", "Re\u{301}gion=b"], input);
    assert_eq!(terms(&fit), ["r\u{e9}giona"]);
}

#[test]
fn a_last_row_called_total_can_be_kept() {
    let input = "firm,y\nBP,1\nShell,3\nTotal,4\n";
    assert_refused(&["fit", "-", "y ~ 1"], input, 1, &["row 3", "--keep-total-row"]);
    assert_eq!(json(&["fit", "-", "y ~ 1", "--keep-total-row"], input)["nobs"], 3.0);
}

#[test]
fn options_are_not_dropped_and_messages_name_the_right_thing() {
    let refused = |words: &[&str], status, cause: &[&str]| {
        assert_refused(&[&["fit", "-"], words].concat(), GROUPS, status, cause);
    };
    let weightless = "y,g,w\n1,a,1\n2,a,1\n3,b,0\n4,c,1\n";
    let words = ["fit", "-", "y ~ g", "--weights", "w", "--reference", "g=b"];
    assert_refused(&words, weightless, 1, &["reference level `b`"]);
    refused(&["y ~ w", "--penalty", "1", "--level", "0.95"], 2, &["--level"]);
    refused(&["y ~ w", "--subset", "w >"], 1, &["cannot read the condition"]);
    refused(&["y ~ w", "--subset", "w"], 1, &["in the condition"]);
    refused(&["g ~ w", "--family", "ordinal"], 1, &["order", "--levels"]);
    refused(&["abs(y) ~ g", "--family", "poisson", "--max-iterations", "1"], 1, &["1 iteration,"]);
}
