//! Files that are cut short, edited or from the future.

use glmfit::{ColumnType, Error, PredictOptions, SavedError, SavedModel, Table};
use serde_json::json;

use crate::{Json, assert_refused, awkward, record, samples};

fn edited(edit: impl FnOnce(&mut Json)) -> glmfit::Result<SavedModel> {
    let mut json = serde_json::from_str(&awkward().to_json().unwrap()).unwrap();
    edit(&mut json);
    SavedModel::from_json(&json.to_string())
}

#[test]
fn other_files_and_newer_ones_are_named_as_such() {
    for text in ["y,x\n1,2\n", "[1]", "{}", r#"{"format": 3}"#] {
        assert_refused(SavedModel::from_json(text), &["not a saved model"]);
    }
    assert_refused(SavedModel::from_reader(std::io::repeat(0)), &["not a saved model"]);
    let newer = r#"{"model": [], "format": "glmfit-model", "version": 2, "kind": {}}"#;
    assert_refused(SavedModel::from_json(newer), &["format 2", "newer"]);
    assert_refused(edited(|json| json["kind"] = json!("gam\u{1b}")), &["`gam\\u{1b}`", "newer"]);
}

#[test]
fn layout_and_the_order_of_fields_do_not_matter() {
    let text = awkward().to_json().unwrap();
    assert_eq!(edited(|_| {}).unwrap().to_json().unwrap(), text);
    let marked = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(SavedModel::from_reader(marked.as_bytes()).unwrap().to_json().unwrap(), text);
}

#[test]
fn a_file_cut_anywhere_is_damaged() {
    let text = awkward().to_json().unwrap();
    for end in 0..text.trim_end().len() {
        let result = SavedModel::from_reader(&text.as_bytes()[..end]);
        assert!(matches!(result, Err(Error::Saved(SavedError::Damaged { .. }))), "cut at {end}");
    }
}

#[test]
fn parts_that_disagree_are_named() {
    for (pointer, value, words) in [
        ("/version", json!("1"), "version"),
        ("/model/family", json!("tweedie(0.5)"), "Tweedie power"),
        ("/model/predictor/link", json!("softplus"), "softplus"),
        ("/model/predictor/offset", json!(true), "offset"),
        ("/model/predictor/coefficients/1/term", json!("other"), "terms"),
        ("/model/predictor/coefficients/1/estimate", json!("inf"), "`gb` has no finite part"),
        ("/model/predictor/coefficients/1/estimate", json!(null), "expected a number"),
        ("/model/predictor/separations/0/direction", json!([1]), "direction"),
        ("/model/predictor/aliases/0/combination/0/0", json!(6), "alias"),
        ("/model/covariance_root/2", json!([]), "covariance"),
        ("/model/summary/rank", json!(7), "rank"),
        ("/encoding/terms/0/0/variable", json!(2), "encoding"),
        ("/encoding", json!(null), "together"),
    ] {
        let result = edited(|json| *json.pointer_mut(pointer).unwrap() = value);
        assert_refused(result, &["damaged", words]);
    }
}

#[test]
fn a_small_file_cannot_ask_for_gigabytes() {
    let result = edited(|json| {
        json["encoding"]["variables"][0]["label"] = json!("g".repeat(200_000));
        json["encoding"]["terms"] = json!(vec![json["encoding"]["terms"][0].clone(); 20_000]);
    });
    assert_refused(result, &["damaged", "bytes of column names"]);
}

fn pointers(json: &Json, at: String, all: &mut Vec<String>) {
    match json {
        // The later entries of a long list of numbers are no different from the first.
        Json::Array(list) => {
            let count = if list.iter().all(Json::is_number) || at.ends_with("root") {
                2
            } else {
                list.len()
            };
            let entries = list.iter().enumerate().take(count);
            entries.for_each(|(index, entry)| pointers(entry, format!("{at}/{index}"), all));
        }
        Json::Object(map) => {
            map.iter().for_each(|(key, entry)| pointers(entry, format!("{at}/{key}"), all))
        }
        _ => {}
    }
    all.push(at);
}

fn replacements(old: &Json) -> Vec<Json> {
    match old {
        Json::Bool(truth) => vec![json!(!truth)],
        Json::Number(number) => match number.as_u64() {
            Some(index) => vec![json!(0), json!(index + 1), json!(99), json!(u64::MAX)],
            None => vec![json!(0), json!(-1e308), json!("NaN")],
        },
        Json::String(_) => vec![json!(""), json!("numeric"), json!("categorical")],
        Json::Array(list) if !list.is_empty() => {
            let reversed: Vec<_> = list.iter().rev().collect();
            vec![json!([]), json!(list[1..]), json!([list, &list[..1]].concat()), json!(reversed)]
        }
        _ => vec![json!(null), json!("number")],
    }
}

/// Two rows of whatever the model reads.
fn rows_for(model: &SavedModel) -> Table {
    let mut table = Table::new();
    for input in model.encoding().training_inputs() {
        // An input that is read in two ways is listed twice.
        _ = match (input.levels(), input.column_type()) {
            (Some([first, .., last]), _) => table.add_column(input.name(), [first.as_str(), last]),
            (_, ColumnType::Boolean) => table.add_column(input.name(), [true, false]),
            _ => table.add_column(input.name(), [1.0, 25.0]),
        };
    }
    table
}

#[test]
fn no_edit_of_a_sample_causes_a_panic() {
    let (mut refused, mut scored) = (0, 0);
    for text in samples::texts() {
        let mut json: Json = serde_json::from_str(&text).unwrap();
        let (original, mut all) = (SavedModel::from_json(&text).unwrap(), Vec::new());
        let table = rows_for(&original);
        pointers(&json, String::new(), &mut all);
        for pointer in all {
            let old = json.pointer(&pointer).unwrap().clone();
            for new in replacements(&old) {
                *json.pointer_mut(&pointer).unwrap() = new;
                let Ok(model) = SavedModel::from_json(&json.to_string()) else {
                    refused += 1;
                    continue;
                };
                let options = PredictOptions::new();
                scored += usize::from(model.predictions(&table, options.empty_on_error()).is_ok());
                _ = model.predictions(&table, options.rate());
                _ = model.predict_one(&record(&original, &table, 1));
                model.to_json().unwrap();
                if let Ok(model) = glmfit::Model::try_from(model) {
                    _ = (model.to_string(), model.fit().covariance(), model.frame(&table));
                    _ = (model.glance(), model.variance_inflation(), model.influence(&table));
                    _ = model.marginal_effects(&table, 0.95);
                }
            }
            *json.pointer_mut(&pointer).unwrap() = old;
        }
    }
    assert!(refused > 1000 && scored > 1000, "{refused} refused, {scored} scored");
}
