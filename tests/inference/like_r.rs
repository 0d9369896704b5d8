//! Real data, against the figures that tests/r/inference.R writes.

use glmfit::inference::TermTest;
use glmfit::{Covariance, Formula, Glm, Model, Residual, Table};
use serde_json::Value;

use crate::read;

struct Case {
    expected: Value,
    table: Table,
    model: Model,
}

fn cases() -> Vec<Case> {
    let all: Vec<Value> = serde_json::from_str(include_str!("../expected/inference.json")).unwrap();
    let case = |expected: Value| {
        let text = |name: &str| expected[name][0].as_str();
        let table = read(text("set").unwrap());
        let formula = Formula::new(text("formula").unwrap());
        let formula = text("weights").into_iter().fold(formula, Formula::weights);
        let model = Glm::builder(text("family").unwrap().parse().unwrap())
            .link(text("link").unwrap().parse().unwrap())
            .fit_formula(formula, &table)
            .unwrap();
        Case { expected, table, model }
    };
    all.into_iter().map(case).collect()
}

impl Case {
    /// Agreement to `tolerance` of each figure, or of a thousandth of the largest.
    #[track_caller]
    fn check(&self, path: &str, found: impl IntoIterator<Item = f64>, tolerance: f64) {
        let expected = self.expected.pointer(&format!("/{path}")).unwrap().clone();
        let expected: Vec<f64> = serde_json::from_value(expected).unwrap();
        let found: Vec<f64> = found.into_iter().collect();
        let largest = expected.iter().fold(0.0, |most, value| value.abs().max(most));
        let floor = if path.ends_with("/p") { 0.0 } else { 1e-3 * largest };
        let agree = |(a, b): (&f64, &f64)| (a - b).abs() <= tolerance * b.abs().max(floor);
        assert!(
            found.len() == expected.len() && found.iter().zip(&expected).all(agree),
            "{path} of {}: found {found:?}, expected {expected:?}",
            self.expected["formula"]
        );
    }

    #[track_caller]
    fn check_rows(&self, name: &str, column: &glmfit::ndarray::Array1<f64>) {
        assert_eq!(column.len(), self.table.nrows());
        let rows = self.expected["rows"].as_array().unwrap().iter();
        self.check(name, rows.map(|row| column[row.as_u64().unwrap() as usize]), 1e-6);
    }
}

#[test]
fn sandwiches() {
    use Covariance::{Hc0, Hc1, Hc2, Hc3};
    for case in cases() {
        for (name, kind) in [("hc0", Hc0), ("hc1", Hc1), ("hc2", Hc2), ("hc3", Hc3)] {
            let robust = case.model.with_covariance(&case.table, kind).unwrap();
            case.check(name, robust.fit().standard_errors().to_vec(), 1e-6);
        }
        let labels: Vec<f64> = (0..case.table.nrows()).map(|row| (row % 13) as f64).collect();
        let table = case.table.clone().with("cluster", labels).unwrap();
        let clustered = case.model.with_clusters(&table, "cluster").unwrap();
        case.check("clustered", clustered.fit().standard_errors().to_vec(), 1e-6);
    }
}

#[test]
fn profile_limits() {
    for case in cases() {
        let lines = case.model.tidy_profile(&case.table, 0.9).unwrap().coefficients;
        case.check("profile_low", lines.iter().map(|line| line.conf_low), 1e-6);
        case.check("profile_high", lines.iter().map(|line| line.conf_high), 1e-6);
    }
}

#[test]
fn tests_of_terms() {
    for case in cases() {
        for (name, method) in [("sequential", TermTest::Sequential), ("drop", TermTest::Drop)] {
            let lines = case.model.anova(&case.table, method).unwrap().terms;
            let terms: Vec<_> = lines.iter().map(|line| line.term.as_str()).collect();
            assert_eq!(Value::from(terms), case.expected[name]["term"]);
            case.check(&format!("{name}/df"), lines.iter().map(|line| line.df as f64), 0.0);
            case.check(&format!("{name}/deviance"), lines.iter().map(|line| line.deviance), 1e-8);
            case.check(&format!("{name}/p"), lines.iter().map(|line| line.p_value), 1e-5);
        }
        let robust = case.model.with_covariance(&case.table, Covariance::Hc1).unwrap();
        let lines = robust.anova(&case.table, TermTest::Wald).unwrap().terms;
        case.check("wald_hc1", lines.iter().map(|line| line.p_value), 1e-5);
    }
}

#[test]
fn residuals_and_influence() {
    for case in cases() {
        for (name, kind) in [
            ("response", Residual::Response),
            ("working", Residual::Working),
            ("pearson", Residual::Pearson),
            ("deviance", Residual::Deviance),
            ("standardised", Residual::Standardised),
            ("standardised_pearson", Residual::StandardisedPearson),
        ] {
            case.check_rows(name, &case.model.residuals(&case.table, kind).unwrap());
        }
        case.check_rows("fitted", &case.model.influence(&case.table).unwrap().fitted);
        case.check_rows("leverage", &case.model.leverage(&case.table).unwrap());
        case.check_rows("cooks_distance", &case.model.cooks_distance(&case.table).unwrap());
    }
}

#[test]
fn variance_inflation() {
    for case in cases() {
        let lines = case.model.variance_inflation().unwrap().terms;
        case.check("vif", lines.iter().map(|line| line.vif), 1e-6);
    }
}

#[test]
fn marginal_effects() {
    for case in cases() {
        let lines = case.model.marginal_effects(&case.table, 0.95).unwrap().coefficients;
        case.check("effect", lines.iter().map(|line| line.estimate), 1e-5);
        case.check("effect_error", lines.iter().map(|line| line.std_error), 1e-5);
    }
}
