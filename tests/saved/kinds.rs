//! Models other than a plain GLM survive saving, and score a record as they do a row.

use glmfit::{
    ClassModel, ElasticNet, Family, Glm, Model, Multinomial, OneVersusRest, Ordinal, SavedModel,
};

use crate::round_trip::assert_survives;
use crate::{assert_refused, csv, data};

#[test]
fn models_for_classes_survive() {
    let births = data("birthwt.csv");
    // Group c has only the last class, and the cell b:y has no rows.
    let separated =
        csv("g,h,k\na,x,1\na,x,2\na,x,3\na,y,1\na,y,2\na,y,3\nb,x,1\nb,x,2\nb,x,3\nb,x,3\nc,x,3\n");
    let new = csv("g,h\na,y\nc,x\nb,y\nNA,x\nz,x\n");
    for builder in [Multinomial::builder(), OneVersusRest::builder(), Ordinal::builder()] {
        let model =
            builder.fit_formula("race ~ poly(age, 2) + lwt * factor(smoke)", &births).unwrap();
        assert_survives(&(&model).into(), &births);
        assert_survives(&(&builder.fit_formula("k ~ g * h", &separated).unwrap()).into(), &new);

        let json = model.to_json().unwrap();
        assert_eq!(ClassModel::from_json(&json).unwrap().to_string(), model.to_string());
        assert_eq!(SavedModel::from_json(&json).unwrap().classes().unwrap(), ["1", "2", "3"]);
        assert_refused(Model::from_json(&json), &["`classes`", "`glm`"]);
    }
    let model = Ordinal::builder().fit_formula("race ~ age + offset(log(lwt))", &births).unwrap();
    assert_survives(&(&model).into(), &births);
}

#[test]
fn firth_and_an_estimated_theta_survive() {
    let (cars, pupils) = (data("mtcars.csv"), data("quine.csv"));
    let firth = Glm::builder(Family::Binomial).firth().fit_formula("am ~ gear + wt", &cars);
    let counts = Glm::negative_binomial().fit_formula("Days ~ Eth + Age", &pupils);
    for (model, table) in [(firth.unwrap(), &cars), (counts.unwrap(), &pupils)] {
        assert_survives(&(&model).into(), table);
        assert_eq!(
            Model::from_json(&model.to_json().unwrap()).unwrap().to_string(),
            model.to_string()
        );
    }
}

#[test]
fn penalised_fits_survive() {
    let births = data("birthwt.csv");
    for fit in [
        ElasticNet::new(Family::Poisson).fit_formula(
            "ftv ~ age + factor(race) + offset(log(lwt))",
            &births,
            0.01,
        ),
        ElasticNet::multinomial().fit_formula("race ~ age + lwt + factor(smoke)", &births, 0.01),
    ] {
        assert_survives(&(&fit.unwrap()).into(), &births);
    }
}
