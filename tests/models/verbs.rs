//! Every kind of model answers to the same names.

use std::fmt::{Debug, Display};

use approx::assert_relative_eq;
use glmfit::ndarray::array;
use glmfit::penalised::{Folds, Penalties, Validation};
use glmfit::{
    ClassFit, ClassModel, Data, ElasticNet, Error, Family, FitResult, Glm, Link, Model,
    Multinomial, Ordinal, PenalisedFit, PenalisedModel, PredictOptions, Status, Table,
};

const _: () = {
    const fn is_a_plain_value<T: Clone + Debug + Display + Send + Sync + 'static>() {}
    const fn is_an_error<T: std::error::Error + Send + Sync + 'static>() {}
    is_a_plain_value::<FitResult>();
    is_a_plain_value::<Model>();
    is_a_plain_value::<ClassFit>();
    is_a_plain_value::<ClassModel>();
    is_a_plain_value::<PenalisedFit>();
    is_a_plain_value::<PenalisedModel>();
    is_a_plain_value::<Validation<PenalisedModel>>();
    is_an_error::<Error>();
};

/// Group a has a mean of 1.5, and b of 2.25. The odds of class 3 against 1 are ¼ and 2.
fn table() -> Table {
    let groups = ["a", "a", "a", "a", "a", "a", "b", "b", "b", "b"];
    Table::new().with("y", [1, 1, 1, 1, 2, 3, 1, 2, 3, 3]).unwrap().with("g", groups).unwrap()
}

#[test]
fn formula_models_share_their_verbs() {
    let table = table();
    let counts = Glm::builder(Family::Poisson).fit_formula("y ~ g", &table).unwrap();
    assert_relative_eq!(counts.fit().coefficient("gb").unwrap(), 1.5f64.ln(), epsilon = 1e-9);
    let limits = counts.profile_intervals(&table, 0.9).unwrap();
    let own = counts.profile_interval(&table, "gb", 0.9).unwrap();
    assert_relative_eq!(limits.row(1).to_vec()[..], own[..], max_relative = 1e-9);

    let classes = Multinomial::builder().fit_formula("y ~ g", &table).unwrap();
    assert_relative_eq!(classes.coefficient("3: gb").unwrap(), 8f64.ln(), epsilon = 1e-8);
    assert_eq!(classes.summary(&classes.tidy(0.95).unwrap()), classes.to_string());
    assert_eq!(classes.glance().nobs, 10.0);

    let net = ElasticNet::new(Family::Poisson).fit_formula("y ~ g", &table, 0.0).unwrap();
    assert_relative_eq!(net.predict_one(&["b".into()]).unwrap().mean, 2.25, epsilon = 1e-7);
}

#[test]
fn fits_to_arrays_ask_for_their_offset_alike() {
    let table = table();
    let frame = glmfit::Formula::new("y ~ g").frame(&table).unwrap();
    let data = Data::new(frame.data().x().clone(), frame.data().y()).offset(vec![0.5; 10]);
    let ordinal = Ordinal::builder().fit_data(&data).unwrap();
    let net = ElasticNet::new(Family::Poisson).fit_data(&data, 0.01).unwrap();
    assert!(ordinal.has_offset() && net.has_offset());

    let (x, options) = (array![[1.0], [f64::NAN]], PredictOptions::new().empty_on_error());
    for result in [ordinal.predictions(&x, options), net.predictions(&x, options)] {
        assert!(matches!(result, Err(Error::OffsetNeeded)));
    }
    for result in [
        ordinal.predictions_with_offset(&x, &[0.5; 2], options),
        net.predictions_with_offset(&x, &[0.5; 2], options),
    ] {
        assert_eq!(result.unwrap().statuses(), [Status::Ordinary, Status::MissingInput]);
    }
}

#[test]
fn each_coefficient_has_a_name_that_finds_it() {
    let table = table();
    let plain = Multinomial::builder().fit_formula("y ~ g", &table).unwrap();
    assert_eq!(plain.fit().names(), ["2: (Intercept)", "2: gb", "3: (Intercept)", "3: gb"]);
    assert_eq!((plain.fit().class_of(3), plain.fit().term_of(3)), (Some("3"), Some("gb")));
    let line = plain.tidy(0.95).unwrap().get("3: gb").unwrap().estimate;
    assert_relative_eq!(line, 8f64.ln(), epsilon = 1e-8);

    let net = ElasticNet::multinomial().fit_formula("y ~ g", &table, 0.0).unwrap();
    assert_eq!(net.fit().names()[2..], *plain.fit().names());
    assert_eq!((net.fit().class_of(5), net.fit().term_of(5)), (Some("3"), Some("gb")));
    let contrast = net.coefficient("3: gb").unwrap() - net.coefficient("1: gb").unwrap();
    assert_relative_eq!(contrast, 8f64.ln(), epsilon = 1e-7);
}

