//! A loaded model is the model that was saved.

use glmfit::ndarray::{Array1, Array2, array};
use glmfit::{ColumnType, Data, Family, FitResult, Glm, Link, Model, PredictOptions};
use glmfit::{SavedModel, Table, Value};

use crate::{Case, assert_close, assert_refused, awkward, csv, data, fit, record};

/// `Debug` spells each number with the digits that tell it from every other.
#[track_caller]
pub fn assert_survives(model: &SavedModel, table: &Table) {
    let json = model.to_json().unwrap();
    let loaded = SavedModel::from_reader(json.as_bytes()).unwrap();
    assert_eq!(loaded.to_json().unwrap(), json);
    let batch =
        |model: &SavedModel| model.predictions(table, PredictOptions::new().empty_on_error());
    let predictions = batch(&loaded).unwrap();
    assert_eq!(format!("{predictions:?}"), format!("{:?}", batch(model).unwrap()));

    for (row, status) in predictions.statuses().into_iter().enumerate() {
        let fields = record(model, table, row);
        let score = loaded.predict_one(&fields);
        assert_eq!(format!("{score:?}"), format!("{:?}", model.predict_one(&fields)));
        let Ok(score) = score else {
            assert!(["unseen-level", "not-estimable", "not-finite"].contains(&status.name()));
            continue;
        };
        assert_eq!(score.status, status);
        match predictions.probabilities() {
            Some(all) => assert_close(&score.probabilities, &all.row(row).to_vec(), 1e-11),
            None => assert_close(&[score.mean], &[predictions.means().unwrap()[row]], 1e-11),
        }
    }
}

#[track_caller]
fn assert_model_survives(model: &Model, table: &Table) {
    assert_survives(&model.into(), table);
    let loaded = Model::from_json(&model.to_json().unwrap()).unwrap();
    let figures = |model: &Model| {
        let fit = model.fit();
        let covariance = fit.covariance().map(|all| all.iter().copied().collect::<Vec<_>>());
        format!(
            "{model} {:?}",
            (fit.coefficients().to_vec(), covariance, fit.aic(), fit.family(), fit.link())
        )
    };
    assert_eq!(figures(&loaded), figures(model));
}

#[test]
fn formula_models_predict_the_same_bits() {
    for case in Case::all() {
        assert_model_survives(&case.model(), &data(case.text("file")));
    }
}

#[test]
fn infinite_and_aliased_coefficients_survive() {
    let model = awkward();
    assert_eq!(model.coefficient("gc"), Some(f64::NEG_INFINITY));
    assert_model_survives(&model, &csv("g,h\na,y\nNA,x\nc,x\nz,x\nb,y\nb,x\n"));

    let table = csv("g,x,y\na,1,0\na,2,0\nb,1,2\nb,3,4\nc,2,7\nc,5,9\n");
    for formula in ["y ~ g + x", "y ~ 0 + g + x + I(2 * x)", "y ~ 0 + offset(x)"] {
        assert_model_survives(&fit(Family::Poisson, formula, &table), &table);
    }
    let on_edge = Glm::builder(Family::Poisson).link(Link::Identity).fit_formula("y ~ g", &table);
    assert_model_survives(&on_edge.unwrap(), &table);
}

#[test]
fn the_parameters_of_families_and_links_survive() {
    let table = data("quine.csv");
    for (family, link) in [
        (Family::NegativeBinomial { theta: 1.0 / 3.0 }, Link::Power(0.1 + 0.2)),
        (Family::Tweedie { power: 1.2345678901234567 }, Link::Log),
        (Family::Tweedie { power: 0.0 }, Link::Identity),
    ] {
        let model = Glm::builder(family).link(link).fit_formula("Days ~ Age + Sex", &table);
        assert_model_survives(&model.unwrap(), &table);
    }
}

#[test]
fn a_fit_to_arrays_takes_its_columns_and_offset_as_inputs() {
    let (x, y, offset) = (array![[0.0], [1.0]], array![10.0, 30.0], array![100.0, 50.0].ln());
    let data = Data::new(&x, &y).offset(&offset).names(["urban"]);
    let fit = Glm::builder(Family::Poisson).fit_data(&data).unwrap();
    let json = fit.to_json().unwrap();
    let loaded = FitResult::from_json(&json).unwrap();
    assert_eq!(loaded.predict_rate(&x).unwrap(), fit.predict_rate(&x).unwrap());
    assert_refused(loaded.predict(&x), &["has an offset"]);

    let any = SavedModel::from_json(&json).unwrap();
    let names: Vec<_> = any.inputs().iter().map(|input| input.name()).collect();
    assert_eq!((names, any.formula()), (vec!["urban", "(offset)"], None));
    assert_close(&[any.predict_one(&[1.into(), 10f64.ln().into()]).unwrap().mean], &[6.0], 1e-8);
    assert_survives(&any, &csv("urban,(offset)\n0,1.5\nNA,1\n1,2\n"));

    assert_refused(Model::from_json(&json), &["to arrays", "not", "through a formula"]);
    assert_refused(FitResult::from_json(&awkward().to_json().unwrap()), &["through a formula"]);
}

