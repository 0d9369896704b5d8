//! `fit --stream`, and `predict` on a folder.

use std::fs;

use serde_json::Value;

use crate::{assert_refused, data, json, printed};

#[track_caller]
fn assert_close(found: &Value, expected: &Value) {
    match (found, expected) {
        (Value::Number(a), Value::Number(b)) => {
            let (a, b) = (a.as_f64().unwrap(), b.as_f64().unwrap());
            assert!((a - b).abs() <= 1e-7 * b.abs() + 1e-12, "{a} against {b}");
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            a.iter().zip(b).for_each(|(a, b)| assert_close(a, b));
        }
        (Value::Object(a), Value::Object(b)) if a.len() == b.len() => {
            let fields = b.iter().filter(|(name, _)| *name != "iterations");
            fields.for_each(|(name, b)| assert_close(&a[name], b));
        }
        _ => assert_eq!(found, expected),
    }
}

/// The rows of a file, fifty to a file.
fn split(name: &str) -> tempfile::TempDir {
    let (folder, text) = (tempfile::tempdir().unwrap(), fs::read_to_string(data(name)).unwrap());
    let lines: Vec<&str> = text.lines().collect();
    for (at, rows) in lines[1..].chunks(50).enumerate() {
        let text = format!("{}\n{}\n", lines[0], rows.join("\n"));
        fs::write(folder.path().join(format!("part-{at}.csv")), text).unwrap();
    }
    fs::write(folder.path().join("_SUCCESS"), "").unwrap();
    folder
}

#[test]
fn every_option_gives_the_answer_in_memory() {
    let (file, folder) = (data("birthwt.csv"), split("birthwt.csv"));
    let cases = [
        ("low ~ age + factor(race) * smoke", "--family binomial --exponentiate --level 0.9"),
        ("low ~ ns(lwt, df = 3) + race", "--family binomial --event 0 --type race=categorical"),
        ("bwt ~ poly(age, 2) + smoke", "--covariance hc3 --weights lwt"),
        ("bwt ~ .", "--family gamma --link log --cluster age --missing 182"),
        ("ftv ~ race + age", "--family negative-binomial --theta 2 --levels race=3,1,2"),
        (
            "bwt ~ ftv + race",
            "--subset lwt>mean(lwt)-30 --lump ftv=9 --reference ftv=1 --reference race",
        ),
        ("ptl ~ scale(lwt)", "--family poisson --solver lbfgs --frequency race"),
    ];
    for (formula, options) in cases {
        let fit = |path: &str, more: &[&str], input: &str| {
            json(
                &[&["fit", path, formula], more, &options.split(' ').collect::<Vec<_>>()].concat(),
                input,
            )
        };
        let expected = fit(&file, &[], "");
        assert_close(&fit(folder.path().to_str().unwrap(), &["--stream"], ""), &expected);
        assert_close(&fit("-", &["--stream"], &fs::read_to_string(&file).unwrap()), &expected);
    }
}

#[test]
fn what_needs_memory_is_refused_by_name() {
    let refused = [
        ("--family binomial --firth", "--firth"),
        ("--penalty 1", "--penalty"),
        ("--interval profile", "--interval profile"),
        ("--family negative-binomial", "--theta"),
        ("--family multinomial", "multinomial"),
        ("--family one-versus-rest", "one-versus-rest"),
        ("--family ordinal", "ordinal"),
    ];
    for (options, name) in refused {
        let words = [vec!["fit", "-", "y ~ x", "--stream"], options.split(' ').collect()].concat();
        assert_refused(&words, "", 2, &[name, "--stream"]);
    }
}

#[test]
fn a_folder_is_saved_from_and_predicted() {
    let (folder, scratch) = (split("birthwt.csv"), tempfile::tempdir().unwrap());
    let (parts, model) = (folder.path().to_str().unwrap(), scratch.path().join("model.json"));
    let (model, formula) = (model.to_str().unwrap(), "bwt ~ age + factor(race)");
    printed(&["fit", parts, formula, "--stream", "--save", model], "");
    let expected = printed(&["predict", model, &data("birthwt.csv")], "");
    assert_eq!(expected.lines().count(), 190);
    assert_eq!(printed(&["predict", model, parts], ""), expected);

    assert_refused(&["fit", parts, formula], "", 2, &["folder", "--stream"]);
    let part = format!("{parts}/part-1.csv");
    assert_refused(&["fit", parts, formula, "--stream", "--save", &part], "", 2, &["overwrite"]);
    fs::write(format!("{parts}/a.csv"), "bwt,age,race\n1,20,1\n1,n.a.,4\n").unwrap();
    assert_refused(&["fit", parts, formula, "--stream"], "", 1, &["a.csv", "row 2", "--missing"]);
    fs::write(format!("{parts}/a.csv"), "age,race\n20,1\n30,4\n").unwrap();
    assert_refused(&["predict", model, parts], "", 1, &["a.csv", "row 2", "not seen"]);
}

#[test]
fn a_pipe_that_would_need_a_second_reading_is_refused() {
    let text = format!("y,x,note\n{}3,a,\n", format!("1,2,{}\n", "-".repeat(1000)).repeat(9000));
    assert_refused(&["fit", "-", "y ~ x", "--stream"], &text, 1, &["`x`", "pipe", "--type"]);
}
