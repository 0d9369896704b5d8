//! Files, folders and other sources, through a spool.

use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use glmfit::stream::{BatchSource, Batches, Files, Parts, Spool, StandardErrors, Wanted};
use glmfit::{Covariance, CsvOptions, Error, Family, Glm, GlmBuilder, Model, Result, Table};
use tempfile::TempDir;

use crate::support::assert_same;

fn gaussian() -> GlmBuilder {
    Glm::builder(Family::Gaussian)
}

fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    folder
}

/// A file of the rows, and a folder that has them in files of two rows each.
fn both(header: &str, rows: &[&str]) -> (TempDir, PathBuf, Files) {
    let text = |rows: &[&str]| format!("{header}\n{}\n", rows.join("\n"));
    let root = folder(&[("whole.csv", &text(rows)), ("parts/empty.csv", &text(&[]))]);
    for (at, rows) in rows.chunks(2).enumerate() {
        fs::write(root.path().join(format!("parts/{at:02}.csv")), text(rows)).unwrap();
    }
    let (whole, files) = (root.path().join("whole.csv"), Files::open(root.path().join("parts")));
    (root, whole, files.unwrap())
}

#[track_caller]
fn assert_same_outcome(found: Result<Model>, expected: Result<Model>) {
    match (found, expected) {
        (Ok(found), Ok(expected)) => assert_same(&found, &expected, 1e-8),
        (found, expected) => {
            assert_eq!(found.unwrap_err().to_string(), expected.unwrap_err().to_string());
        }
    }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T>, words: &[&str]) {
    let message = outcome.unwrap_err().to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in: {message}");
}

/// Several megabytes, so that the last row is not in the first batch. It is sorted by `g`.
fn long_text(last_row: &str) -> String {
    let (mut text, padding) = ("y;x;g;code;time;note\n".to_owned(), "-".repeat(100));
    for row in 0..70_000 {
        let (y, g, code) = (row * 7 % 11, ["south", "north", "east"][row / 30_000], row % 3);
        _ = writeln!(text, "{y},5;{row},25;{g};{code},1;T{row:05};{padding}");
    }
    text + last_row
}

#[test]
fn the_last_row_of_a_long_file_can_change_a_type() {
    let cases = [
        ("1;2;west;1,10;T;", "y ~ x + g + factor(code)", true),
        ("1;2;west;2A;T;", "y ~ factor(code)", true),
        ("1;2;west;2A;T;", "y ~ code", false),
        ("1;oops;west;1;T;", "y ~ x", false),
        ("1;2;North;1;T;", "y ~ g", false),
        ("1;2;west", "y ~ x", false),
        ("Total;2449982500;;;;", "x ~ g", false),
    ];
    for (last_row, formula, fits) in cases {
        let root = folder(&[("long.csv", &long_text(last_row))]);
        let path = root.path().join("long.csv");
        let options = Wanted::by(formula).unwrap().csv_options(CsvOptions::new());
        let expected =
            options.read_path(&path).and_then(|table| gaussian().fit_formula(formula, &table));
        assert_eq!(expected.is_ok(), fits, "{last_row}");
        assert_same_outcome(gaussian().fit_stream(formula, &Files::open(path).unwrap()), expected);
    }
}

#[test]
fn a_condition_may_use_text_with_too_many_values_to_list() {
    let root = folder(&[("long.csv", &long_text("1;oops;east;1;T69999;"))]);
    let path = root.path().join("long.csv");
    let (files, wanted) = (Files::open(&path).unwrap(), Wanted::only(["y", "x", "g", "time"]));
    let condition = "time >= 'T20000' & x != 'oops'";
    let mut spool = Spool::read(&files, &wanted).unwrap();
    assert_refused(spool.fit(&gaussian(), "y ~ time", Covariance::Model), &["`time`", "50000"]);
    spool.subset(condition).unwrap();
    let table = wanted.csv_options(CsvOptions::new()).read_path(&path).unwrap();
    let expected = gaussian().fit_formula("y ~ x + g", &table.subset(condition).unwrap());
    assert_same(
        &spool.fit(&gaussian(), "y ~ x + g", Covariance::Model).unwrap(),
        &expected.unwrap(),
        1e-8,
    );
}

const HEADER: &str = "y,x,g,code,flag,w";
const ROWS: [&str; 12] = [
    "1,NA,10,1.1,,1",
    "3,,10,1.1,,2",
    "2,0.5,9,2,TRUE,1",
    "5,1,9,2,false,9",
    "4,7,c,1.10,None,1",
    "9,2,c,1.10,true,1",
    "7,3,None,2,TRUE,2",
    "6,None,None,1.1,FALSE,1",
    "8,4,b,2,FALSE,3",
    "2,5,b,1.1,TRUE,1",
    "1,6,b,1.10,TRUE,1",
    "3,2,d,2,FALSE,1",
];

