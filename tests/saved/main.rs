//! Predictions, and models saved as JSON.
#![cfg(all(feature = "csv", feature = "json"))]

mod damage;
mod files;
mod intervals;
mod kinds;
mod round_trip;
mod samples;
mod statuses;

use std::path::PathBuf;

use glmfit::{Family, Glm, Model, PredictOptions, Predictions, SavedModel, Table, Value};
use serde_json::Value as Json;

fn path(name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", name].iter().collect()
}

fn data(file: &str) -> Table {
    Table::read_csv(path("data").join(file)).unwrap()
}

fn csv(text: &str) -> Table {
    glmfit::CsvOptions::new().read(text.as_bytes()).unwrap()
}

fn fit(family: Family, formula: &str, table: &Table) -> Model {
    Glm::builder(family).fit_formula(formula, table).unwrap()
}

/// A model with R's predictions for some of its rows.
struct Case(Json);

impl Case {
    fn all() -> Vec<Self> {
        let text = std::fs::read_to_string(path("expected/predictions.json")).unwrap();
        serde_json::from_str::<Vec<Json>>(&text).unwrap().into_iter().map(Self).collect()
    }

    fn text(&self, key: &str) -> &str {
        self.0[key].as_str().unwrap()
    }

    fn numbers(&self, key: &str) -> Vec<f64> {
        let list = self.0[key].as_array().unwrap();
        list.iter().map(|number| number.as_f64().unwrap_or(f64::NAN)).collect()
    }

    fn model(&self) -> Model {
        Glm::builder(self.text("family").parse().unwrap())
            .link(self.text("link").parse().unwrap())
            .fit_formula(self.text("formula"), &data(self.text("file")))
            .unwrap()
    }

    fn new_rows(&self) -> Table {
        let rows = self.numbers("rows");
        data(self.text("file")).filter(|row| rows.contains(&(row as f64)))
    }

    #[track_caller]
    fn assert_like_r(&self, model: &SavedModel) {
        let options = PredictOptions::new().level(self.0["level"].as_f64().unwrap());
        let Ok(Predictions::Means(rows)) = model.predictions(&self.new_rows(), options) else {
            panic!("{} has no means", self.text("name"));
        };
        let keys =
            ["mean", "std_error", "conf_low", "conf_high", "linear_predictor", "link_std_error"];
        for (at, key) in keys.into_iter().enumerate() {
            let found: Vec<_> = rows.iter().map(|row| figures(row)[at]).collect();
            assert_close(&found, &self.numbers(key), 1e-7);
        }
    }
}

fn figures(row: &glmfit::Prediction) -> [f64; 6] {
    [row.mean, row.std_error, row.conf_low, row.conf_high, row.linear_predictor, row.link_std_error]
}

/// Cells a:x, a:y and b:x have means 3, 8 and 5; c:x has only zeros; b:y and c:y have no rows.
fn awkward() -> Model {
    let table = csv("g,h,n\na,x,2\na,x,4\na,y,7\na,y,9\nb,x,4\nb,x,6\nc,x,0\nc,x,0\n");
    fit(Family::Poisson, "n ~ g * h", &table)
}

fn record<'t>(model: &SavedModel, table: &'t Table, row: usize) -> Vec<Value<'t>> {
    model.inputs().iter().map(|input| table.column(input.name()).unwrap().get(row)).collect()
}

/// Within a relative tolerance, with NaN and the infinities equal to themselves.
#[track_caller]
fn assert_close(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_close = |(a, b): (&f64, &f64)| {
        a == b
            || (a.is_nan() && b.is_nan())
            || (b.is_finite() && (a - b).abs() <= tolerance * b.abs())
    };
    let agree = found.len() == expected.len() && found.iter().zip(expected).all(is_close);
    assert!(agree, "found {found:?}, expected {expected:?}");
}

#[track_caller]
fn assert_refused<T>(result: glmfit::Result<T>, words: &[&str]) {
    let message = result.err().expect("this should be refused").to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} are not all in: {message}");
}
