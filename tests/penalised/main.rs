//! Ridge, lasso and elastic net: against glmnet, and against the conditions for an optimum.
#![cfg(all(feature = "csv", feature = "json", feature = "plot"))]

mod glmnet;
mod judge;
mod optimality;
mod options;

use std::fmt::Debug;

use glmfit::Table;

fn table(name: &str) -> Table {
    Table::read_csv(format!("{}/tests/data/{name}.csv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Asserts agreement to a relative `tolerance`, so a zero must be exact.
#[track_caller]
fn assert_close<'a>(
    found: impl IntoIterator<Item = &'a f64>,
    expected: impl IntoIterator<Item = &'a f64>,
    tolerance: f64,
) {
    let (found, expected) = (Vec::from_iter(found), Vec::from_iter(expected));
    assert_eq!(found.len(), expected.len());
    for (at, (a, b)) in found.into_iter().zip(expected).enumerate() {
        assert!((a - b).abs() <= tolerance * b.abs(), "entry {at} is {a}, not {b}");
    }
}

#[track_caller]
fn assert_refused<T: Debug>(result: glmfit::Result<T>, words: &str) {
    let message = result.expect_err("the input should be refused").to_string();
    assert!(message.contains(words), "{message:?} does not mention {words:?}");
}