#[test]
fn a_folder_has_the_types_and_levels_of_one_file() {
    let (_root, whole, files) = both(HEADER, &ROWS);
    let table = Table::read_csv(whole).unwrap();
    for formula in ["y ~ x + g", "y ~ factor(code) + flag", "y ~ . - g", "y ~ ns(x, df = 2) + code"]
    {
        let expected = gaussian().fit_formula(formula, &table).unwrap();
        assert_same(&gaussian().fit_stream(formula, &files).unwrap(), &expected, 1e-8);
    }
    let spool = Spool::read(&files, &Wanted::by("y ~ x").unwrap().and_codes(["code"])).unwrap();
    let found = spool.fit(&gaussian(), "y ~ x", StandardErrors::ClusteredBy("code".into()));
    let expected = gaussian().fit_formula("y ~ x", &table).unwrap().with_clusters(&table, "code");
    assert_same(&found.unwrap(), &expected.unwrap(), 1e-8);
}

#[test]
fn rows_and_levels_are_arranged_as_in_a_table() {
    let (_root, whole, files) = both(HEADER, &ROWS);
    let read = || {
        let spool = Spool::read(&files, &Wanted::default().and_codes(["code"])).unwrap();
        (spool, Table::read_csv(&whole).unwrap())
    };
    let compare = |spool: &Spool, table: &Table, formula: &str| {
        let expected = gaussian().fit_formula(formula, table).unwrap();
        let found = spool.fit(&gaussian(), formula, Covariance::Model).unwrap();
        assert_same(&found, &expected, 1e-8);
        assert_eq!(found.encoding().inputs(), expected.encoding().inputs());
    };
    for condition in ["y > median(y) - 3", "g %in% c('9', '10')", "g < 'c' & code != '1.10'"] {
        let (mut spool, table) = read();
        spool.subset(condition).unwrap();
        compare(&spool, &table.subset(condition).unwrap(), "y ~ factor(g)");
    }
    let (mut spool, mut table) = read();
    macro_rules! on_both {
        ($($call:tt)*) => {
            spool.$($call)*.unwrap();
            table.$($call)*.unwrap();
            compare(&spool, &table, "y ~ g + code");
        };
    }
    on_both!(set_levels("code", ["2", "1.10", "7", "1.1"]));
    on_both!(set_reference("g", "c"));
    on_both!(lump_rare("g", 3.5, Some("w")));
    on_both!(set_reference_to_largest("g", Some("w")));
    assert_refused(spool.set_levels("code", ["2", "1.1"]), &["02.csv", "row 1 ", "`1.10`"]);
}

#[test]
fn a_folder_skips_markers_and_matches_columns_by_name() {
    let root = folder(&[
        ("b/part.tsv", "x\tY\tother\n3\t5\ta\n4\t9\tb\n"),
        ("a.csv", "y,x\n1,1\n2,2\n"),
        ("_SUCCESS", ""),
        (".a.csv.crc", "\0"),
        ("_temporary/c.csv", "y,x\n100,1\n"),
    ]);
    let files = Files::open(root.path()).unwrap();
    assert!(files.paths().eq(["a.csv", "b/part.tsv"].map(|name| root.path().join(name)).iter()));
    let model = gaussian().fit_stream("y ~ x", &files).unwrap();
    assert!((model.coefficient("x").unwrap() - 2.7).abs() < 1e-12);
    assert_refused(gaussian().fit_stream("y ~ .", &files), &["part.tsv", "`other` is here"]);
    assert_refused(Files::open(folder(&[("_SUCCESS", "")]).path()), &["no data files"]);
}

#[test]
fn errors_name_the_file_and_the_row_in_it() {
    let faults = [
        ("y\n1\n", "y ~ x", "`x` is in the earlier data"),
        ("y,x\n1,2\n3\n", "y ~ x", "row 2 has 1 cell"),
        ("y,x\n1,2\n3,n.a.\n", "y ~ x", "row 2 holds `n.a.`"),
        ("y,x\n1,2\n3,0\n", "y ~ log(x)", "first in row 2"),
        ("y,x\n1,2\n-3,1\n", "y ~ x", "response at row 2"),
    ];
    for (text, formula, cause) in faults {
        let root = folder(&[("a.csv", "y,x\n1,1\n2,2\n4,3\n"), ("b.csv", text)]);
        let fit =
            Glm::builder(Family::Poisson).fit_stream(formula, &Files::open(root.path()).unwrap());
        assert_refused(fit, &["b.csv: ", cause]);
    }
}

