//! Any text gives an error, or a model that prints, scores and saves.

#![no_main]

use glmfit::formula::Input;
use glmfit::{ClassFit, ClassModel, FitResult, Model, PenalisedFit, PenalisedModel};
use glmfit::{ColumnType, PredictOptions, SavedModel, Table, Value};
use libfuzzer_sys::{fuzz_mutator, fuzz_target, fuzzer_mutate};
use rand::rngs::SmallRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::{Value as Json, json};

const NUMBERS: [f64; 5] = [1.0, 4.0, 30.0, -1e300, f64::NAN];

fn table_for(inputs: &[Input]) -> glmfit::Result<Table> {
    inputs.iter().try_fold(Table::new(), |table, input| {
        let level =
            |at: usize| input.levels().and_then(|levels| levels.get(at)).map(String::as_str);
        match input.column_type() {
            ColumnType::Numeric => table.with(input.name(), NUMBERS),
            ColumnType::Boolean => table.with(input.name(), NUMBERS.map(|x| x > 2.0)),
            _ => table.with(input.name(), [0, 1, 2, 3, 0].map(level)),
        }
    })
}

fn score(model: &SavedModel) -> glmfit::Result<()> {
    let table = table_for(model.inputs())?;
    for row in 0..table.nrows() {
        let cell = |name: &str| table.column(name).map_or(Value::Missing, |column| column.get(row));
        _ = model.predict_named(cell).map_err(|error| error.to_string());
    }
    for options in [PredictOptions::new(), PredictOptions::new().rate().empty_on_error()] {
        _ = model.predictions(&table, options).map_err(|error| error.to_string());
    }
    Ok(())
}

fn print<M: TryFrom<SavedModel> + ToString>(model: &SavedModel) {
    _ = M::try_from(model.clone()).map(|model| model.to_string());
}

fuzz_target!(|text: &str| {
    let Ok(model) = SavedModel::from_json(text).map_err(|error| error.to_string()) else { return };
    _ = score(&model);
    print::<FitResult>(&model);
    print::<Model>(&model);
    print::<ClassFit>(&model);
    print::<ClassModel>(&model);
    print::<PenalisedFit>(&model);
    print::<PenalisedModel>(&model);
    let saved = model.to_json().expect("a loaded model saves");
    SavedModel::from_json(&saved).expect("a saved model loads");
});

fn any_node<'j>(node: &'j mut Json, rng: &mut SmallRng) -> &'j mut Json {
    let count = node.as_array().map(Vec::len).or(node.as_object().map(|fields| fields.len()));
    let Some(count @ 1..) = count.filter(|_| rng.random_bool(0.9)) else { return node };
    let at = rng.random_range(0..count);
    match node {
        Json::Array(items) => any_node(&mut items[at], rng),
        Json::Object(fields) => any_node(fields.values_mut().nth(at).unwrap(), rng),
        leaf => leaf,
    }
}

/// Changes one value and keeps the syntax, which random bytes would nearly always break.
fn change(file: &mut Json, rng: &mut SmallRng) {
    let edges =
        json!([0, 1, 2, 9, -1, 0.5, 1e308, 5e-324, u32::MAX, u64::MAX, "NaN", "inf", "-inf"]);
    let other = match rng.random_range(0..4) {
        0 => json!([null, true, false, "", []]).as_array().unwrap().choose(rng).cloned(),
        1 => Some(any_node(file, rng).clone()),
        _ => edges.as_array().unwrap().choose(rng).cloned(),
    };
    match any_node(file, rng) {
        Json::Array(items) if !items.is_empty() => {
            let (from, to) = (rng.random_range(0..items.len()), rng.random_range(0..items.len()));
            match rng.random_range(0..4) {
                0 => items.insert(to, items[from].clone()),
                1 => items.swap(from, to),
                2 => items.truncate(from),
                _ => _ = items.remove(from),
            }
        }
        node => *node = other.unwrap(),
    }
}

fuzz_mutator!(|bytes: &mut [u8], size: usize, most: usize, seed: u32| {
    let mut rng = SmallRng::seed_from_u64(seed.into());
    if let Ok(mut file) = serde_json::from_slice(&bytes[..size])
        && rng.random_bool(0.8)
    {
        change(&mut file, &mut rng);
        let text = file.to_string();
        if text.len() <= most {
            bytes[..text.len()].copy_from_slice(text.as_bytes());
            return text.len();
        }
    }
    fuzzer_mutate(bytes, size, most)
});
