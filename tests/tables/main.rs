//! Tables, their readers, formulas, and models fitted through them.
#![cfg(feature = "csv")]

#[cfg(feature = "parquet")]
mod arrow;
mod editing;
mod encoding;
mod like_r;
mod mistakes;
mod models;
mod properties;
mod reading;

use glmfit::{CsvOptions, Formula, Table};

fn csv(text: &str) -> Table {
    CsvOptions::new().read(text.as_bytes()).unwrap()
}

fn numbers<'t>(table: &'t Table, name: &str) -> &'t [f64] {
    table.column(name).unwrap().numbers().unwrap()
}

fn cells(table: &Table, name: &str) -> Vec<String> {
    let column = table.column(name).unwrap();
    (0..table.nrows()).map(|row| column.get(row).to_string()).collect()
}

fn column_names(formula: impl Into<Formula>, table: &Table) -> Vec<String> {
    formula.into().frame(table).unwrap().encoding().column_names().to_vec()
}

#[track_caller]
fn assert_refused<T>(result: glmfit::Result<T>, words: &[&str]) {
    let message = result.err().expect("this should be refused").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in: {message}");
}
