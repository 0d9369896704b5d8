//! Each model through a file and back.

use glmfit::{
    ClassBuilder, ClassKind, ClassModel, Family, Glm, Model, PredictOptions, SavedModel, Status,
};

use crate::fixtures::{assert_close, assert_refused};
use crate::reference::table;

#[test]
fn models_for_classes_load_to_the_same_figures() {
    let fits = [
        (ClassKind::Multinomial, "iris", "Species ~ ."),
        (ClassKind::Multinomial, "mtcars", "gear ~ wt + I(2 * wt) - 1"),
        (ClassKind::OneVersusRest, "iris", "Species ~ ."),
        (ClassKind::OneVersusRest, "mtcars", "gear ~ mpg"),
        (ClassKind::Ordinal, "mtcars", "gear ~ am + offset(wt)"),
        (ClassKind::Ordinal, "mtcars", "carb ~ wt"),
    ];
    for (kind, data, formula) in fits {
        let table = table(data);
        let model = ClassBuilder::new(kind).fit_formula(formula, &table).unwrap();
        let json = model.to_json().unwrap();
        let loaded = ClassModel::from_json(&json).unwrap();
        assert_eq!(loaded.to_json().unwrap(), json);
        assert_eq!(loaded.to_string(), model.to_string());
        let expected = model.predict(&table).unwrap();
        assert_eq!(loaded.predict(&table).unwrap(), expected);

        let saved = SavedModel::from_json(&json).unwrap().without_covariance();
        let statuses = saved.predictions(&table, PredictOptions::new()).unwrap().statuses();
        let is_separated = model.to_string().contains("separation");
        assert_eq!(statuses.contains(&Status::SeparationLimit), is_separated);
        for row in [0, 20, 31] {
            let score = saved.predict_named(|name| table.column(name).unwrap().get(row)).unwrap();
            assert_close(&score.probabilities, expected.row(row), 1e-12);
            assert_eq!(score.status, statuses[row]);
        }
    }
}

#[test]
fn a_damaged_model_for_classes_is_refused() {
    let model =
        ClassBuilder::new(ClassKind::Multinomial).fit_formula("Species ~ .", &table("iris"));
    let file: serde_json::Value = serde_json::from_str(&model.unwrap().to_json().unwrap()).unwrap();
    let lists = ["classes", "values", "columns", "coefficients", "covariance", "covariance/0"];
    for list in lists.into_iter().chain(["separation/direction", "separation/thresholds"]) {
        let mut file = file.clone();
        file.pointer_mut(&format!("/model/{list}")).unwrap().as_array_mut().unwrap().pop();
        assert_refused(ClassModel::from_json(&file.to_string()), &["damaged"]);
    }
}

#[test]
fn theta_and_the_penalised_profile_are_kept() {
    let fits = [
        (Glm::negative_binomial(), "hp ~ wt"),
        (Glm::negative_binomial(), "gear ~ wt"),
        (Glm::builder(Family::Binomial).firth(), "am ~ wt + qsec"),
        (Glm::builder(Family::Binomial).firth_wald(), "am ~ wt + qsec"),
    ];
    for (options, formula) in fits {
        let model = options.fit_formula(formula, &table("mtcars")).unwrap();
        let loaded = Model::from_json(&model.to_json().unwrap()).unwrap();
        assert_eq!(loaded.to_string(), model.to_string());
        assert_eq!(loaded.fit().theta(), model.fit().theta());
        assert_eq!(loaded.fit().penalised_log_likelihood(), model.fit().penalised_log_likelihood());
    }
}