#[test]
fn without_a_penalty_a_penalised_model_predicts_as_the_others_do() {
    let (table, formula) = (table(), "I(y > 1) ~ g");
    let plain = Glm::builder(Family::Binomial).fit_formula(formula, &table).unwrap();
    let net = ElasticNet::new(Family::Binomial).fit_formula(formula, &table, 0.0).unwrap();
    assert_eq!(net.classify(&table, 0.5).unwrap(), plain.classify(&table, 0.5).unwrap());
    assert_relative_eq!(net.predict_link(&table).unwrap()[9], 3f64.ln(), epsilon = 1e-7);
    let losses = [net.forecasts(&table), plain.forecasts(&table)].map(|it| it.unwrap().log_loss());
    assert_relative_eq!(losses[0], losses[1], epsilon = 1e-9);
    assert_eq!(net.rows_used(), plain.rows_used());

    let net = ElasticNet::multinomial().fit_formula("y ~ g", &table, 0.0).unwrap();
    assert_eq!(net.predict_class(&table).unwrap()[5..7], [Some("1"), Some("3")]);
    let frame = glmfit::Formula::new("y ~ g").frame(&table).unwrap();
    let fit = ElasticNet::multinomial().fit_data(frame.data(), 0.0).unwrap();
    let loaded = PenalisedFit::from_json(&fit.to_json().unwrap()).unwrap();
    assert_eq!(loaded.predict_class(array![[0.0], [1.0]]).unwrap(), array![1.0, 3.0]);
}

#[test]
fn given_folds_follow_the_rows_of_a_table_that_has_gaps() {
    let x = [Some(1), None, Some(2), Some(4), Some(3), Some(7)];
    let whole = Table::new().with("y", [1, 9, 3, 4, 2, 8]).unwrap().with("x", x).unwrap();
    let score = |table: &Table, folds: &[usize]| {
        let (penalties, folds) = (Penalties::Given(vec![0.1]), Folds::Given(folds.to_vec()));
        let net = ElasticNet::new(Family::Gaussian);
        net.cross_validate_formula("y ~ x", table, &penalties, &folds).unwrap().mean_deviances()[0]
    };
    let complete = whole.filter(|row| row != 1);
    assert_eq!(score(&whole, &[0, 0, 1, 0, 1, 1]), score(&complete, &[0, 1, 0, 1, 1]));
}

#[test]
fn every_model_gives_its_deviance_on_other_rows() {
    let table = table();
    let new = Table::new().with("y", [Some(3), None]).unwrap().with("g", ["b", "a"]).unwrap();
    let counts = Glm::builder(Family::Poisson).fit_formula("y ~ g", &table).unwrap();
    let net = ElasticNet::new(Family::Poisson).fit_formula("y ~ g", &table, 0.0).unwrap();
    for deviance in [counts.deviance_on(&new), net.deviance_on(&new)] {
        let expected = 2.0 * (3.0 * (3.0f64 / 2.25).ln() - 0.75);
        assert_relative_eq!(deviance.unwrap(), expected, epsilon = 1e-7);
    }
    assert_eq!(net.fit().selected().map(|(name, _)| name).collect::<Vec<_>>(), ["gb"]);

    let classes = Multinomial::builder().fit_formula("y ~ g", &table).unwrap();
    let net = ElasticNet::multinomial().fit_formula("y ~ g", &table, 0.0).unwrap();
    for deviance in [classes.deviance_on(&new), net.deviance_on(&new)] {
        assert_relative_eq!(deviance.unwrap(), -2.0 * 0.5f64.ln(), epsilon = 1e-7);
    }
    assert_eq!(net.confusion_matrix(&table).unwrap(), classes.confusion_matrix(&table).unwrap());
}

#[test]
fn a_held_out_row_that_the_fit_rules_out_has_an_infinite_deviance() {
    let x = array![[0.0], [0.0], [1.0], [1.0]];
    let separated = Glm::fit(&x, &[0.0, 0.0, 2.0, 4.0], Family::Poisson).unwrap();
    let on = |fit: &FitResult, x: f64, y: f64| fit.deviance_on(&Data::new(array![[x]], vec![y]));
    assert_eq!(on(&separated, 0.0, 0.0).unwrap(), 0.0);
    assert_eq!(on(&separated, 0.0, 1.0).unwrap(), f64::INFINITY);

    let additive = Glm::builder(Family::Poisson).link(Link::Identity);
    let additive = additive.fit(&x, &[1.0, 1.0, 2.0, 4.0]).unwrap();
    assert_eq!(on(&additive, -3.0, 0.0).unwrap(), f64::INFINITY);
}

#[test]
fn a_row_of_weight_zero_is_not_classified() {
    let x = array![[0.0, 0.0], [0.0, 0.0], [1.0, 1.0], [1.0, 1.0], [1.0, 0.0]];
    let data = Data::new(&x, &[0.0, 1.0, 0.0, 1.0, 1.0]);
    let fitted = data.clone().weights(&[3.0, 1.0, 1.0, 3.0, 0.0]);
    let fit = Multinomial::builder().fit_data(&fitted).unwrap();
    assert_eq!(fit.confusion_matrix(&fitted).unwrap().accuracy(), 0.75);
    assert!(matches!(fit.confusion_matrix(&data), Err(Error::NotEstimable { .. })));
}

#[test]
fn gaps_are_named_where_they_change_the_answer() {
    let table = Table::new().with("died", [1, 1, 1, 0, 0]).unwrap();
    let table = table.with("age", [Some(3), Some(1), Some(4), None, None]).unwrap();
    let logistic = Glm::builder(Family::Binomial);
    let error = ElasticNet::new(Family::Binomial).fit_formula("died ~ age", &table, 0.1);
    assert!(error.unwrap_err().to_string().contains("2 in age"));

    let full = Table::new().with("died", [1, 0, 0, 1]).unwrap().with("age", [1, 2, 3, 5]).unwrap();
    let model = logistic.fit_formula("died ~ age", &full).unwrap();
    let report = model.forecasts(&table).unwrap().report(0.5).unwrap().to_string();
    assert!(report.contains("died = 1") && report.contains("3 of 5 rows"), "{report}");
}
