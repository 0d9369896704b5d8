//! Intervals, tests, robust covariance, marginal effects and diagnostics.
#![cfg(feature = "csv")]

mod awkward;
mod equivalence;
#[path = "../fixtures/mod.rs"]
mod fixtures;
mod hypotheses;
mod like_r;
mod margins;
mod quantile;
mod refusals;
mod tables;

use glmfit::{Family, Formula, Glm, Model, Table};

fn read(set: &str) -> Table {
    Table::read_csv(format!("{}/tests/data/{set}.csv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn fit(family: Family, formula: impl Into<Formula>, table: &Table) -> Model {
    Glm::builder(family).fit_formula(formula, table).unwrap()
}

/// The 0.95 quantile of χ² on one degree of freedom.
const CHI_SQUARED_95: f64 = 3.841458820694124;
