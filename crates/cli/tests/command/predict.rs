//! `glmfit fit --save` and `glmfit predict`

use approx::assert_relative_eq;
use tempfile::TempDir;

use crate::{assert_refused, command, data, json, printed};

/// Group b has three times the odds of group a at each cut, so every model fits the shares exactly.
const GRADES: &str = "g,y,n\na,1,1\na,2,1\na,3,2\nb,1,2\nb,2,1\nb,3,1\n";

fn sample(name: &str) -> String {
    data(&format!("../saved/format-1/{name}.json"))
}

fn saved(folder: &TempDir, options: &[&str], training: &str) -> String {
    let file = folder.path().join("model.json").display().to_string();
    printed(&[&["fit", "-", "--save", &file], options].concat(), training);
    file
}

fn cells(csv: &str) -> Vec<Vec<&str>> {
    csv.lines().map(|line| line.split(',').collect()).collect()
}

#[test]
fn every_kind_predicts_from_a_new_file_and_from_its_sample() {
    let folder = tempfile::tempdir().unwrap();
    let shares = [0.5, 0.25, 0.25];
    // Firth's method adds a half to each count. The lasso moves each share by λ towards the other group's.
    let kinds: [(&str, &str, &str, &[f64]); 7] = [
        ("multinomial", "y~g", "--family multinomial", &shares),
        ("one-versus-rest", "y~g", "--family one-versus-rest", &shares),
        ("ordinal", "y~g", "--family ordinal", &shares),
        ("firth", "I(y==2)~g", "--family binomial --firth", &[1.5 / 5.0]),
        ("negative-binomial", "I(y^4)~g", "--family negative-binomial", &[99.0 / 4.0]),
        ("lasso", "I(y==1)~g", "--family binomial --penalty 0.05 --l1-ratio 1", &[0.45]),
        (
            "lasso-multinomial",
            "y~g",
            "--family multinomial --penalty 0.05 --l1-ratio 1",
            &[0.45, 0.25, 0.3],
        ),
    ];
    for (name, formula, options, expected) in kinds {
        let options: Vec<_> =
            [formula, "--frequency", "n"].into_iter().chain(options.split(' ')).collect();
        for file in [saved(&folder, &options, GRADES), sample(name)] {
            let output = printed(&["predict", &file, "-", "--empty-on-error"], "g\nb\nNA\nz\n");
            let rows = cells(&output);
            let statuses: Vec<_> = rows.iter().map(|row| row[row.len() - 1]).collect();
            assert_eq!(statuses, ["status", "ordinary", "missing-input", "unseen-level"], "{name}");
            assert_eq!(rows[2].concat(), "missing-input");
            let has_classes = expected.len() > 1;
            if has_classes {
                assert_eq!(
                    (&rows[0][..4], rows[1][0]),
                    (&["class", "prob_1", "prob_2", "prob_3"][..], "1")
                );
            }
            for (cell, &expected) in rows[1][usize::from(has_classes)..].iter().zip(expected) {
                assert_relative_eq!(cell.parse::<f64>().unwrap(), expected, max_relative = 1e-7);
            }
        }
    }
}

#[test]
fn every_kind_is_evaluated_on_other_rows() {
    // In group b the classes have probabilities of 1/2, 1/4 and 1/4, which the lasso moves by 0.05.
    let test = "g,y,n\nb,1,3\nb,2,1\nb,NA,1\nz,1,1\n";
    let kinds = [
        ("multinomial", [0.5f64, 0.25]),
        ("ordinal", [0.5, 0.25]),
        ("firth", [0.7, 0.3]),
        ("lasso", [0.45, 0.55]),
        ("lasso-multinomial", [0.45, 0.25]),
    ];
    for (name, [first, second]) in kinds {
        let model = sample(name);
        assert_refused(&["evaluate", &model, "-"], test, 1, &["`z`", "--skip-on-error"]);
        let report = json(&["evaluate", &model, "-", "--skip-on-error"], test);
        let deviance = -2.0 * (3.0 * first.ln() + second.ln());
        assert_relative_eq!(report["deviance"].as_f64().unwrap(), deviance, max_relative = 1e-7);
        assert_eq!([&report["skipped"], &report["rows"]["used"]], [1, 2], "{name}");
        let is_binomial = matches!(name, "firth" | "lasso");
        assert_eq!(report["classification"].is_object(), is_binomial, "{name}");
        assert_eq!(report["confusion_matrix"].is_object(), !is_binomial, "{name}");
    }
    assert_refused(&["evaluate", &sample("arrays"), "-"], test, 2, &["arrays"]);
}

