//! Files of format 1, which every later version must load. They are never to be rewritten.

use glmfit::{PredictOptions, SavedModel};

use crate::{Case, Json, assert_close, csv, path};

pub fn texts() -> impl Iterator<Item = String> {
    let files = std::fs::read_dir(path("saved/format-1")).unwrap();
    files.map(|file| std::fs::read_to_string(file.unwrap().path()).unwrap())
}

pub fn load(name: &str) -> SavedModel {
    SavedModel::load(path(&format!("saved/format-1/{name}.json"))).unwrap()
}

#[test]
fn formula_samples_predict_as_r_does() {
    for name in ["claims", "every-step"] {
        let case = Case::all().into_iter().find(|case| case.text("name") == name).unwrap();
        case.assert_like_r(&load(name));
    }
}

#[test]
fn the_sample_with_limits_predicts_its_cell_means() {
    let new = csv("g,h\na,y\nc,x\nb,y\n");
    let rows = load("limits").predictions(&new, PredictOptions::new().empty_on_error()).unwrap();
    assert_close(&rows.means().unwrap().to_vec(), &[8.0, 0.0, f64::NAN], 1e-8);
}

/// Level a has 3 events in 8 trials, and the rare levels c and d have 3 in 4 between them.
#[test]
fn the_sample_with_merged_and_omitted_levels_predicts_its_shares() {
    let rows = load("levels").predictions(&csv("g\na\nd\nb\n"), PredictOptions::new()).unwrap();
    assert_close(&rows.means().unwrap().to_vec(), &[0.375, 0.75, f64::NAN], 1e-8);
}

#[test]
fn the_sample_of_arrays_predicts_its_rates() {
    let score = load("arrays").predict_one(&[1.into(), 0.into()]).unwrap();
    assert_close(&[score.mean], &[30.0 / 50.0], 1e-8);
}

/// Renaming any field, here or in a formula's encoding, would change the format.
#[test]
fn samples_are_written_back_as_they_are() {
    let content = |text: &str| {
        let mut json: Json = serde_json::from_str(text).unwrap();
        json["written_by"].take();
        json
    };
    for text in texts() {
        let written = SavedModel::from_json(&text).unwrap().to_json().unwrap();
        assert_eq!(content(&written), content(&text));
    }
}
