//! R's fits, from `tests/r/models.R`.

use glmfit::{FitResult, Formula, Table};
use serde_json::Value;

use crate::fixtures::is_close;

pub fn table(name: &str) -> Table {
    Table::read_csv(format!("{}/tests/data/{name}.csv", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

pub struct Case(pub Value);

pub fn cases(model: &str) -> Vec<Case> {
    let all: Vec<Value> = serde_json::from_str(include_str!("../expected/models.json")).unwrap();
    let cases: Vec<_> = all.into_iter().filter(|case| case["model"] == model).map(Case).collect();
    assert!(!cases.is_empty());
    cases
}

impl Case {
    pub fn text(&self, key: &str) -> Option<&str> {
        self.0[key].as_str()
    }

    pub fn table(&self) -> Table {
        table(self.text("data").unwrap())
    }

    pub fn formula(&self) -> Formula {
        let formula = Formula::new(self.text("formula").unwrap());
        self.text("weights").into_iter().fold(formula, Formula::weights)
    }

    /// Compares with one of R's figures, or a list of them, to a relative tolerance.
    #[track_caller]
    pub fn check<'a>(&self, key: &str, found: impl IntoIterator<Item = &'a f64>, tolerance: f64) {
        let expected = self.0[key].as_array().map_or(std::slice::from_ref(&self.0[key]), |all| all);
        let found: Vec<f64> = found.into_iter().copied().collect();
        let agrees = |(&a, b): (&f64, &Value)| is_close(a, b.as_f64().unwrap(), tolerance);
        assert!(
            found.len() == expected.len() && found.iter().zip(expected).all(agrees),
            "{key} of {}: found {found:?}, expected {}",
            self.0["formula"],
            self.0[key]
        );
    }

    #[track_caller]
    pub fn check_glm(&self, fit: &FitResult) {
        self.check("estimates", fit.coefficients(), 1e-7);
        self.check("errors", fit.standard_errors(), 1e-7);
        self.check("p_values", &fit.p_values(), 1e-5);
        self.check("deviance", &[fit.deviance()], 1e-8);
        self.check("null_deviance", &[fit.null_deviance()], 1e-8);
        self.check("dispersion", &[fit.dispersion()], 1e-7);
        assert_eq!(fit.warnings(), []);
    }
}