#[test]
fn kept_columns_come_first_as_they_were_typed() {
    let (model, new) = (sample("limits"), "id,h,g\n007,y,a\nNA,y,a\n=1+1,x,c\n");
    let output = printed(&["predict", &model, "-", "--keep", "id", "--keep", "G"], new);
    let fronts: Vec<_> = cells(&output).iter().map(|row| row[..2].join(" ")).collect();
    assert_eq!(fronts, ["id G", "007 a", "NA a", "'=1+1 c"]);
    assert_refused(&["predict", &model, "-", "--keep", "policy"], new, 1, &["`policy`"]);
    assert_refused(&["predict", &model, "-", "--keep", "status"], new, 2, &["two columns"]);

    // An input keeps its spelling too, and is still a number to the model.
    let folder = tempfile::tempdir().unwrap();
    let line = saved(&folder, &["y ~ x"], "y,x\n1,1\n2,2\n3,3\n");
    let output = printed(&["predict", &line, "-", "--keep", "x"], "x;z\n010,5;1\nnull;1\n");
    let (first, second) = output.split_once('\n').unwrap().1.split_once('\n').unwrap();
    let fitted = first.strip_prefix("\"010,5\",").unwrap().split(',').next().unwrap();
    assert_relative_eq!(fitted.parse::<f64>().unwrap(), 10.5, max_relative = 1e-9);
    assert!(second.starts_with("null,") && second.ends_with("missing-input\n"), "{second}");
}

#[test]
fn each_row_gets_a_row_with_its_status() {
    let new = "id,h,g\n1,y,a\n,,\n3,x,c\n4,y,b\n5,x,z\n";
    let model = sample("limits");
    let output = printed(
        &["predict", &model, "-", "--empty-on-error", "--level", "0.9", "--link-scale"],
        new,
    );
    let lines: Vec<_> = output.lines().collect();
    assert_eq!(
        lines[0],
        "fitted,std_error,conf_low,conf_high,linear_predictor,link_std_error,status"
    );
    assert_eq!(
        lines[2..],
        [
            ",,,,,,missing-input",
            "0.0,,,,-inf,,separation-limit",
            ",,,,,,not-estimable",
            ",,,,,,unseen-level"
        ]
    );
    // Two rows with a total count of 16, and the normal distribution's 95% point.
    let margin = (1.644_853_626_951_472_6f64 / 4.0).exp();
    let expected = [8.0, 2.0, 8.0 / margin, 8.0 * margin, 8f64.ln(), 0.25];
    for (cell, expected) in cells(&output)[1].iter().zip(expected) {
        assert_relative_eq!(cell.parse::<f64>().unwrap(), expected, max_relative = 1e-8);
    }
    assert_refused(&["predict", &model, "-"], new, 1, &["row 5", "`z`", "`g`"]);
    assert_refused(&["predict", &model, "-"], "g,h\nb,y\n", 1, &["row 1", "g = b", "h = y"]);
    assert_eq!(printed(&["predict", &model, "-", "--no-intervals"], "g,h\n"), "fitted,status\n");
}

#[test]
fn an_empty_line_in_a_file_of_one_column_is_a_missing_cell() {
    for end in ["\n", "\r\n", "\r"] {
        for new in ["g\n\na\n\n\"b\"\n", "g\n\na\n\nb"] {
            let output = printed(&["predict", &sample("firth"), "-"], &new.replace('\n', end));
            let statuses: Vec<_> = cells(&output)[1..].iter().map(|row| row[4]).collect();
            assert_eq!(statuses, ["missing-input", "ordinary", "missing-input", "ordinary"]);
        }
    }
}

#[test]
fn cells_are_read_with_the_types_of_the_model() {
    let folder = tempfile::tempdir().unwrap();
    let model = saved(
        &folder,
        &["y ~ area", "--type", "area=categorical"],
        "area,y\n01,1\n1,2\n2A,4\n01,1\n",
    );
    let output = printed(&["predict", &model, "-"], "area\n1\n01\n");
    for (row, expected) in cells(&output)[1..].iter().zip([2.0, 1.0]) {
        assert_relative_eq!(row[0].parse::<f64>().unwrap(), expected, max_relative = 1e-12);
    }
    let new = "District,Group,Age,Holders\n1,<1l,<25,many\n";
    assert_refused(&["predict", &sample("claims"), "-"], new, 1, &["Holders", "many"]);
}