#[cfg(feature = "parquet")]
#[test]
fn parquet_and_text_mix_in_a_folder() {
    let data = |name: &str| format!("{}/tests/data/warpbreaks.{name}", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(data("csv")).unwrap();
    let root = folder(&[("b.csv", &text)]);
    fs::copy(data("parquet"), root.path().join("a.parquet")).unwrap();
    let twice = Table::read_csv(data("csv")).unwrap().with("n", [2; 54]).unwrap();
    let (builder, formula) = (Glm::builder(Family::Poisson), "breaks ~ wool * tension");
    let expected =
        builder.fit_formula(glmfit::Formula::new(formula).frequencies("n"), &twice).unwrap();
    let found = builder.fit_stream(formula, &Files::open(root.path()).unwrap()).unwrap();
    assert_eq!(found.fit().names(), expected.fit().names());
    assert!((found.fit().aic() - expected.fit().aic()).abs() < 1e-7);

    fs::write(root.path().join("b.csv"), "breaks,wool,tension\nmany,A,L\n").unwrap();
    let fit = builder.fit_stream(formula, &Files::open(root.path()).unwrap());
    assert_refused(fit, &["a.parquet", "`breaks` is numeric"]);
}

#[test]
fn a_file_that_changes_during_or_between_passes_is_an_error() {
    for (changed_in_pass, name) in [(1, "a.csv"), (1, "b.csv"), (3, "a.csv"), (3, "new.csv")] {
        let root = folder(&[("a.csv", "y,x\n1,1\n2,2\n"), ("b.csv", "y,x\n4,3\n3,4\n")]);
        let files = Files::open(root.path()).unwrap();
        let spool = Spool::read_observed(&files, &Wanted::default(), |progress| {
            if progress.pass == changed_in_pass {
                fs::write(root.path().join(name), "y,x\n1,1\n").unwrap();
            }
        });
        let fit = spool.and_then(|spool| spool.fit(&gaussian(), "y ~ x", Covariance::Model));
        assert_refused(fit, &["changed while it was being read"]);
    }
}

/// Gives one text fewer at each reading.
struct Dwindling(Vec<&'static str>, AtomicUsize);

impl BatchSource for Dwindling {
    fn batches(&self, wanted: &Wanted) -> Result<Batches<'_>> {
        let count = self.0.len() - self.1.fetch_add(1, Ordering::Relaxed);
        let options = wanted.csv_options(CsvOptions::new());
        Ok(Box::new(
            self.0[..count].iter().flat_map(move |text| options.batches(text.as_bytes()).unwrap()),
        ))
    }
}

#[test]
fn a_source_that_ends_early_on_its_second_reading_is_an_error() {
    let source = Dwindling(vec!["y,g\n1,1\n2,2\n", "y,g\n3,a\n4,b\n"], AtomicUsize::new(0));
    assert!(matches!(gaussian().fit_stream("y ~ g", &source), Err(Error::DataChanged { .. })));
}

struct Tables(Vec<Table>);

impl BatchSource for Tables {
    fn batches(&self, _: &Wanted) -> Result<Batches<'_>> {
        Ok(Box::new(self.0.iter().cloned().map(Ok)))
    }
}

#[test]
fn batches_may_be_blank_but_must_agree_on_types_and_orders() {
    let batch =
        |y: [i32; 2], g: glmfit::Column| Table::new().with("y", y).unwrap().with("g", g).unwrap();
    let mut batches = vec![
        batch([7, 7], [f64::NAN; 2].into()),
        batch([1, 3], ["b", "b"].into()),
        batch([5, 7], ["a", "b"].into()),
    ];
    let model = gaussian().fit_stream("y ~ g", &Tables(batches.clone())).unwrap();
    assert!((model.coefficient("gb").unwrap() + 4.0 / 3.0).abs() < 1e-12);
    batches[2].set_levels("g", ["b", "a"]).unwrap();
    assert_refused(gaussian().fit_stream("y ~ g", &Tables(batches.clone())), &["`g`", "arranged"]);
    batches.push(batch([1, 2], [1, 2].into()));
    assert_refused(
        gaussian().fit_stream("y ~ g", &Tables(batches)),
        &["`g` is numeric from row 7"],
    );
    assert!(matches!(gaussian().fit_stream("y ~ g", &Tables(Vec::new())), Err(Error::NoRows)));
}

#[test]
fn progress_counts_passes_and_rows() {
    let (_root, _, files) = both(HEADER, &ROWS);
    let seen = Mutex::new(Vec::new());
    let observer = |progress: glmfit::stream::Progress| {
        seen.lock().unwrap().push((progress.pass, progress.rows))
    };
    let spool = Spool::read_observed(&files, &Wanted::only(["y", "w"]), observer).unwrap();
    assert_eq!(spool.schema().unwrap().names(), ["y", "w"]);
    spool.fit(&gaussian(), "y ~ w", Covariance::Model).unwrap();
    let seen = seen.lock().unwrap();
    assert!(seen.is_sorted() && seen[0] == (1, 2) && seen.contains(&(3, 12)), "{seen:?}");
}
