//! Scoring in a service: load any saved model once, then answer one JSON request at a time.
//!
//! `cargo run --release --example service -- MODEL.json '{"age": 30}'` tries a model of your own.
//! The feature `json` is all that this needs.

use std::hint::black_box;
use std::time::Instant;

use glmfit::{SavedModel, Value};
use serde_json::{Value as Json, json};

/// Written by `glmfit fit Insurance.csv FORMULA --family poisson --save claims.json`.
const CLAIMS: &str = include_str!("../tests/saved/format-1/claims.json");

const REQUESTS: [&str; 3] = [
    r#"{"District": 4, "Group": ">2l", "Age": "<25", "Holders": 10}"#,
    r#"{"District": 1, "Group": "<1l", "Holders": 2500}"#,
    r#"{"District": 1, "Group": "electric", "Age": ">35", "Holders": 1}"#,
];

fn field<'a>(request: &'a Json, name: &str) -> Value<'a> {
    match &request[name] {
        Json::Null => Value::Missing,
        Json::Bool(truth) => Value::Boolean(*truth),
        Json::Number(number) => number.as_f64().into(),
        other => Value::Text(other.as_str().unwrap_or("a list or an object")),
    }
}

fn answer(model: &SavedModel, request: &Json) -> Json {
    match (model.predict_named(|name| field(request, name)), model.classes()) {
        (Ok(score), None) => json!({"mean": score.mean, "status": score.status}),
        (Ok(score), Some(classes)) => {
            json!({"classes": classes, "probabilities": score.probabilities, "status": score.status})
        }
        (Err(error), _) => json!({"error": error.to_string()}),
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let (model, requests) = match arguments.next() {
        Some(path) => (SavedModel::load(path)?, arguments.collect()),
        None => (SavedModel::from_json(CLAIMS)?, REQUESTS.map(String::from).to_vec()),
    };

    println!("A model of kind {}, whose inputs are:", model.kind());
    for input in model.inputs() {
        let levels = input.levels().map_or(String::new(), |levels| format!(", one of {levels:?}"));
        println!("  {:?}: {}{levels}", input.name(), input.column_type());
    }

    for request in requests {
        let request: Json = serde_json::from_str(&request)?;
        println!("\n{request}\n{}", answer(&model, &request));

        // Fields in the order of the inputs need no look-up by name.
        let record: Vec<_> =
            model.inputs().iter().map(|input| field(&request, input.name())).collect();
        let (start, repeats) = (Instant::now(), 100_000);
        (0..repeats).for_each(|_| _ = black_box(model.predict_one(black_box(&record))));
        println!("{:?} a record", start.elapsed() / repeats);
    }
    Ok(())
}
