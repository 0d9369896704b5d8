//! Files of format 1, which every later version must load. They are never to be rewritten.

use glmfit::solver::Stop;
use glmfit::{Covariance, Family, FitResult, Link, PredictOptions, SavedModel};
use serde_json::json;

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

/// The bands have means 1 and 2, `é` adds 10, and the level 2.5 adds 100.
#[test]
fn the_sample_with_no_intercept_matches_bands_text_and_numbers() {
    let model = load("no-intercept");
    let new = "x,g,k\n0,e\u{301},9.0\n1,new,9\n2,a,2.50\n3,a,9\n1,,9\n";
    let new = model.encoding().csv_options().read(new.as_bytes()).unwrap();
    let rows = model.predictions(&new, PredictOptions::new()).unwrap();
    assert_close(&rows.means().unwrap().to_vec(), &[11.0, 1.0, 102.0, f64::NAN, f64::NAN], 1e-8);
}

#[test]
fn the_sample_of_arrays_predicts_its_rates() {
    let score = load("arrays").predict_one(&[1.into(), 0.into()]).unwrap();
    assert_close(&[score.mean], &[30.0 / 50.0], 1e-8);
}

/// Where `urban` is true the weights of the classes are 1, 1 and 2; elsewhere they are 3, 1 and 0.
#[test]
fn the_sample_of_separated_classes_predicts_its_shares() {
    let rows = csv("urban,copy\ntrue,1\nfalse,0\n");
    let found = load("separated-classes").predictions(&rows, PredictOptions::new()).unwrap();
    let found: Vec<_> = found.probabilities().unwrap().iter().copied().collect();
    assert_close(&found, &[0.25, 0.25, 0.5, 0.75, 0.25, 0.0], 1e-8);
}

fn content(text: &str) -> Json {
    let mut json: Json = serde_json::from_str(text).unwrap();
    json["written_by"].take();
    json
}

fn rewritten(text: &str) -> Json {
    content(&SavedModel::from_json(text).unwrap().to_json().unwrap())
}

/// Renaming any field, here or in a formula's encoding, would change the format.
#[test]
fn samples_are_written_back_as_they_are() {
    texts().for_each(|text| assert_eq!(rewritten(&text), content(&text)));
}

#[test]
fn samples_use_every_word_of_the_encoding() {
    let all: String = texts().collect();
    let words = "numeric boolean categorical input constant if_else one_of omit band \
        negate not is_missing log log2 log10 log1p exp sqrt abs floor ceiling sin cos \
        add subtract multiply divide power modulo quotient minimum maximum \
        equal unequal less at_most greater at_least and or \
        by_value omitted number factor keys powers orthogonal spline";
    for word in words.split(' ') {
        assert!(all.contains(&format!("\"{word}\"")), "no sample has `{word}`");
    }
}

#[test]
fn fields_from_a_later_release_are_ignored() {
    fn extend(json: &mut Json) {
        match json {
            Json::Array(list) => list.iter_mut().for_each(extend),
            Json::Object(map) => {
                map.values_mut().for_each(extend);
                // An object with one key is a choice, such as a step, and not a set of fields.
                if map.len() > 1 {
                    map.insert("later".into(), json!({"note": [1, null]}));
                }
            }
            _ => {}
        }
    }
    for text in texts() {
        let mut json = serde_json::from_str(&text).unwrap();
        extend(&mut json);
        assert_eq!(rewritten(&json.to_string()), content(&text));
    }
}

/// The sample of arrays with one value replaced, which must be written back unchanged.
fn spelt(pointer: &str, value: Json) -> FitResult {
    let text = load("arrays").to_json().unwrap();
    let mut json: Json = serde_json::from_str(&text).unwrap();
    *json.pointer_mut(pointer).unwrap() = value;
    let text = json.to_string();
    assert_eq!(rewritten(&text), content(&text));
    FitResult::from_json(&text).unwrap()
}

#[test]
fn families_and_links_keep_their_spelling() {
    for (name, family) in [
        ("gaussian", Family::Gaussian),
        ("binomial", Family::Binomial),
        ("poisson", Family::Poisson),
        ("gamma", Family::Gamma),
        ("inverse-gaussian", Family::InverseGaussian),
        ("quasibinomial", Family::QuasiBinomial),
        ("quasipoisson", Family::QuasiPoisson),
        ("exponential", Family::Exponential),
        ("negative-binomial(2.5)", Family::NegativeBinomial { theta: 2.5 }),
        ("tweedie(0)", Family::Tweedie { power: 0.0 }),
        ("tweedie(1.5)", Family::Tweedie { power: 1.5 }),
    ] {
        assert_eq!(*spelt("/model/family", json!(name)).family(), family);
    }
    for (name, link) in [
        ("identity", Link::Identity),
        ("log", Link::Log),
        ("logit", Link::Logit),
        ("probit", Link::Probit),
        ("cloglog", Link::CLogLog),
        ("loglog", Link::LogLog),
        ("cauchit", Link::Cauchit),
        ("inverse", Link::Inverse),
        ("negative-inverse", Link::NegativeInverse),
        ("inverse-squared", Link::InverseSquared),
        ("sqrt", Link::Sqrt),
        ("power(0.25)", Link::Power(0.25)),
    ] {
        assert_eq!(*spelt("/model/predictor/link", json!(name)).link(), link);
    }
}

#[test]
fn covariances_stops_and_warnings_keep_their_spelling() {
    use Covariance::{Hc0, Hc1, Hc2, Hc3, Model};
    for (name, kind) in [("model", Model), ("hc0", Hc0), ("hc1", Hc1), ("hc2", Hc2), ("hc3", Hc3)] {
        assert_eq!(spelt("/model/summary/covariance", json!(name)).covariance_kind(), kind);
    }
    for (name, stop) in
        [("converged", Stop::Converged), ("small-loss-change", Stop::SmallLossChange)]
    {
        assert_eq!(spelt("/model/summary/stop", json!(name)).stop(), stop);
    }
    for (warning, words) in [
        (json!({"kind": "poisson-limit"}), "Poisson limit"),
        (json!({"kind": "boundary"}), "edge"),
        (json!({"kind": "separation", "columns": [], "rows": 1, "reference": "x1"}), "`x1`"),
        (json!({"kind": "stopped-early"}), "small change"),
        (json!({"kind": "vanishing-errors", "columns": ["x1"]}), "`x1`"),
    ] {
        let fit = spelt("/model/warnings", json!([warning]));
        assert!(fit.warnings()[0].to_string().contains(words));
    }
}