#[test]
fn a_rate_needs_no_exposure() {
    let (model, new) = (sample("claims"), "District,Group,Age\n1,<1l,<25\n");
    assert_refused(&["predict", &model, "-"], new, 1, &["Holders"]);
    let at_one = printed(&["predict", &model, "-"], "District,Group,Age,Holders\n1,<1l,<25,1\n");
    assert_eq!(printed(&["predict", &model, "-", "--rate"], new), at_one);
}

#[test]
fn parquet_gives_what_csv_does() {
    let folder = tempfile::tempdir().unwrap();
    let training = std::fs::read_to_string(data("warpbreaks.csv")).unwrap();
    let model = saved(&folder, &["breaks ~ wool + tension"], &training);
    let output = printed(&["predict", &model, &data("warpbreaks.parquet")], "");
    assert_eq!(output, printed(&["predict", &model, &data("warpbreaks.csv")], ""));
    assert_eq!(output.lines().count(), 55);
}

#[test]
fn a_long_file_is_streamed_and_its_rows_are_numbered_from_the_top() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("long.csv").display().to_string();
    let row = format!("a,x,{}\n", "-".repeat(995));
    std::fs::write(&file, format!("g,h,note\n{}z,x,\n", row.repeat(10_000))).unwrap();
    let model = sample("limits");
    let output = crate::run(&["predict", &model, &file], "");
    assert!(String::from_utf8(output.stderr).unwrap().contains("row 10001"));
    assert!(output.status.code() == Some(1) && output.stdout.ends_with(b",ordinary\n"));
    let output = printed(&["predict", &model, &file, "--empty-on-error"], "");
    assert_eq!(output.lines().count(), 10_002);

    let mut child = command(&["predict", &model, &file]).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr.len()), (Some(0), 0));
}

#[test]
fn a_label_is_never_a_live_formula() {
    let folder = tempfile::tempdir().unwrap();
    let labels = ["=1+1", "@cmd", "+x", "-1", "a\u{1b}b"];
    let mut training = String::from("g,y,n\n");
    for (group, label) in (0..5).flat_map(|group| (0..5).map(move |label| (group, label))) {
        training += &format!("g{group},{},{}\n", labels[label], if group == label { 9 } else { 1 });
    }
    let model =
        saved(&folder, &["y ~ g", "--frequency", "n", "--family", "multinomial"], &training);
    let output = printed(&["predict", &model, "-"], "g\ng0\ng1\ng2\ng3\ng4\n");
    let classes: Vec<_> = cells(&output)[1..].iter().map(|row| row[0]).collect();
    assert_eq!(classes, ["'=1+1", "'@cmd", "'+x", "-1", "a\\u{1b}b"]);
    assert!(!output.contains('\u{1b}'));
}

#[test]
fn the_saved_covariance_is_the_one_chosen() {
    let folder = tempfile::tempdir().unwrap();
    let (training, new) = ("y\n1\n2\n6\n", "other\n0\n");
    // HC0 for a mean is √(Σ residual²) / n.
    let model = saved(&folder, &["y ~ 1", "--covariance", "hc0"], training);
    let error: f64 = cells(&printed(&["predict", &model, "-"], new))[1][1].parse().unwrap();
    assert_relative_eq!(error, 14f64.sqrt() / 3.0, max_relative = 1e-10);

    let model = saved(&folder, &["y ~ 1", "--without-covariance"], training);
    assert_eq!(cells(&printed(&["predict", &model, "-"], new))[1][1..], ["", "", "", "ordinary"]);
    assert_refused(&["predict", &model, "-", "--level", "0.9"], new, 1, &["no covariance"]);
}

#[test]
fn wrong_files_and_options_are_refused() {
    let (csv, ordinal) = (data("trees.csv"), sample("ordinal"));
    assert_refused(&["predict", &csv, &ordinal], "", 1, &["not a saved model"]);
    assert_refused(&["predict", &ordinal, "absent.csv"], "", 1, &["absent.csv"]);
    assert_refused(&["predict", &ordinal, "-", "--link-scale"], "g\na\n", 2, &["--link-scale"]);
    assert_refused(&["predict", &ordinal, "-", "--level", "0.9"], "g\na\n", 1, &["level"]);
    assert_refused(
        &["predict", &sample("firth"), "-", "--level", "90"],
        "g\n",
        1,
        &["between 0 and 1"],
    );
    assert_refused(
        &["fit", &csv, "Volume ~ 1", "--save", "absent/model.json"],
        "",
        1,
        &["cannot write"],
    );
    assert_refused(&["fit", &csv, "Volume ~ 1", "--without-covariance"], "", 2, &["--save"]);
}