#[test]
fn a_wide_record_is_scored_like_a_row() {
    let x = Array2::from_shape_fn((300, 130), |(i, j)| ((i * i * (j + 1) + 7 * j) as f64).sin());
    let fit = Glm::fit(&x, Array1::range(0.0, 300.0, 1.0), Family::Gaussian).unwrap();
    let fields: Vec<Value> = x.row(9).iter().map(|&value| value.into()).collect();
    let score = SavedModel::from(&fit).predict_one(&fields).unwrap();
    assert_close(&[score.mean], &[fit.predict(&x).unwrap()[9]], 1e-12);
}

#[test]
fn a_service_sees_inputs_with_their_types_and_levels() {
    let table = data("Pima.tr.csv");
    let groups: Vec<_> = (0..table.nrows()).map(|row| ["b", "a"][row % 2]).collect();
    let flags: Vec<_> = (0..table.nrows()).map(|row| row % 3 == 0).collect();
    let table = table.with("group", groups).unwrap().with("flag", flags).unwrap();
    let fitted = fit(Family::Binomial, "type ~ group + flag + log(glu)", &table);
    let model = SavedModel::from_json(&fitted.to_json().unwrap()).unwrap();
    let inputs: Vec<_> = model.inputs().iter().map(|i| (i.name(), i.column_type())).collect();
    use ColumnType::{Boolean, Categorical, Numeric};
    assert_eq!(inputs, [("group", Categorical), ("flag", Boolean), ("glu", Numeric)]);
    assert_eq!(model.inputs()[0].levels().unwrap(), ["a", "b"]);
    assert_eq!((model.kind(), model.event(), model.classes()), ("glm", Some("Yes"), None));

    let named = model.predict_named(|name| table.column(name).unwrap().get(4)).unwrap();
    assert_close(&[named.mean], &[fitted.predict(&table).unwrap()[4]], 1e-12);
    assert_refused(model.predict_one(&["a".into()]), &["record", "expected 3"]);
    assert_refused(
        model.predict_one(&["a".into(), true.into(), "high".into()]),
        &["`glu`", "high"],
    );
}

#[test]
fn the_covariance_can_be_left_out() {
    let (model, new) = (awkward(), csv("g,h\na,y\n"));
    let json = SavedModel::from(&model).without_covariance().to_json().unwrap();
    assert!(!json.contains("covariance_root"));
    let loaded = Model::from_json(&json).unwrap();
    assert_eq!((loaded.fit().covariance(), loaded.to_string()), (None, model.to_string()));
    let row = loaded.predictions(&new, PredictOptions::new()).unwrap()[0];
    assert!(row.mean == model.predict(&new).unwrap()[0] && row.conf_low.is_nan());
}

#[test]
fn the_file_does_not_grow_with_the_rows() {
    let size = |rows: i32| {
        let x: Vec<_> = (0..rows).map(|row| f64::from(row).sin()).collect();
        let y: Vec<_> = (0..rows).map(|row| (row % 5 > 0).then_some(row % 3)).collect();
        let table = Table::new().with("x", x).unwrap().with("y", y).unwrap();
        fit(Family::Poisson, "y ~ ns(x, df = 3)", &table).to_json().unwrap().len()
    };
    assert!(size(20_000) < size(20) + 200);
}

#[test]
fn a_custom_family_or_link_is_refused_by_name() {
    let (x, y) = (array![[0.0], [1.0], [2.0]], array![1.0, 3.0, 4.0]);
    // Its name is that of a built-in link, which must not pass for it.
    let fit = Glm::builder(Family::Poisson).link(Link::custom(Link::Log)).fit(&x, &y).unwrap();
    assert_refused(fit.to_json(), &["custom link", "`log`"]);

    #[derive(Debug)]
    struct Squares;
    impl glmfit::traits::Family for Squares {
        fn name(&self) -> String {
            "squares".into()
        }
        fn default_link(&self) -> Link {
            Link::Identity
        }
        fn range(&self) -> (f64, f64) {
            (f64::NEG_INFINITY, f64::INFINITY)
        }
        fn variance(&self, _: f64) -> f64 {
            1.0
        }
        fn variance_derivative(&self, _: f64) -> f64 {
            0.0
        }
        fn deviance(&self, y: f64, mu: f64) -> f64 {
            (y - mu).powi(2)
        }
    }
    let fit = Glm::fit(&x, &y, Family::custom(Squares)).unwrap();
    assert_refused(fit.to_json(), &["custom family", "`squares`"]);
}
